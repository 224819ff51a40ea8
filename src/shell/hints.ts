import type { PipelineNode } from "just-bash";
import { literalArgv, literalOf } from "./syntax.js";

/** What a command's place in a pipeline tells it, and just-bash does not. */
export interface Hints {
  /** Input is piped or redirected in, even if it turns out empty. */
  readonly piped?: boolean;
  readonly lineLimit?: number;
}

const INPUT_OPERATORS = new Set(["<", "<<", "<<-", "<<<", "<&"]);
const HEAD_OF_LINES = /^head(?: (?:-n ?|--lines[= ]|-)(\d+))?$/;

export function hintsFor(pipeline: PipelineNode, stage: number, mayStopEarly: boolean): Hints {
  const command = pipeline.commands[stage];
  const piped =
    stage > 0 ||
    command.redirections.some(
      ({ fd, operator, target }) => !fd && INPUT_OPERATORS.has(operator) && literalOf(target) !== "/dev/null",
    );
  const head = mayStopEarly && HEAD_OF_LINES.exec(literalArgv(pipeline.commands[stage + 1])?.join(" ") ?? "");
  return { piped, lineLimit: head ? Number(head[1] ?? 10) : undefined };
}

import type { CommandNode, PipelineNode } from "just-bash";
import { literalArgv, literalOf, type Redirection } from "./syntax.js";

/** What a command's place in a pipeline tells it, and just-bash does not. */
export interface Hints {
  /** Input is piped or redirected in, even if it turns out empty. */
  readonly piped?: boolean;
  /** Whoever reads stdout takes only this many lines and ignores the exit code, so the command may stop there. */
  readonly lineLimit?: number;
  /** Under `2>&1`, messages take their place among the output. */
  readonly mergesStderr?: boolean;
  /** Its output goes to no pipe or file, but to just-bash, which keeps it as text. */
  readonly becomesText?: boolean;
  /** Its number in `SharedInput`, if later commands may read the same input. */
  readonly site?: number;
}

const INPUT_OPERATORS = new Set(["<", "<<", "<<-", "<<<", "<&"]);
const HEAD_OF_LINES = /^head(?: (?:-n ?|--lines[= ]|-)(\d+))?$/;

export function hintsFor(pipeline: PipelineNode, stage: number, mayStopEarly: boolean): Hints {
  const { redirections } = pipeline.commands[stage];
  const readsFile = ({ fd, operator, target }: Redirection) =>
    !fd && INPUT_OPERATORS.has(operator) && literalOf(target) !== "/dev/null";
  const onlyMovesStderr = redirections.every((each) => dropsStderr(each) || mergesStderr(each));
  return {
    piped: stage > 0 || redirections.some(readsFile),
    lineLimit: mayStopEarly && onlyMovesStderr ? linesReadBy(pipeline.commands[stage + 1]) : undefined,
    mergesStderr: pipeline.pipeStderr?.[stage] || mergesStderr(redirections.at(-1)),
  };
}

function linesReadBy(command: CommandNode | undefined): number | undefined {
  const argv = literalArgv(command);
  const head = argv && !argv.some((word) => word.includes(" ")) && HEAD_OF_LINES.exec(argv.join(" "));
  return head ? Number(head[1] ?? 10) : undefined;
}

export function dropsStderr({ fd, operator, target }: Redirection): boolean {
  return fd === 2 && operator === ">" && literalOf(target) === "/dev/null";
}

export function mergesStderr(redirection: Redirection | undefined): boolean {
  return redirection?.fd === 2 && redirection.operator === ">&" && literalOf(redirection.target) === "1";
}

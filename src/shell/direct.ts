import type { CommandNode, ScriptNode } from "just-bash";
import type { Bytes } from "../bytes.js";
import { hintsFor } from "./hints.js";
import { type Host, invoke, type Outcome } from "./invocation.js";
import { literalArgv, literalOf } from "./syntax.js";

/*
 * Most agent commands are one pipeline of our own commands with nothing to expand. just-bash takes about as long to
 * dispatch a command as a search takes to run, so such a pipeline runs without it.
 */

interface Stage {
  readonly argv: readonly string[];
  readonly dropsStderr: boolean;
  readonly lineLimit: number | undefined;
}

/** The script's stages, if it is that simple. `runsDirectly` must rule out names that a function or alias shadows. */
export function directStages(script: ScriptNode, runsDirectly: (name: string) => boolean): Stage[] | undefined {
  const [statement, ...others] = script.statements;
  if (!statement || others.length > 0 || statement.pipelines.length !== 1) return undefined;
  const [pipeline] = statement.pipelines;
  if (statement.background || statement.deferredError) return undefined;
  if (pipeline.negated || pipeline.timed || pipeline.pipeStderr?.includes(true)) return undefined;
  const stages: Stage[] = [];
  for (const [index, command] of pipeline.commands.entries()) {
    const argv = literalArgv(command);
    if (!argv || !runsDirectly(argv[0]) || !isPlain(command)) return undefined;
    const { lineLimit } = hintsFor(pipeline, index, true);
    stages.push({ argv, dropsStderr: command.redirections.length > 0, lineLimit });
  }
  return stages;
}

function isPlain(command: CommandNode): boolean {
  return (
    command.type === "SimpleCommand" &&
    command.assignments.length === 0 &&
    command.redirections.every(
      ({ fd, operator, target }) => fd === 2 && operator === ">" && literalOf(target) === "/dev/null",
    )
  );
}

export async function runStages(stages: readonly Stage[], host: Host, input: Bytes | undefined): Promise<Outcome> {
  let piped = input;
  let stderr = "";
  let exitCode = 0;
  for (const { argv, dropsStderr, lineLimit } of stages) {
    const stdin = piped;
    const outcome = await invoke(argv, host, { stdin: () => stdin, lineLimit });
    if (!dropsStderr) stderr += outcome.stderr;
    piped = outcome.stdout;
    exitCode = outcome.exitCode;
  }
  return { stdout: piped ?? "", stderr, exitCode };
}

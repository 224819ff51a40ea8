import type { PipelineNode, SimpleCommandNode } from "just-bash";
import type { Bytes } from "../bytes.js";
import { dropsStderr, type Hints, hintsFor } from "./hints.js";
import { type Host, invoke, type Outcome } from "./invocation.js";
import { expandPathnames, markWildcards, shellOptions } from "./pathnames.js";
import { parsePlainPipeline } from "./plain-pipeline.js";
import { literalOf, nameOf } from "./syntax.js";

/*
 * Most agent commands are one pipeline of our own commands with nothing to expand but pathnames. just-bash takes about
 * as long to dispatch a command as a search takes to run, so such a pipeline runs without it.
 */

interface Stage extends Hints {
  readonly words: readonly string[];
  readonly hasWildcards: boolean;
  readonly dropsStderr: boolean;
}

/** The script's stages, if it is that simple. `runsDirectly` must rule out names that a function or alias shadows. */
export function directStages(script: string, runsDirectly: (name: string) => boolean): Stage[] | undefined {
  const pipeline = parsePlainPipeline(script);
  if (!pipeline?.commands.every((command) => runsDirectly(nameOf(command) ?? ""))) return undefined;
  const stages = pipeline.commands.map((_, index) => stageOf(pipeline, index));
  return stages.every((stage) => stage !== undefined) ? stages : undefined;
}

function stageOf(pipeline: PipelineNode, index: number): Stage | undefined {
  const command = pipeline.commands[index] as SimpleCommandNode;
  const [redirection, ...others] = command.redirections;
  if (others.length > 0) return undefined;
  const marked = command.args.map(markWildcards);
  const words = [command.name, ...command.args.map((word, at) => marked[at] ?? word)].map(literalOf);
  if (!words.every((word) => word !== undefined)) return undefined;
  return {
    ...hintsFor(pipeline, index, true),
    words,
    hasWildcards: marked.some(Boolean),
    dropsStderr: redirection !== undefined && dropsStderr(redirection),
  };
}

export async function runStages(stages: readonly Stage[], host: Host, input: Bytes | undefined): Promise<Outcome> {
  let piped = input;
  let stderr = "";
  let exitCode = 0;
  for (const stage of stages) {
    const stdin = piped;
    const argv = stage.hasWildcards
      ? await expandPathnames(stage.words, host.files, shellOptions(host.variable))
      : stage.words;
    const outcome = await invoke(argv, host, { ...stage, stdin: () => stdin });
    if (!stage.dropsStderr) stderr += outcome.stderr;
    piped = outcome.stdout;
    exitCode = outcome.exitCode;
  }
  return { stdout: piped ?? "", stderr, exitCode };
}

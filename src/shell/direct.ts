import type { PipelineNode, SimpleCommandNode } from "just-bash";
import { type Bytes, toBytes } from "../bytes.js";
import { PROBLEMS } from "./fs/errno.js";
import { dropsStderr, type Hints, hintsFor } from "./hints.js";
import { type Host, invoke, type Outcome, type Run } from "./invocation.js";
import { expandPathnames, markWildcards, shellOptions } from "./pathnames.js";
import { parsePlainList } from "./plain-pipeline.js";
import { hasOption, isShadowed, type ShellState } from "./state.js";
import { literalOf } from "./syntax.js";

/*
 * Most agent commands are pipelines of our own commands, perhaps after a `cd`, with nothing to expand but pathnames.
 * just-bash takes about as long to dispatch a command as a search takes to run, so such a script runs without it.
 */

interface Stage extends Hints {
  readonly words: readonly string[];
  readonly hasWildcards: boolean;
  readonly dropsStderr: boolean;
}

export interface Step {
  /** `;`, `&&` or `||`, which comes before it. */
  readonly operator: string;
  readonly stages: readonly Stage[];
}

/** The builtins that need no interpreter when they stand alone, and how many operands they then have. */
const BUILTINS = new Map([
  ["cd", 1],
  ["pwd", 0],
  ["true", 0],
]);

/** The script's steps, if it is that simple. */
export function directSteps(script: string, commands: Run["commands"], state: ShellState): Step[] | undefined {
  const items = !hasOption(state, "pipefail") && !state.variables?.CDPATH && parsePlainList(script);
  if (!items) return undefined;
  const steps: Step[] = [];
  for (const { operator, pipeline } of items) {
    const stages = pipeline.commands.map((_, index) => stageOf(pipeline, index));
    const runsDirectly = (stage: Stage | undefined): stage is Stage => {
      if (!stage || isShadowed(state, stage.words[0])) return false;
      const spec = commands.get(stage.words[0]);
      return spec ? !spec.wrapsOriginal : stages.length === 1 && isPlainBuiltin(stage);
    };
    if (!stages.every(runsDirectly)) return undefined;
    steps.push({ operator, stages });
  }
  return steps;
}

function isPlainBuiltin({ words: [name, ...operands], hasWildcards, mergesStderr }: Stage): boolean {
  const isPlain = !hasWildcards && !mergesStderr && operands.every((operand) => /^[^-]/.test(operand));
  return isPlain && BUILTINS.get(name) === operands.length;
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

/** The outcome has a `cwd` if the step changed directory. */
export async function runStep(
  { stages }: Step,
  host: Host,
  input: Bytes | undefined,
): Promise<Outcome & { cwd?: string }> {
  const [{ words, dropsStderr }] = stages;
  const [name, directory] = words;
  if (!BUILTINS.has(name)) return runStages(stages, host, input);
  if (name !== "cd") return { stdout: name === "pwd" ? toBytes(`${host.files.cwd}\n`) : "", stderr: "", exitCode: 0 };
  const found = await host.files.lookup(directory);
  const problem = typeof found === "string" ? found : found.kind !== "directory" && PROBLEMS.ENOTDIR;
  if (problem) return { stdout: "", stderr: dropsStderr ? "" : `bash: cd: ${directory}: ${problem}\n`, exitCode: 1 };
  return { stdout: "", stderr: "", exitCode: 0, cwd: host.files.resolve(directory) };
}

async function runStages(stages: readonly Stage[], host: Host, input: Bytes | undefined): Promise<Outcome> {
  let piped = input;
  let stderr = "";
  let exitCode = 0;
  for (const stage of stages) {
    const stdin = piped;
    const argv = stage.hasWildcards
      ? await expandPathnames(stage.words, host.files, shellOptions(host.variable), host.run.deadline)
      : stage.words;
    const outcome = await invoke(argv, host, { ...stage, stdin: () => stdin });
    if (!stage.dropsStderr) stderr += outcome.stderr;
    piped = outcome.stdout;
    exitCode = outcome.exitCode;
  }
  return { stdout: piped ?? "", stderr, exitCode };
}

import { Bash, type CommandName, getCommandNames } from "just-bash";
import type { Bytes } from "../../bytes.js";
import { MAX_LOOP_TURNS } from "../../limits.js";
import type { Mounted } from "../files.js";
import type { Outcome, Run } from "../invocation.js";
import type { ShellState } from "../state.js";
import { toBashCommands, toOutcome } from "./bash-commands.js";
import { CHILD_SHELLS } from "./child-shells.js";
import { ADDED_COMMANDS, Rewriter } from "./rewriter.js";

/** sqlite3 starts a worker with its own limits, and has no use on read-only documents. */
const STOCK_COMMANDS = getCommandNames().filter((name) => name !== "sqlite3") as CommandName[];
const OTHER_COMMANDS = new Set<string>([...STOCK_COMMANDS, ...ADDED_COMMANDS]);

/** Whether the interpreter has such a command, apart from ours. */
export function hasCommand(name: string): boolean {
  return OTHER_COMMANDS.has(name);
}

interface Interpretation {
  readonly source: string;
  readonly state: ShellState;
  readonly stdin: Bytes | undefined;
  readonly run: Run;
  readonly mounted: Mounted;
  readonly signal: AbortSignal;
}

/** Runs a script in just-bash. Most of its output goes to the filesystem's terminal, and the outcome has the rest. */
export async function interpret(job: Interpretation): Promise<{ outcome: Outcome; state: ShellState }> {
  const { source, stdin, signal, run, mounted } = job;
  const { variables, cwd, previousCwd } = job.state;
  const rewriter = new Rewriter(source, job.state, run, mounted);
  const bash = new Bash({
    fs: mounted.fs,
    cwd,
    env: { HOME: mounted.mount },
    // Each call of a command that shadows one of these costs twice as much.
    commands: STOCK_COMMANDS.filter((name) => run.commands.get(name)?.wrapsOriginal ?? !run.commands.has(name)),
    customCommands: [
      ...toBashCommands(run.commands.keys(), async () => ({ run, mounted }), rewriter.input),
      ...CHILD_SHELLS,
      ...rewriter.commands,
    ],
    // It patches globals that database clients need, and guards only runtimes that we leave off.
    defenseInDepth: false,
    executionLimits: {
      maxExecutionTimeMs: Math.max(1, Math.ceil(run.deadline.remainingMs) + 1),
      maxStringLength: run.outputBytes,
      maxOutputSize: 4 * run.outputBytes,
      maxLoopIterations: MAX_LOOP_TURNS,
      maxCommandCount: 10 * MAX_LOOP_TURNS,
    },
  });
  bash.registerTransformPlugin(rewriter);
  const env = { ...variables, PWD: cwd, ...(previousCwd && { OLDPWD: previousCwd }) };
  const result = await bash.exec(source, {
    env,
    replaceEnv: Boolean(variables),
    stdin,
    stdinKind: "bytes",
    rawScript: true,
    signal,
  });
  run.deadline.check();
  const { state, warning } = rewriter.carrier.after(result.env, result.exitCode);
  return { outcome: { ...toOutcome(result), stderr: result.stderr + warning, exitCode: state.exitCode }, state };
}

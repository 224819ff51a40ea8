import { Bash, type CommandName, getCommandNames, type TransformPlugin } from "just-bash";
import type { Bytes } from "../bytes.js";
import { MAX_LOOP_TURNS } from "../limits.js";
import { routeToHelp } from "./advice.js";
import { toBashCommands, toOutcome } from "./bash-commands.js";
import type { Mounted } from "./files.js";
import { EXPAND, GlobSites } from "./glob-sites.js";
import type { Outcome, Run } from "./invocation.js";
import { DECODE, decodeCommand, decodeWhatIsRead } from "./read-text.js";
import { captureOutput, containFailedWrites, passHints } from "./rewrite.js";
import { hasOption, isShadowed, type ShellState } from "./state.js";
import { StateCarrier } from "./state-carrier.js";

/** sqlite3 starts a worker with its own limits, and has no use on read-only documents. */
const STOCK_COMMANDS = getCommandNames().filter((name) => name !== "sqlite3") as CommandName[];
const OTHER_COMMANDS = new Set<string>([...STOCK_COMMANDS, EXPAND, DECODE]);

/** These can define commands that the syntax tree does not show. */
const DEFINES_UNSEEN = /(?:^|[;&|({\n])[ \t]*(?:alias|eval|source|\.) /;

/** Whether the interpreter has such a command, apart from ours. */
export function hasCommand(name: string): boolean {
  return OTHER_COMMANDS.has(name);
}

export interface Interpretation {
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
  const { variables, cwd } = job.state;
  const carrier = new StateCarrier(job.state);
  const globs = new GlobSites(mounted);
  const bash = new Bash({
    fs: mounted.fs,
    cwd,
    env: { HOME: mounted.mount },
    // Each call of a command that shadows one of these costs twice as much.
    commands: STOCK_COMMANDS.filter((name) => run.commands.get(name)?.wrapsOriginal ?? !run.commands.has(name)),
    customCommands: [
      ...toBashCommands(run.commands.keys(), async () => ({ run, mounted })),
      globs.command,
      decodeCommand,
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
  bash.registerTransformPlugin(rewriter(job, carrier, globs));
  const env = variables && { ...variables, PWD: cwd };
  const result = await bash.exec(source, {
    env,
    replaceEnv: Boolean(env),
    stdin,
    stdinKind: "bytes",
    rawScript: true,
    signal,
  });
  run.deadline.check();
  const { state, warning } = carrier.after(result.env, result.exitCode);
  return { outcome: { ...toOutcome(result), stderr: result.stderr + warning, exitCode: state.exitCode }, state };
}

/** It also sees the scripts of `bash -c` and the like. */
function rewriter({ source, state, run }: Interpretation, carrier: StateCarrier, globs: GlobSites): TransformPlugin {
  const mayStopEarly = !/pipefail|PIPESTATUS/.test(source) && !hasOption(state, "pipefail");
  const definesUnseen = DEFINES_UNSEEN.test(source);
  let isOutermost = true;
  return {
    name: "grepfs",
    transform: ({ ast }) => {
      const own = [...ast.statements];
      if (isOutermost) carrier.surround(ast, source);
      routeToHelp(ast, (name) => run.commands.has(name) || isShadowed(state, name) || definesUnseen);
      passHints(ast, (name) => run.commands.has(name), mayStopEarly);
      if (!source.includes("failglob")) globs.takeOver(ast);
      decodeWhatIsRead(ast);
      containFailedWrites(ast);
      // `exec >file` moves the output of all later commands, which only just-bash can follow.
      if (isOutermost && !/\bexec\s+\d*[<>&]/.test(source)) captureOutput(own);
      isOutermost = false;
      return { ast };
    },
  };
}

import { Bash, type CommandName, getCommandNames, parse, type ScriptNode } from "just-bash";
import type { Bytes } from "../bytes.js";
import type { Deadline } from "../deadline.js";
import { asGrepfsError, type GrepfsError } from "../errors.js";
import type { Limits } from "../limits.js";
import { routeToHelp, withAdvice } from "./advice.js";
import { toBashCommands, toOutcome } from "./bash-commands.js";
import { directStages, runStages } from "./direct.js";
import type { Documents } from "./documents.js";
import { Files, type Mounted } from "./files.js";
import { SCRATCH, type Scratch } from "./fs/scratch.js";
import { SessionFs } from "./fs/session-fs.js";
import { EXPAND, GlobSites } from "./glob-sites.js";
import { type Host, type Outcome, type Run, tooMuchOutput } from "./invocation.js";
import { captureOutput, containFailedWrites, passHints } from "./rewrite.js";
import { hasOption, isShadowed, type ShellState, StateCarrier } from "./state.js";
import { quote } from "./syntax.js";

/** sqlite3 starts a worker with its own limits, and has no use on read-only documents. */
const STOCK_COMMANDS = new Set(getCommandNames().filter((name) => name !== "sqlite3") as CommandName[]);

/** These can define commands that the syntax tree does not show. */
const DEFINES_UNSEEN = /(?:^|[;&|({\n])[ \t]*(?:alias|eval|source|\.) /;

/** A byte of script, which may be a pattern to compile, takes as long as this many bytes of content. */
const SOURCE_WEIGHT = 1000;
/** Of output that ends in a failure, the start is of some use and a flood is of none. */
const MAX_BYTES_BEFORE_FAILURE = 1024 * 1024;

export interface ScriptOptions extends Pick<Run, "commands" | "searched"> {
  readonly documents: Documents;
  readonly mount: string;
  readonly scratch: Scratch;
  readonly unlisted: ReadonlyMap<string, () => Bytes>;
  readonly limits: Limits;
  readonly deadline: Deadline;
  readonly stdin?: Bytes;
}

/** What a caller sees of a failure. Never 1, which grep uses for "no match". */
export function failureOutcome(error: GrepfsError, exitCode?: number): Outcome {
  const usual = error.code === "timeout" ? 124 : error.code === "aborted" ? 130 : 2;
  return { stdout: "", stderr: `grepfs: ${error.message}\n`, exitCode: exitCode ?? usual };
}

/** One run of one script. After a failure nothing more is printed, and the failure decides the exit code. */
export class Script {
  private printed: Bytes = "";
  private failure: Outcome | undefined;
  private stopInterpreter: AbortController | undefined;
  private readonly run: Run;
  private readonly mounted: Mounted;

  constructor(
    private readonly source: string,
    private state: ShellState,
    private readonly options: ScriptOptions,
  ) {
    const { documents, mount, commands, deadline, limits, searched, scratch, unlisted } = options;
    const fail = (error: GrepfsError, exitCode?: number) => this.fail(error, exitCode);
    const isCommand = (name: string) =>
      commands.has(name) || name === EXPAND || STOCK_COMMANDS.has(name as CommandName);
    const fs = new SessionFs({
      documents,
      deadline,
      mount,
      scratch,
      unlisted,
      isCommand,
      fail,
      print: (bytes) => this.print(bytes),
    });
    this.run = { commands, deadline, outputBytes: limits.outputBytes, searched, fail };
    this.mounted = { documents, mount, fs, sharedDirectory: SCRATCH };
  }

  async execute(): Promise<{ outcome: Outcome; state: ShellState }> {
    this.run.deadline.willBlockOn(this.source.length * SOURCE_WEIGHT);
    const { stdout, stderr, exitCode } = await (this.runDirectly() ?? this.interpret());
    this.print(stdout);
    const outcome = {
      stdout: this.failure ? this.printed.slice(0, MAX_BYTES_BEFORE_FAILURE) : this.printed,
      stderr: this.failure?.stderr ?? withAdvice(stderr),
      exitCode: this.failure?.exitCode ?? exitCode,
    };
    return { outcome, state: { ...this.state, exitCode: outcome.exitCode } };
  }

  private print(bytes: Bytes): void {
    if (this.failure) return;
    const { outputBytes } = this.run;
    if (this.printed.length + bytes.length > outputBytes) this.fail(tooMuchOutput(outputBytes));
    else this.printed += bytes;
  }

  private fail(error: GrepfsError, exitCode?: number): void {
    this.failure ??= failureOutcome(error, exitCode);
    this.stopInterpreter?.abort();
  }

  private runDirectly(): Promise<Outcome> | undefined {
    const script = hasOption(this.state, "pipefail") ? undefined : parseIfValid(this.source);
    const runsDirectly = (name: string) => {
      const spec = this.run.commands.get(name);
      return spec !== undefined && !spec.wrapsOriginal && !isShadowed(this.state, name);
    };
    const stages = script && directStages(script, runsDirectly);
    if (!stages) return undefined;
    const host: Host = {
      run: this.run,
      files: new Files(this.mounted, this.state.cwd),
      variable: (name) => this.state.variables?.[name],
      runInBash: (argv, stdin, cwd) =>
        new Script(argv.map(quote).join(" "), { ...this.state, cwd, functions: [] }, { ...this.options, stdin }).runFor(
          this,
        ),
    };
    return runStages(stages, host, this.options.stdin);
  }

  /** Runs as a child process of `parent`. */
  private async runFor(parent: Script): Promise<Outcome> {
    this.run.deadline.check();
    const { outcome } = await this.execute();
    parent.failure ??= this.failure;
    return outcome;
  }

  private async interpret(): Promise<Outcome> {
    const { deadline, stdin } = this.options;
    const { signal } = deadline;
    deadline.willBlockOn(Infinity);
    const carrier = new StateCarrier(this.state);
    const bash = this.createBash(carrier);
    this.stopInterpreter = new AbortController();
    const abort = () => this.stopInterpreter?.abort();
    signal?.addEventListener("abort", abort);
    try {
      const { variables, cwd } = this.state;
      const result = await bash.exec(this.source, {
        env: variables && { ...variables, PWD: cwd },
        replaceEnv: variables !== undefined,
        stdin,
        stdinKind: "bytes",
        rawScript: true,
        signal: this.stopInterpreter.signal,
      });
      deadline.check();
      if (this.failure) return this.failure;
      const { state, warning } = carrier.after(result.env, result.exitCode);
      this.state = state;
      return { stdout: toOutcome(result).stdout, stderr: result.stderr + warning, exitCode: state.exitCode };
    } catch (cause) {
      this.fail(asGrepfsError(cause));
      return this.failure as Outcome;
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  private createBash(carrier: StateCarrier): Bash {
    const { commands, deadline, limits, mount } = this.options;
    const globs = new GlobSites(this.mounted);
    const ours = toBashCommands(commands.keys(), async () => ({ run: this.run, mounted: this.mounted }));
    const bash = new Bash({
      fs: this.mounted.fs,
      cwd: this.state.cwd,
      env: { HOME: mount },
      commands: [...STOCK_COMMANDS],
      customCommands: [...ours, globs.command],
      // It patches globals that database clients need, and guards only runtimes that we leave off.
      defenseInDepth: false,
      executionLimits: {
        maxExecutionTimeMs: Math.max(1, Math.ceil(deadline.remainingMs) + 1),
        maxStringLength: limits.outputBytes,
        maxOutputSize: 4 * limits.outputBytes,
        maxLoopIterations: 1_000_000,
        maxCommandCount: 10_000_000,
      },
    });
    const mayStopEarly = !/pipefail|PIPESTATUS/.test(this.source) && !hasOption(this.state, "pipefail");
    const definesUnseen = DEFINES_UNSEEN.test(this.source);
    let isOutermost = true;
    bash.registerTransformPlugin({
      name: "grepfs",
      transform: ({ ast }) => {
        const own = [...ast.statements];
        if (isOutermost) carrier.surround(ast, this.source);
        routeToHelp(ast, (name) => commands.has(name) || isShadowed(this.state, name) || definesUnseen);
        passHints(ast, (name) => commands.has(name), mayStopEarly);
        if (!this.source.includes("failglob")) globs.takeOver(ast);
        containFailedWrites(ast);
        // `exec >file` moves the output of all later commands, which only just-bash can follow.
        if (isOutermost && !/\bexec\s+\d*[<>&]/.test(this.source)) captureOutput(own);
        isOutermost = false;
        return { ast };
      },
    });
    return bash;
  }
}

/** The interpreter reports syntax errors. */
function parseIfValid(source: string): ScriptNode | undefined {
  try {
    return parse(source);
  } catch {
    return undefined;
  }
}

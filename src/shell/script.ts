import type { Bytes } from "../bytes.js";
import type { Deadline } from "../deadline.js";
import { asGrepfsError, type GrepfsError } from "../errors.js";
import type { Limits } from "../limits.js";
import { withAdvice } from "./advice.js";
import { directSteps, runStep, type Step } from "./direct.js";
import type { Documents } from "./documents.js";
import { Files, type Mounted } from "./files.js";
import { SCRATCH, type Scratch } from "./fs/scratch.js";
import { SessionFs } from "./fs/session-fs.js";
import { type Host, type Outcome, type Run, tooMuchOutput } from "./invocation.js";
import type { ShellState } from "./state.js";
import { quote } from "./syntax.js";

/** Of output that ends in a failure, the start is of some use and a flood is of none. */
const MAX_BYTES_BEFORE_FAILURE = 1024 * 1024;

interface ScriptOptions extends Pick<Run, "commands" | "searched" | "lackedInput"> {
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
    const { documents, mount, commands, deadline, limits, searched, lackedInput, scratch, unlisted } = options;
    const fail = (error: GrepfsError, exitCode?: number) => this.fail(error, exitCode);
    const isCommand = async (name: string) => commands.has(name) || (await loadInterpreter()).hasCommand(name);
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
    this.run = { commands, deadline, outputBytes: limits.outputBytes, searched, lackedInput, fail };
    this.mounted = { documents, mount, fs, sharedDirectory: SCRATCH };
  }

  async execute(): Promise<{ outcome: Outcome; state: ShellState }> {
    this.run.deadline.willCompile(this.source.length);
    const steps = directSteps(this.source, this.run.commands, this.state);
    // Only the interpreter shares one input among several commands.
    const isDirect = steps && (steps.length === 1 || !this.options.stdin);
    const { stdout, stderr, exitCode } = await (isDirect ? this.runDirectly(steps) : this.interpret());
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

  private async runDirectly(steps: readonly Step[]): Promise<Outcome> {
    let stderr = "";
    let exitCode = 0;
    for (const step of steps) {
      if (this.failure) break;
      if (step.operator === (exitCode === 0 ? "||" : "&&")) continue;
      const { cwd, ...outcome } = await runStep(step, this.host(), this.options.stdin);
      if (cwd) this.state = { ...this.state, cwd, previousCwd: this.state.cwd };
      this.print(outcome.stdout);
      stderr += outcome.stderr;
      exitCode = outcome.exitCode;
      if (stderr.length > this.run.outputBytes) this.fail(tooMuchOutput(this.run.outputBytes));
    }
    return { stdout: "", stderr, exitCode };
  }

  private host(): Host {
    return {
      run: this.run,
      files: new Files(this.mounted, this.state.cwd),
      variable: (name) => this.state.variables?.[name],
      runInBash: (argv, stdin, cwd) =>
        new Script(argv.map(quote).join(" "), { ...this.state, cwd, functions: [] }, { ...this.options, stdin }).runFor(
          this,
        ),
    };
  }

  /** Runs as a child process of `parent`. */
  private async runFor(parent: Script): Promise<Outcome> {
    this.run.deadline.check();
    const { outcome } = await this.execute();
    parent.failure ??= this.failure;
    return outcome;
  }

  private async interpret(): Promise<Outcome> {
    const { source, state, run, mounted } = this;
    const { signal } = run.deadline;
    run.deadline.willBlockOn(Infinity);
    const stop = new AbortController();
    const abort = () => stop.abort();
    this.stopInterpreter = stop;
    signal?.addEventListener("abort", abort);
    try {
      const { interpret } = await loadInterpreter();
      run.deadline.check();
      const result = await interpret({ source, state, run, mounted, stdin: this.options.stdin, signal: stop.signal });
      if (!this.failure) this.state = result.state;
      return result.outcome;
    } catch (cause) {
      this.fail(asGrepfsError(cause));
      return this.failure as Outcome;
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }
}

let interpreter: Promise<typeof import("./bash/interpreter.js")> | undefined;

/** just-bash takes longer to load than everything else together, and many processes never need it. */
function loadInterpreter() {
  interpreter ??= import("./bash/interpreter.js");
  return interpreter;
}

import type { Cost } from "../backend/backend.js";
import type { Plan } from "../backend/plan.js";
import { type Bytes, toBytes } from "../bytes.js";
import type { Deadline } from "../deadline.js";
import { asGrepfsError, GrepfsError } from "../errors.js";
import type { Files } from "./files.js";
import type { Problem } from "./fs/errno.js";
import type { Hints } from "./hints.js";
import { concatenate } from "./strings.js";
import { hintFor } from "./suggestions.js";

/** One of our commands. It resolves to its exit code. */
export type Command = (call: Invocation) => Promise<number>;

export interface CommandSpec {
  /** Loaded on first use, so that a process pays only for the commands it runs. */
  readonly load: () => Promise<Command>;
  /** The exit code for a bad command line or pattern. Default 1. */
  readonly usageExitCode?: number;
  /** It calls `original`, so it can run only inside just-bash. */
  readonly wrapsOriginal?: boolean;
  /** It never works long without consulting its deadline, so under isolation it may run on the main thread. */
  readonly pacesItself?: boolean;
}

export interface Outcome {
  readonly stdout: Bytes;
  /** Text, unlike `stdout`. */
  readonly stderr: string;
  readonly exitCode: number;
}

/** What the commands of one script share. */
export interface Run {
  readonly deadline: Deadline;
  readonly outputBytes: number;
  readonly commands: ReadonlyMap<string, CommandSpec>;
  /** Takes a failure that no redirection or pipe may hide. Where it is absent, the failure goes to stderr. */
  fail?(error: GrepfsError, exitCode?: number): void;
  /** Hears that a command looked for standard input and found none. */
  lackedInput?(command: string): void;
  searched?(command: string, plan: Plan, cost: Cost): void;
}

/** Where in a script a command runs. */
export interface Host {
  readonly run: Run;
  readonly files: Files;
  variable(name: string): string | undefined;
  /** Runs a command that is not ours. */
  runInBash(argv: readonly string[], stdin: Bytes | undefined, cwd: string): Promise<Outcome>;
  /** Runs the just-bash command that the current one shadows, on the same stdin. */
  original?(args: readonly string[]): Promise<Outcome>;
}

interface Plumbing extends Hints {
  /** Undefined when nothing is piped or redirected in. Calling it uses the input up for later commands. */
  stdin(): Bytes | undefined;
}

/** A hint may look at every file's name, which takes as long as this many bytes of content. */
const HINT_COST_BYTES = 150;

const NO_INPUT: Plumbing = { stdin: () => undefined };

/** One call of one of our commands: its input, its surroundings, and the output so far. */
export class Invocation {
  stdout: Bytes = "";
  /** Add to it through `warn` or `writeError`. */
  stderr = "";
  readonly files: Files;
  readonly deadline: Deadline;

  constructor(
    readonly name: string,
    readonly args: readonly string[],
    readonly host: Host,
    readonly plumbing: Plumbing,
  ) {
    this.files = host.files;
    this.deadline = host.run.deadline;
  }

  write(bytes: Bytes): void {
    this.stdout = concatenate(this.stdout, bytes);
    this.checkSize();
  }

  private checkSize(): void {
    const size = this.stdout.length + this.stderr.length;
    this.deadline.willBlockOn(size);
    if (size > this.host.run.outputBytes) throw tooMuchOutput(this.host.run.outputBytes);
  }

  /** Prints `NAME: message` on stderr. */
  warn(message: string): void {
    this.writeError(`${this.name}: ${message}\n`);
  }

  writeError(text: string): void {
    if (this.plumbing.mergesStderr) this.stdout += toBytes(text);
    else this.stderr += text;
    this.checkSize();
  }

  /** Reports a path that cannot be used, as `NAME: lead: problem`, with a hint if a visible path is close. */
  warnOfPath(path: string, problem: Problem, lead = path, tail = ""): void {
    this.warn(`${lead}: ${problem}${tail}`);
    this.deadline.willBlockOn(HINT_COST_BYTES * this.files.documents.view.files.length);
    this.writeError(hintFor(this, path, problem));
  }

  /** Runs any command, as xargs and `find -exec` do. Ours run at once, without the interpreter. */
  spawn(argv: readonly string[], stdin?: Bytes, cwd = this.files.cwd): Promise<Outcome> {
    const spec = this.host.run.commands.get(argv[0]);
    if (!spec || spec.wrapsOriginal) return this.host.runInBash(argv, stdin, cwd);
    const host = cwd === this.files.cwd ? this.host : { ...this.host, files: this.files.at(cwd) };
    return invoke(argv, host, stdin === undefined ? NO_INPUT : { stdin: () => stdin });
  }

  /** Passes another command's output on, and gives its exit code. */
  relay({ stdout, stderr, exitCode }: Outcome): number {
    this.writeError(stderr);
    this.write(stdout);
    return exitCode;
  }
}

export function tooMuchOutput(limit: number): GrepfsError {
  return new GrepfsError("limit_exceeded", `output is over the limit of ${limit} bytes: narrow the command`);
}

const loaded = new WeakMap<CommandSpec, Command>();

/** Runs `argv[0]`, which must be one of `host.run.commands`. It never throws. */
export async function invoke(argv: readonly string[], host: Host, plumbing: Plumbing): Promise<Outcome> {
  const spec = host.run.commands.get(argv[0]) as CommandSpec;
  const stdin = () => plumbing.stdin() ?? void host.run.lackedInput?.(argv[0]);
  const call = new Invocation(argv[0], argv.slice(1), host, { ...plumbing, stdin });
  let exitCode: number;
  try {
    if (!spec.pacesItself) call.deadline.willBlockOn(Infinity);
    if (!loaded.has(spec)) loaded.set(spec, await spec.load());
    await call.deadline.pause();
    exitCode = await call.deadline.race((loaded.get(spec) as Command)(call));
  } catch (cause) {
    exitCode = spec.usageExitCode ?? 1;
    const { code, message } = asGrepfsError(cause);
    if (code === "invalid_input") call.warn(message);
    else if (!host.run.fail) call.stderr = `${call.name}: ${message}\n`;
    else host.run.fail(new GrepfsError(code, `${call.name}: ${message}`, { cause }), spec.usageExitCode);
  }
  return { stdout: call.stdout, stderr: call.stderr, exitCode };
}

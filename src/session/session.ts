import { serialize } from "node:v8";
import { Afi } from "../afi/afi.js";
import { type Cost, noCost } from "../backend/backend.js";
import { printPlan } from "../backend/plan.js";
import { fromBuffer, toBuffer, toBytes, toText, toTextInSlices } from "../bytes.js";
import { asGrepfsError, GrepfsError } from "../errors.js";
import { Scratch } from "../shell/fs/scratch.js";
import type { Outcome } from "../shell/invocation.js";
import { failureOutcome } from "../shell/script.js";
import { initialState, type ShellState } from "../shell/state.js";
import type { ExecOutput } from "./exec-job.js";
import { perform, type Reader } from "./reader.js";

export interface ExecOptions {
  readonly stdin?: string | Uint8Array;
  /** Stops the script, which then ends with a message and exit code 130. */
  readonly signal?: AbortSignal;
}

export interface SearchReport {
  readonly command: string;
  /** What the index was asked for. */
  readonly plan: string;
  readonly cost: Cost;
}

/** Only the first three fields are enumerable, so a result can be sent to an agent as it is. */
export interface ExecResult {
  /** Decoded as UTF-8. */
  readonly stdout: string;
  readonly stderr: string;
  readonly exitCode: number;
  /** The exact bytes of stdout. */
  readonly stdoutBytes: Uint8Array;
  /** For operators only: these counts reflect files that the caller cannot see. */
  readonly cost: Cost;
  /** For operators only. One entry for each of the first hundred searches. */
  readonly searches: readonly SearchReport[];
  /** @internal The commands that looked for standard input and found none. */
  readonly lackedInput: readonly string[];
}

/** One caller's shell. It holds nothing that needs closing. */
export class Session {
  private state: ShellState;
  private readonly scratch: Scratch;
  private queue: Promise<unknown> = Promise.resolve();

  /** @internal Use `workspace.session()`. */
  constructor(readonly reader: Reader) {
    this.state = initialState(reader.mount);
    this.scratch = new Scratch(reader.limits.scratchBytes);
  }

  get cwd(): string {
    return this.state.cwd;
  }

  /** The same documents through AFI: `manifest`, `stat`, `list`, `read` and `search`. */
  get afi(): Afi {
    return new Afi(this.reader);
  }

  /** @internal About how much memory an isolated session keeps between scripts. */
  get heldBytes(): number {
    return serialize(this.state).length + this.scratch.savedBytes;
  }

  /** Runs a bash script on one snapshot, after any earlier script of this session. Nothing a script does makes it throw. */
  exec(script: string, options: ExecOptions = {}): Promise<ExecResult> {
    if (typeof script !== "string")
      return Promise.reject(new GrepfsError("invalid_input", "the script must be a string"));
    const result = this.queue.then(() => this.run(script, options ?? {}));
    // Waiting on the result itself would keep its output alive for as long as the session.
    this.queue = result.then(() => undefined);
    return result;
  }

  private async run(source: string, { signal, stdin }: ExecOptions): Promise<ExecResult> {
    const { reader, scratch } = this;
    const cost = noCost();
    try {
      if (Buffer.byteLength(source) > reader.limits.scriptBytes) {
        throw new GrepfsError("limit_exceeded", `the script is over the limit of ${reader.limits.scriptBytes} bytes`);
      }
      const input = {
        source,
        state: this.state,
        auth: reader.auth,
        stdin: typeof stdin === "string" ? toBytes(stdin) : stdin && fromBuffer(stdin),
      };
      const { outcome, state, ...reports } = await perform(reader, "exec", input, { cost, signal, scratch });
      this.state = state;
      return toResult(
        outcome,
        reader.isolated ? await toTextInSlices(outcome.stdout) : toText(outcome.stdout),
        cost,
        reports,
      );
    } catch (cause) {
      return toResult(failureOutcome(asGrepfsError(cause)), "", cost, { searches: [], lackedInput: [] });
    }
  }
}

function toResult(
  { stdout, stderr, exitCode }: Outcome,
  text: string,
  cost: Cost,
  { searches, lackedInput }: Pick<ExecOutput, "searches" | "lackedInput">,
): ExecResult {
  return Object.defineProperties({ stdout: text, stderr, exitCode } as ExecResult, {
    stdoutBytes: { get: () => toBuffer(stdout) },
    cost: { value: cost },
    lackedInput: { value: lackedInput },
    searches: { get: () => searches.map((search) => ({ ...search, plan: printPlan(search.plan) })) },
  });
}

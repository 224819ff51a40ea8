import { once } from "node:events";
import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import type { ServerChannel } from "ssh2";
import { asGrepfsError } from "../errors.js";
import { forScreen, printable } from "../repl/display.js";
import type { ExecResult } from "../session/session.js";
import { Screen } from "./screen.js";
import { VisitEnded } from "./visit.js";

const PIECE_BYTES = 64 * 1024;
const FAILED = 2;
/** As ssh reports a lost connection. */
const DISCONNECTED = 255;

export type Printed = Pick<ExecResult, "stdout" | "stderr" | "exitCode"> & { readonly stdoutBytes?: Uint8Array };

/** The streams of one command or shell. */
export class Channel {
  /** Set if the client asked for a terminal. */
  readonly screen: Screen | undefined;
  readonly input: Readable;
  private readonly stopper = new AbortController();
  private readonly gone = new AbortController();
  private isBusy = false;
  private stopsNext: Error | undefined;

  constructor(
    private readonly stream: ServerChannel,
    private readonly socket: Socket,
    columns: number | undefined,
    private readonly onActivity: () => void,
  ) {
    this.input = stream;
    this.screen = columns === undefined ? undefined : new Screen(columns, (text) => this.send(stream, text));
    for (const each of [stream, stream.stderr]) each.on("error", () => this.abandon());
  }

  /** Aborts when the work must end. Its reason is for the client. */
  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  stop(reason: Error): void {
    this.stopper.abort(reason);
  }

  stopWhenIdle(reason: Error): void {
    if (this.isBusy) this.stopsNext = reason;
    else this.stop(reason);
  }

  /** The client is gone, so nothing more is sent. */
  abandon(): void {
    this.gone.abort();
    this.stop(new VisitEnded("the client has left"));
  }

  /** Runs `work`, reports what it throws, and closes with its exit code. */
  async serve(work: (channel: Channel) => Promise<number>): Promise<void> {
    let exitCode: number;
    try {
      exitCode = await work(this);
    } catch (cause) {
      const error = this.signal.reason ?? cause;
      await this.complain(error);
      exitCode = error instanceof VisitEnded ? DISCONNECTED : FAILED;
    }
    await this.screen?.print("");
    if (this.gone.signal.aborted) return;
    this.stream.exit(exitCode);
    this.stream.end();
  }

  /** Marks work that a shutdown should wait for. */
  async busy<Result>(work: () => Promise<Result>): Promise<Result> {
    this.isBusy = true;
    this.onActivity();
    try {
      return await work();
    } finally {
      this.isBusy = false;
      if (this.stopsNext) this.stop(this.stopsNext);
    }
  }

  /** Byte for byte, unless it goes to a terminal. */
  async print(script: string, output: Printed): Promise<void> {
    if (this.screen) {
      const { stdout, stderr } = forScreen(script, output);
      return this.screen.print(stdout + stderr);
    }
    await this.send(this.stream, output.stdoutBytes ?? output.stdout);
    await this.send(this.stream.stderr, output.stderr);
  }

  complain(error: unknown): Promise<void> {
    const stderr = `grepfs: ${printable(asGrepfsError(error).message)}\n`;
    return this.print("", { stdout: "", stderr, exitCode: FAILED });
  }

  /** Waits for the channel's window and for the socket, since ssh2 heeds only the first. */
  private async send(target: Writable, data: string | Uint8Array): Promise<void> {
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    const { signal } = this.gone;
    for (let at = 0; at < bytes.length && !signal.aborted; at += PIECE_BYTES) {
      await new Promise<void>((resolve) => {
        const done = () => resolve(signal.removeEventListener("abort", done));
        signal.addEventListener("abort", done);
        target.write(bytes.subarray(at, at + PIECE_BYTES), done);
      });
      if (this.socket.writableNeedDrain) await once(this.socket, "drain", { signal }).catch(() => {});
      this.onActivity();
    }
  }
}

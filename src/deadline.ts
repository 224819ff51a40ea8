import { GrepfsError } from "./errors.js";

/** How long work may hold the event loop before `pause` lets other callers run. A request waits out several slices. */
const SLICE_MS = 4;

/** When the work of one request must stop. Long loops call `check`, or `pause` where they can await. */
export class Deadline {
  private readonly endsAt: number;
  private sliceEndsAt: number;

  constructor(
    readonly timeoutMs: number,
    readonly signal?: AbortSignal,
    remainingMs = timeoutMs,
  ) {
    const now = performance.now();
    this.endsAt = now + remainingMs;
    this.sliceEndsAt = now + SLICE_MS;
  }

  get remainingMs(): number {
    return this.endsAt - performance.now();
  }

  check(): void {
    if (this.signal?.aborted) throw cancelled();
    if (this.remainingMs <= 0) throw this.expired();
  }

  /** Announces work on this many bytes that will not pause. Under isolation, too much moves the job to a worker. */
  willBlockOn(_bytes: number): void {}

  /** The same for parsing and compiling a script or pattern, a byte of which takes as long as a thousand of content. */
  willCompile(bytes: number): void {
    this.willBlockOn(1000 * bytes);
  }

  /** Checks the deadline, and yields to the event loop once a time slice is used up. */
  pause(): Promise<void> | undefined {
    this.check();
    if (performance.now() < this.sliceEndsAt) return undefined;
    return new Promise<void>((resolve) => setImmediate(resolve)).then(() => {
      this.sliceEndsAt = performance.now() + SLICE_MS;
      this.check();
    });
  }

  /** Gives up on work that may wait for a store. The work itself goes on, since others may share it. */
  race<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const abort = () => reject(cancelled());
      const timer = setTimeout(() => reject(this.expired()), Math.ceil(this.endsAt - performance.now()));
      this.signal?.addEventListener("abort", abort);
      if (this.signal?.aborted) abort();
      work.then(resolve, reject).finally(() => {
        clearTimeout(timer);
        this.signal?.removeEventListener("abort", abort);
      });
    });
  }

  expired(): GrepfsError {
    return new GrepfsError(
      "timeout",
      `stopped at the time limit of ${this.timeoutMs / 1000} s: narrow the paths or simplify the command`,
    );
  }
}

function cancelled(): GrepfsError {
  return new GrepfsError("aborted", "stopped: the caller cancelled it");
}

import { GrepfsError } from "./errors.js";

/** How long work may hold the event loop before `pause` lets other callers run. */
const SLICE_MS = 10;

/** When the work of one request must stop. Long loops call `check`, or `pause` where they can await. */
export class Deadline {
  private readonly endsAt: number;
  private sliceEndsAt: number;

  constructor(
    private readonly timeoutMs: number,
    private readonly signal?: AbortSignal,
  ) {
    const now = performance.now();
    this.endsAt = now + timeoutMs;
    this.sliceEndsAt = now + SLICE_MS;
  }

  get remainingMs(): number {
    return this.endsAt - performance.now();
  }

  check(): void {
    if (this.signal?.aborted) throw new GrepfsError("aborted", "stopped: the caller cancelled it");
    if (this.remainingMs <= 0) throw this.expired();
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

  expired(): GrepfsError {
    return new GrepfsError(
      "timeout",
      `stopped at the time limit of ${this.timeoutMs / 1000} s: narrow the paths or simplify the command`,
    );
  }
}

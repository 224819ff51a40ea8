import { Deadline } from "../deadline.js";
import { GrepfsError } from "../errors.js";

/** How long a job may hold the main thread at a stretch, and in all. */
const MAX_STRETCH_MS = 25;
const MAX_TOTAL_MS = 150;
const MAX_BLOCKING_BYTES = 4 * 1024 * 1024;

/** The deadline of a job's first try, on the thread that all callers share. It gives up as soon as the job is a burden. */
export class BorrowedDeadline extends Deadline {
  overran = false;
  private usedMs = 0;
  /** The first and the latest sign of work in this turn of the event loop. */
  private stretch: { readonly start: number; latest: number } | undefined;

  constructor(private readonly real: Deadline) {
    super(real.timeoutMs, real.signal, real.remainingMs);
  }

  override get remainingMs(): number {
    const stretchMs = this.noteWork();
    return Math.min(super.remainingMs, MAX_STRETCH_MS - stretchMs, MAX_TOTAL_MS - this.usedMs - stretchMs);
  }

  override expired(): GrepfsError {
    return this.real.remainingMs > 1 ? this.giveUp() : super.expired();
  }

  override willBlockOn(bytes: number): void {
    if (bytes > MAX_BLOCKING_BYTES) throw this.giveUp();
  }

  private giveUp(): GrepfsError {
    this.overran = true;
    return new GrepfsError("internal", "moved to a thread of its own");
  }

  private noteWork(): number {
    const now = performance.now();
    if (!this.stretch) {
      const stretch = { start: now, latest: now };
      this.stretch = stretch;
      setImmediate(() => {
        this.usedMs += stretch.latest - stretch.start;
        this.stretch = undefined;
      });
    }
    this.stretch.latest = now;
    return now - this.stretch.start;
  }
}

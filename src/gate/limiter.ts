import { LRUCache } from "lru-cache";
import { AfiError } from "../afi/errors.js";
import { Deadline } from "../deadline.js";
import type { ServerLimits } from "./limits.js";

/** A caller that is forgotten gets a full allowance, which it would have regained by then. */
const MAX_TRACKED_CALLERS = 100_000;

interface Line {
  running: number;
  /** In order of arrival. */
  readonly waiting: Set<() => void>;
}

/** Each caller's rate, and its share of the threads. */
export class Limiter {
  /** For each caller, when its allowance will be whole again. */
  private readonly restoredAt = new LRUCache<string, number>({
    maxSize: MAX_TRACKED_CALLERS,
    sizeCalculation: () => 1,
  });
  private readonly lines = new Map<string, Line>();

  constructor(private readonly limits: ServerLimits) {}

  /** Counts one request, or throws "rate_limited". */
  charge(caller: string): void {
    const { requestsPerSecond, burst } = this.limits;
    const [now, costMs] = [performance.now(), 1000 / requestsPerSecond];
    const owedMs = Math.max(0, (this.restoredAt.get(caller) ?? now) - now);
    const excessMs = owedMs - (burst - 1) * costMs;
    if (excessMs > 0) throw slowDown(`over ${requestsPerSecond} requests a second`, excessMs);
    this.restoredAt.set(caller, now + owedMs + costMs);
  }

  /** Counts one request, and runs it when the caller has a place free. */
  async run<Result>(caller: string, signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result> {
    this.charge(caller);
    const line = this.lines.get(caller) ?? { running: 0, waiting: new Set() };
    this.lines.set(caller, line);
    if (line.running < this.limits.running) line.running++;
    else await this.wait(caller, line, signal);
    try {
      return await work();
    } finally {
      this.leave(caller, line);
    }
  }

  private async wait(caller: string, line: Line, signal: AbortSignal | undefined): Promise<void> {
    const { running, waiting, waitMs } = this.limits;
    const busy = () => slowDown(`too many requests at once, of which ${running} run at a time`, 1000);
    if (line.waiting.size >= waiting) throw busy();
    let start = () => {};
    const turn = new Promise<void>((resolve) => {
      start = resolve;
    });
    line.waiting.add(start);
    try {
      await new Deadline(waitMs, signal).race(turn);
    } catch (error) {
      // A place that was handed over just now must be handed on.
      if (!line.waiting.delete(start)) this.leave(caller, line);
      start();
      throw signal?.aborted ? error : busy();
    }
  }

  private leave(caller: string, line: Line): void {
    const [next] = line.waiting;
    // In a later turn of the event loop, so that one caller's queue cannot keep others from being heard.
    if (line.waiting.delete(next)) setImmediate(next);
    else if (--line.running === 0) this.lines.delete(caller);
  }
}

function slowDown(problem: string, waitMs: number): AfiError {
  const seconds = Math.ceil(waitMs / 1000);
  return new AfiError("rate_limited", `${problem}: try again in ${seconds} s`, { retry_after: seconds });
}

import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { GrepfsError, messageOf } from "../errors.js";
import { WORKER_HEAP_BYTES } from "../limits.js";

/** By way of the package's root, so that the same file is found from src/ in tests. */
const WORKER_FILE = new URL("../../dist/isolation/worker.js", import.meta.url);
const MAX_WORKERS = Math.max(16, 2 * availableParallelism());
/** Workers that are free, or about to be. Starting one takes too long to do when a caller is already waiting. */
const SPARE_WORKERS = Math.min(Math.max(2, availableParallelism() - 1), 8);
/** A job that has run this long is not counted on to end soon. */
const LONG_JOB_MS = 50;
const MAX_IDLE_MS = 30_000;

interface Waiter {
  resolve(worker: Worker): void;
  reject(error: Error): void;
}

/** The process's worker threads. It grows while long jobs hold workers, so that short ones always find one. */
export class Pool {
  /** When each worker's job began, or undefined if it has none. */
  private readonly workers = new Map<Worker, number | undefined>();
  /** The latest used comes last, and is taken first, as its code is the warmest. */
  private readonly idle: { readonly worker: Worker; readonly since: number }[] = [];
  private readonly waiting: Waiter[] = [];
  private readonly starting = new Set<Promise<void>>();
  private timer: NodeJS.Timeout | undefined;

  /** Resolves once the spare workers can take jobs. */
  async start(): Promise<void> {
    this.adjust();
    await Promise.all(this.starting);
  }

  acquire(): Promise<Worker> {
    const acquired = new Promise<Worker>((resolve, reject) => this.waiting.push({ resolve, reject }));
    this.dispatch();
    this.adjust();
    return acquired;
  }

  release(worker: Worker): void {
    if (!this.workers.has(worker)) return;
    this.workers.set(worker, undefined);
    worker.unref();
    this.idle.push({ worker, since: performance.now() });
    this.dispatch();
  }

  kill(worker: Worker): void {
    this.workers.delete(worker);
    const place = this.idle.findIndex((each) => each.worker === worker);
    if (place >= 0) this.idle.splice(place, 1);
    void worker.terminate();
  }

  private dispatch(): void {
    while (this.waiting.length > 0 && this.idle.length > 0) {
      const { worker } = this.idle.pop() as (typeof this.idle)[number];
      this.workers.set(worker, performance.now());
      worker.ref();
      this.waiting.shift()?.resolve(worker);
    }
  }

  private adjust(): void {
    const now = performance.now();
    let spare = [...this.workers.values()].filter((since) => since === undefined || now - since < LONG_JOB_MS).length;
    for (; spare < SPARE_WORKERS && this.workers.size < MAX_WORKERS; spare++) this.spawn();
    while (this.idle.length > SPARE_WORKERS && now - this.idle[0].since > MAX_IDLE_MS) this.kill(this.idle[0].worker);
    const isBusy = this.idle.length < this.workers.size;
    if (this.timer || (!isBusy && this.workers.size <= SPARE_WORKERS)) return;
    this.timer = setTimeout(() => {
      this.timer = undefined;
      this.adjust();
    }, LONG_JOB_MS).unref();
  }

  private spawn(): void {
    const resourceLimits = { maxOldGenerationSizeMb: WORKER_HEAP_BYTES / 2 ** 20 };
    const worker = new Worker(WORKER_FILE, { execArgv: [], resourceLimits });
    this.workers.set(worker, undefined);
    const started = new Promise<void>((resolve, reject) => {
      worker.once("message", () => resolve());
      worker.on("error", (cause) => {
        this.kill(worker);
        reject(new GrepfsError("internal", `cannot start a worker thread: ${messageOf(cause)}`, { cause }));
      });
    });
    this.starting.add(started);
    started
      .then(
        () => this.release(worker),
        (error) => {
          clearTimeout(this.timer);
          this.timer = undefined;
          for (const { reject } of this.waiting.splice(0)) reject(error);
        },
      )
      .finally(() => this.starting.delete(started));
  }
}

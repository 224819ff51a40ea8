import { Worker } from "node:worker_threads";
import { deflateSync, type ZlibOptions } from "node:zlib";

export interface Uncompressed {
  /** All of its buffer, since the whole buffer is sent to the worker. */
  readonly bytes: Uint8Array;
  readonly options: ZlibOptions;
}

/** Less than this is compressed before a thread could start. */
const MIN_BYTES_FOR_WORKER = 1536 * 1024;
const WORKER_IDLE_MS = 1000;

/** Inline, so that it needs no file of its own in a bundled application. */
const WORKER_SOURCE = `
  const { parentPort } = process.getBuiltinModule("node:worker_threads");
  const { deflateSync } = process.getBuiltinModule("node:zlib");
  parentPort.on("message", (batch) => {
    const values = batch.map(({ bytes, options }) => new Uint8Array(deflateSync(bytes, options)));
    parentPort.postMessage(values, values.map(({ buffer }) => buffer));
  });`;

/** zlib's own thread pool takes as long to pass one small object to and fro as to compress it, so batches go to a worker. */
class CompressionThread {
  private readonly worker = new Worker(WORKER_SOURCE, { eval: true, execArgv: [] });
  private readonly waiting: { resolve(values: Uint8Array[]): void; reject(error: Error): void }[] = [];
  private readonly idleTimer = setTimeout(() => this.waiting.length === 0 && this.stop(), WORKER_IDLE_MS).unref();

  constructor() {
    this.worker.on("message", (values: Uint8Array[]) => {
      this.waiting.shift()?.resolve(values);
      if (this.waiting.length === 0) this.worker.unref();
      this.idleTimer.refresh();
    });
    this.worker.on("error", (error) => {
      for (const { reject } of this.waiting.splice(0)) reject(error);
      this.stop();
    });
  }

  compress(batch: readonly Uncompressed[]): Promise<Uint8Array[]> {
    this.worker.ref();
    // Copied, not transferred: once any buffer is detached, V8 checks every typed array access in the process.
    this.worker.postMessage(batch.map(({ bytes, options }) => ({ bytes, options })));
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  private stop(): void {
    if (thread === this) thread = undefined;
    void this.worker.terminate();
  }
}

let thread: CompressionThread | undefined;

export async function compressAll(batch: readonly Uncompressed[]): Promise<Uint8Array[]> {
  if (batch.reduce((sum, { bytes }) => sum + bytes.length, 0) < MIN_BYTES_FOR_WORKER) {
    return batch.map(({ bytes, options }) => deflateSync(bytes, options));
  }
  thread ??= new CompressionThread();
  return thread.compress(batch);
}

import { existsSync, type FSWatcher, realpathSync, watch } from "node:fs";
import { basename, dirname } from "node:path";
import type { Backend } from "../backend/backend.js";
import { invalid, messageOf } from "../errors.js";
import { invalidSource } from "./checks.js";
import { indexSource } from "./ingest.js";
import { kindOf } from "./sources/open.js";
import type { IndexSummary, Watcher, WatchOptions } from "./types.js";

/** Lets the several steps of one save finish before the folder is read. */
const SETTLE_MS = 60;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 30_000;

/** Indexes a folder, and again after each change. Stamps keep every later run to the files that changed. */
export async function watchFolder(backend: Backend, folder: string, options: WatchOptions = {}): Promise<Watcher> {
  if (kindOf(folder, options) !== "folder") throw invalid("only a folder can be watched: index other sources again");
  const loop = new WatchLoop(backend, folder, options);
  return { summary: await loop.start(), close: () => loop.close() };
}

class WatchLoop {
  /** One for each folder that is walked. Node's recursive mode would also watch node_modules, file by file on Linux. */
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly closing = new AbortController();
  private readonly storeFiles: ReadonlySet<string>;
  /** Runs follow one another, so that an older reading is never published last. */
  private queue: Promise<unknown> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private due = false;
  private snapshot: string | undefined;
  private failure: { message: string; retryMs: number } | undefined;

  constructor(
    private readonly backend: Backend,
    private readonly folder: string,
    private readonly options: WatchOptions,
  ) {
    this.storeFiles = new Set(backend.localFiles?.map((file) => basename(file)));
  }

  async start(): Promise<IndexSummary> {
    const { signal } = this.options;
    if (signal?.aborted) this.closing.abort();
    signal?.addEventListener("abort", () => this.close(), { signal: this.closing.signal });
    const first = this.index();
    this.queue = first.catch(() => this.stop());
    await this.queue;
    return first;
  }

  async close(): Promise<void> {
    this.stop();
    await this.queue;
  }

  private stop(): void {
    this.closing.abort();
    clearTimeout(this.timer);
    for (const watcher of this.watchers.values()) watcher.close();
  }

  private async index(): Promise<IndexSummary> {
    const { onPublish, onError, ...options } = this.options;
    const stale = new Map(this.watchers);
    const { access } = options;
    const follow = (key: string, folder: string | Buffer, matters: (name: string) => boolean) => {
      stale.delete(key);
      this.follow(key, folder, matters);
    };
    // A link, as in a mounted ConfigMap, changes where its target is.
    const accessFiles = typeof access === "string" ? [access, existsSync(access) ? realpathSync(access) : access] : [];
    for (const file of new Set(accessFiles)) follow(`\0${file}`, dirname(file), (name) => name === basename(file));
    const summary = await indexSource(
      this.backend,
      this.folder,
      { ...options, rebuild: options.rebuild && this.snapshot === undefined, signal: this.closing.signal },
      (folder) => follow(String(folder), folder, (name) => !this.storeFiles.has(name)),
    );
    for (const [key, watcher] of stale) {
      watcher.close();
      this.watchers.delete(key);
    }
    this.snapshot = summary.snapshot;
    return summary;
  }

  /** Always starts afresh, since a folder that was replaced has the same name and no watcher. */
  private follow(key: string, folder: string | Buffer, matters: (name: string) => boolean): void {
    if (this.closing.signal.aborted) return;
    const old = this.watchers.get(key);
    try {
      const watcher = watch(folder, (_, name) => (name === null || matters(name)) && this.changed());
      this.watchers.set(
        key,
        watcher.on("error", () => this.changed()),
      );
    } catch (error) {
      throw invalidSource(`cannot watch ${folder}: ${messageOf(error)}`, error);
    }
    old?.close();
  }

  private changed(): void {
    if (this.due) return;
    this.due = true;
    this.schedule(SETTLE_MS);
  }

  private schedule(delayMs: number): void {
    clearTimeout(this.timer);
    if (this.closing.signal.aborted) return;
    this.timer = setTimeout(() => {
      this.queue = this.queue.then(() => this.publish());
    }, delayMs);
  }

  private async publish(): Promise<void> {
    this.due = false;
    const before = this.snapshot;
    try {
      const summary = await this.index();
      this.failure = undefined;
      if (summary.snapshot !== before) this.options.onPublish?.(summary);
    } catch (error) {
      if (this.closing.signal.aborted) return;
      // No event tells of a store that is back, or of a source folder that was made anew.
      const message = messageOf(error);
      const retryMs = Math.min(this.failure ? this.failure.retryMs * 2 : FIRST_RETRY_MS, LAST_RETRY_MS);
      const repeated = message === this.failure?.message;
      this.failure = { message, retryMs };
      if (!this.due) this.schedule(retryMs);
      if (!repeated) (this.options.onError ?? process.emitWarning)(error as Error);
    }
  }
}

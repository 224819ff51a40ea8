import { type Backend, type Cost, noCost } from "./backend/backend.js";
import type { Collected, CollectOptions } from "./backend/upkeep.js";
import { GrepfsError } from "./errors.js";
import { checkKeys } from "./ingest/checks.js";
import type { Changes, IndexOptions, IndexSummary, Source, Watcher, WatchOptions } from "./ingest/types.js";
import { LazyFiles } from "./lazy/lazy-files.js";
import { type LazyOptions, toLazySettings } from "./lazy/options.js";
import { DEFAULT_LIMITS, type Limits, toLimits } from "./limits.js";
import { type BackendOptions, openBackend } from "./open-backend.js";
import { type CallerOptions, toCaller } from "./session/caller.js";
import type { Mount } from "./session/mount.js";
import type { Reader } from "./session/reader.js";
import { Session } from "./session/session.js";
import { statusOf, type WorkspaceStatus } from "./status.js";
import { resolvePath } from "./tree/paths.js";

export interface WorkspaceOptions extends BackendOptions {
  /** Many workspaces can share one store. Default "default". */
  readonly name?: string;
  /** Where sessions see the documents, and start. Default "/". */
  readonly mount?: string;
  readonly limits?: Partial<Limits>;
  /** Moves any script that could hold up other callers to a worker thread. For servers. Default false. */
  readonly isolate?: boolean;
  readonly lazy?: LazyOptions;
}

const OPTION_NAMES: (keyof WorkspaceOptions)[] = [
  "store",
  "storeOptions",
  "name",
  "mount",
  "isolate",
  "limits",
  "embed",
  "lazy",
  "graceMs",
  "create",
];
const WORKSPACE_NAME = /^[^\p{Cc}\p{Cs}]{1,200}$/u;

/**
 * Opens a named set of documents in a store.
 *
 * ```ts
 * const workspace = await openWorkspace({ store: "sqlite:docs.db" });
 * await workspace.index("./docs");
 * const session = await workspace.session({ groups: ["staff"] });
 * const { stdout } = await session.exec("grep -rn oauth .");
 * ```
 */
export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  if (!options?.store) throw new GrepfsError("invalid_input", 'name a store, as in { store: "sqlite:docs.db" }');
  // Ignoring an `access` or `defaultAccess` that was given here, and not to `index`, would publish restricted files.
  checkKeys(options, OPTION_NAMES, "the options of openWorkspace");
  const { name = "default", mount = "/" } = options;
  if (typeof name !== "string" || !WORKSPACE_NAME.test(name)) {
    throw new GrepfsError("invalid_input", "a workspace name is 1 to 200 characters, with no control character");
  }
  checkGrace(options.graceMs);
  const settings = {
    mount: toMountPoint(mount),
    limits: toLimits(DEFAULT_LIMITS, options.limits),
    isolated: options.isolate ? await startIsolation() : undefined,
  };
  const lazyFiles = new LazyFiles(toLazySettings(options.lazy));
  return new Workspace(name, await openBackend(name, options), lazyFiles, settings);
}

export class Workspace {
  private isClosed = false;
  private readonly watchers: Promise<Watcher>[] = [];

  /** @internal Use `openWorkspace`. */
  constructor(
    readonly name: string,
    private readonly backend: Backend,
    private readonly lazyFiles: LazyFiles,
    private readonly settings: Pick<Reader, "mount" | "limits" | "isolated">,
  ) {}

  /** Publishes the source as the next snapshot, atomically, writing only what changed. */
  async index(source: Source, options?: IndexOptions): Promise<IndexSummary> {
    const { indexSource } = await import("./ingest/ingest.js");
    return indexSource(this.open(), source, options);
  }

  /** Publishes a few changed files without reading the rest. The stored access rules apply to them. */
  async update(changes: Changes): Promise<IndexSummary> {
    const { updateFiles } = await import("./ingest/ingest.js");
    return updateFiles(this.open(), changes);
  }

  /** Indexes a folder, then publishes each change to it until the watcher or the workspace is closed. */
  async watch(folder: string, options?: WatchOptions): Promise<Watcher> {
    const { watchFolder } = await import("./ingest/watch.js");
    const watcher = watchFolder(this.open(), folder, options);
    this.watchers.push(watcher);
    return watcher;
  }

  /** A shell over what this caller may see. With no argument, the caller is anonymous. */
  async session(caller?: CallerOptions): Promise<Session> {
    return new Session(this.readerFor(caller));
  }

  /** @internal Makes a server's sessions. They are isolated however the workspace was opened, and print less. */
  async serverSessions(outputBytes: number, auth: Reader["auth"]): Promise<(caller?: CallerOptions) => Session> {
    const isolated = await startIsolation();
    const limits = { ...this.settings.limits, outputBytes: Math.min(outputBytes, this.settings.limits.outputBytes) };
    return (caller) => new Session({ ...this.readerFor(caller), isolated, limits, auth });
  }

  /** The filesystem and the commands, for mounting at `path` in a just-bash shell of your own. */
  async mount(path: string, caller?: CallerOptions): Promise<Mount> {
    const { createMount } = await import("./session/mount.js");
    return createMount({ ...this.readerFor(caller), mount: toMountPoint(path) });
  }

  /** Fetches all content and the index into the cache, as far as it fits, so that no later command waits for it. */
  async preload(): Promise<void> {
    const snapshot = await this.open().current(noCost());
    for await (const _ of snapshot.scan(snapshot.tree.files, { plan: { kind: "all" }, scope: "line" }, noCost()));
    await snapshot.preloadIndex?.();
  }

  async status(): Promise<WorkspaceStatus> {
    return statusOf(this.name, this.open());
  }

  /** The names of all workspaces in this one's store, sorted. */
  async siblings(): Promise<string[]> {
    return (await this.open().upkeep.workspaces()).sort();
  }

  /** Returns to the previous snapshot, with its access rules, and gives its id. A second call undoes it. */
  async rollback(): Promise<string> {
    return this.open().upkeep.rollback();
  }

  /** Deletes what has been out of use for the grace period, the previous snapshot included. */
  async gc(options: CollectOptions = {}): Promise<Collected> {
    checkGrace(options.graceMs);
    return this.open().upkeep.collect(options);
  }

  /** Deletes the workspace and all its data, at once. */
  async remove(): Promise<Collected> {
    return this.open().upkeep.remove();
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    await Promise.allSettled(this.watchers.map(async (watcher) => (await watcher).close()));
    this.lazyFiles.close();
    await this.backend.close();
  }

  private readerFor(caller: CallerOptions | undefined): Reader {
    this.open();
    const current = async (cost: Cost) => this.lazyFiles.wrap(await this.open().current(cost));
    return { ...this.settings, caller: toCaller(caller), current };
  }

  private open(): Backend {
    if (this.isClosed) throw new GrepfsError("closed", `the workspace "${this.name}" is closed`);
    return this.backend;
  }
}

async function startIsolation(): Promise<Reader["isolated"]> {
  return (await import("./isolation/isolate.js")).startIsolation();
}

function checkGrace(graceMs: number | undefined): void {
  if (graceMs === undefined || (typeof graceMs === "number" && graceMs >= 0)) return;
  throw new GrepfsError("invalid_input", "graceMs must be a number of milliseconds, 0 or more");
}

function toMountPoint(path: string): string {
  if (typeof path === "string" && path.startsWith("/") && !path.includes("\0")) return resolvePath("/", path);
  throw new GrepfsError("invalid_input", 'a mount point is an absolute path, such as "/workspace"');
}

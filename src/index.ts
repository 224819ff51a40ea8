export type { Afi } from "./afi/afi.js";
export { AfiError, type ErrorBody } from "./afi/errors.js";
export type * from "./afi/types.js";
export { mintToken, type TokenOptions } from "./auth/mint.js";
export type { Cost } from "./backend/backend.js";
export { cachedBytes, setCacheBytes } from "./backend/cache.js";
export type { EmbedFunction, EmbedOption } from "./backend/ranking.js";
export type { Collected, CollectOptions } from "./backend/upkeep.js";
export type { ChromaCollection } from "./chroma/collection.js";
export type { ChromaOptions } from "./chroma/options.js";
export { type ErrorCode, GrepfsError } from "./errors.js";
export type {
  AccessRule,
  Changes,
  DefaultAccess,
  Document,
  IndexOptions,
  IndexProgress,
  IndexSummary,
  Source,
  Watcher,
  WatchOptions,
} from "./ingest/types.js";
export type { LazyOptions, ResolvedContent, Resolver } from "./lazy/options.js";
export type { Limits } from "./limits.js";
export type { CallerOptions } from "./session/caller.js";
export type { Mount } from "./session/mount.js";
export type { ExecOptions, ExecResult, SearchReport, Session } from "./session/session.js";
export type { WorkspaceStatus } from "./status.js";
export { MemoryStore } from "./stores/memory.js";
export type { StoreClient } from "./stores/open.js";
export type { StoreOptions } from "./stores/options.js";
export type { Store, StoredObject } from "./stores/store.js";
export { openWorkspace, type Workspace, type WorkspaceOptions } from "./workspace.js";

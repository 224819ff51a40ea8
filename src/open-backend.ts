import type { Backend } from "./backend/backend.js";
import { DEFAULT_GRACE_MS } from "./snapshot/lifecycle.js";
import { SnapshotBackend } from "./snapshot/snapshot-backend.js";
import { openStore, type StoreOption } from "./stores/open.js";
import type { StoreOptions } from "./stores/options.js";

export interface BackendOptions {
  /** Where the documents are kept: a URL such as `sqlite:docs.db`, or a client. */
  readonly store: StoreOption;
  readonly storeOptions?: StoreOptions;
  /** False refuses to create a SQLite file that is not there. Default true. */
  readonly create?: boolean;
  /** How long replaced data stays for readers that still use it. Default ten minutes. */
  readonly graceMs?: number;
}

export async function openBackend(name: string, options: BackendOptions): Promise<Backend> {
  const { store, create = true, graceMs = DEFAULT_GRACE_MS } = options;
  return new SnapshotBackend(await openStore(store, create, options.storeOptions), name, graceMs);
}

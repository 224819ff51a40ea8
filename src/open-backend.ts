import type { Backend } from "./backend/backend.js";
import type { EmbedOption } from "./backend/ranking.js";
import { type ChromaCollection, isChroma } from "./chroma/collection.js";
import type { ChromaOptions } from "./chroma/options.js";
import { Embedders } from "./rank/embed/embedders.js";
import { DEFAULT_GRACE_MS } from "./snapshot/lifecycle.js";
import { SnapshotBackend } from "./snapshot/snapshot-backend.js";
import { openStore, type StoreOption } from "./stores/open.js";
import type { StoreOptions } from "./stores/options.js";

export interface BackendOptions {
  /** Where the documents are kept: a URL such as `sqlite:docs.db`, or a client. */
  readonly store: StoreOption | ChromaCollection;
  readonly storeOptions?: StoreOptions & ChromaOptions;
  /** False refuses to create a SQLite file that is not there. Default true. */
  readonly create?: boolean;
  /** How long replaced data stays for readers that still use it. Default ten minutes. */
  readonly graceMs?: number;
  /** The embedding model for `search` and for indexing. Default: the workspace's own. False ranks by keywords. */
  readonly embed?: EmbedOption | false;
}

export async function openBackend(name: string, options: BackendOptions): Promise<Backend> {
  const { store, create = true, graceMs = DEFAULT_GRACE_MS } = options;
  const embedders = new Embedders(options.embed);
  if (isChroma(store))
    return (await import("./chroma/chroma-backend.js")).openChroma(
      store,
      name,
      options.storeOptions,
      graceMs,
      embedders,
    );
  return new SnapshotBackend(await openStore(store, create, options.storeOptions), name, graceMs, embedders);
}

import { type Backend, type Cost, type Draft, noCost } from "../backend/backend.js";
import { Latest, MAX_SNAPSHOT_AGE_MS } from "../backend/latest.js";
import type { DraftEmbedding } from "../backend/ranking.js";
import type { Storage, Upkeep } from "../backend/upkeep.js";
import { GrepfsError } from "../errors.js";
import type { Embedders } from "../rank/embed/embedders.js";
import { describeSnapshot } from "../snapshot/snapshot-upkeep.js";
import type { Catalog } from "./catalog.js";
import { ChromaSnapshot } from "./chroma-snapshot.js";
import type { ChromaCollection } from "./collection.js";
import { borrow, type Connection, connect } from "./connection.js";
import { ExistingCatalog, readVersion } from "./existing/existing-catalog.js";
import { unreadable } from "./existing/pages.js";
import { embedderFor, Similarity } from "./existing/similarity.js";
import { addressOf, type ChromaOptions, type ChromaSettings, parseUrl, settingsOf } from "./options.js";
import { isOwn, readHead } from "./own/layout.js";
import { OwnCatalog } from "./own/own-catalog.js";
import type { Writer } from "./own/writer.js";
import { type Records, TREE_ID, wasRefused } from "./records.js";
import { SharedCache } from "./shared-cache.js";

export async function openChroma(
  store: string | ChromaCollection,
  workspace: string,
  options: ChromaOptions | undefined,
  graceMs: number,
  embedders: Embedders,
): Promise<Backend> {
  const url = typeof store === "string" ? parseUrl(store) : undefined;
  const settings = settingsOf(url, options);
  const { timeoutMs, cache } = settings;
  const connection = url
    ? connect(addressOf(url, settings, workspace), timeoutMs)
    : borrow(store as ChromaCollection, timeoutMs);
  return new ChromaBackend(connection, await SharedCache.open(cache), settings, workspace, graceMs, embedders);
}

/** A workspace that is one Chroma collection. It reads any collection, and writes only those that it created. */
class ChromaBackend implements Backend {
  private readonly latest = new Latest(MAX_SNAPSHOT_AGE_MS, (cost) => this.readCurrent(cost));
  /** A writer may delete the tree before it adds the next. A tree derived meanwhile would open every page. */
  private hasSeenTree = false;
  private loaded: ChromaSnapshot | undefined;
  private loading: { readonly id: string; readonly snapshot: Promise<ChromaSnapshot> } | undefined;

  readonly upkeep: Upkeep = {
    workspaces: async () => ((await this.storage()).current ? [this.workspace] : []),
    storage: () => this.storage(),
    rollback: async () => (await this.writer(await this.find(noCost()))).rollback(),
    collect: async ({ graceMs }) => (await this.writer(await this.find(noCost()))).collect(graceMs),
    remove: async () => (await this.writer(await this.find(noCost()))).remove(),
  };

  constructor(
    private readonly connection: Connection,
    private readonly shared: SharedCache,
    private readonly settings: ChromaSettings,
    private readonly workspace: string,
    private readonly graceMs: number,
    private readonly embedders: Embedders,
  ) {}

  async current(cost: Cost): Promise<ChromaSnapshot> {
    return this.latest.get(cost);
  }

  async draft(mode: "replace" | "amend", { embed }: DraftEmbedding = {}): Promise<Draft> {
    if (embed ?? this.embedders.configured) {
      throw new GrepfsError(
        "invalid_input",
        "grepfs writes no vectors to Chroma: index without a model, and search ranks by keywords, or use another store, such as sqlite: or postgres://",
      );
    }
    return (await this.writer(await this.connection.findOrCreate())).draft(mode);
  }

  async close(): Promise<void> {
    this.latest.forget();
    this.loaded?.evict();
    this.loaded = undefined;
    this.connection.close();
    await this.shared.close();
  }

  private async readCurrent(cost: Cost): Promise<ChromaSnapshot> {
    const records = await this.find(cost);
    try {
      return await this.readFrom(records, cost);
    } catch (error) {
      if (!wasRefused(error)) throw error;
      this.connection.forget();
      const again = await this.find(cost);
      if (again.collection.id === records.collection.id) throw error;
      return this.readFrom(again, cost);
    }
  }

  private async readFrom(records: Records, cost: Cost): Promise<ChromaSnapshot> {
    const { settings, shared } = this;
    if (!isOwn(records.collection, this.connection.label)) {
      const version = await readVersion(records, settings, cost);
      this.hasSeenTree ||= version.tree !== undefined;
      if (version.tree === undefined && (settings.requireTree ?? this.hasSeenTree)) {
        throw unreadable(`its ${TREE_ID} is missing, and with it who may see each page: write it again`);
      }
      return this.load(version.id, records, () => ExistingCatalog.load(version, records, settings, shared, cost));
    }
    const head = await readHead(records, this.workspace, cost);
    if (!head) throw new GrepfsError("not_indexed", `${this.connection.label} has no documents yet: index some first`);
    const previous = this.loaded?.catalog instanceof OwnCatalog ? this.loaded.catalog : undefined;
    return this.load(head.current.id, records, () => OwnCatalog.load(head.current, records, shared, previous, cost));
  }

  private async load(id: string, records: Records, read: () => Promise<Catalog>): Promise<ChromaSnapshot> {
    if (this.loaded?.id === id) return this.loaded;
    if (this.loading?.id === id) return this.loading.snapshot;
    const loading = { id, snapshot: read().then((catalog) => this.snapshotOf(catalog, records)) };
    this.loading = loading;
    try {
      const snapshot = await loading.snapshot;
      this.loaded?.evict(snapshot.catalog);
      this.loaded = snapshot;
      return snapshot;
    } finally {
      if (this.loading === loading) this.loading = undefined;
    }
  }

  private snapshotOf(catalog: Catalog, records: Records): ChromaSnapshot {
    const embedder = embedderFor(records.collection, this.embedders);
    const similarity =
      embedder && catalog instanceof ExistingCatalog ? new Similarity(catalog, records, embedder) : undefined;
    return new ChromaSnapshot(catalog, records, this.shared, similarity);
  }

  private async find(cost: Cost): Promise<Records> {
    const records = await this.connection.find(cost);
    if (records) return records;
    throw new GrepfsError(
      "not_indexed",
      `there is no collection ${this.connection.label}: check its name, tenant and database, or index some documents first`,
    );
  }

  private async writer(records: Records): Promise<Writer> {
    const { connection, workspace, graceMs } = this;
    if (!isOwn(records.collection, connection.label)) {
      throw new GrepfsError(
        "invalid_input",
        `grepfs did not create ${connection.label}, so it only reads it: to index, name a collection that does not exist yet`,
      );
    }
    const { Writer } = await import("./own/writer.js");
    return new Writer({ records, workspace, graceMs, headChanged: () => this.latest.forget() });
  }

  private async storage(): Promise<Storage> {
    const empty = { current: undefined, previous: undefined, storedBytes: 0, unusedBytes: 0 };
    const records = await this.connection.find(noCost());
    if (!records) return empty;
    if (isOwn(records.collection, this.connection.label)) {
      const { current, previous, ...sizes } = await (await this.writer(records)).usage();
      return { current: describeSnapshot(current), previous: describeSnapshot(previous), ...sizes };
    }
    const { id, tree } = await this.current(noCost());
    const publishedAt = tree.files.reduce((newest, { mtime }) => Math.max(newest, mtime), 0);
    return { ...empty, current: describeSnapshot({ id, publishedAt }) };
  }
}

import { type Backend, type Cost, type Draft, noCost } from "../backend/backend.js";
import { type Resident, release, retain } from "../backend/cache.js";
import { Latest, MAX_SNAPSHOT_AGE_MS } from "../backend/latest.js";
import type { DraftEmbedding } from "../backend/ranking.js";
import { GrepfsError } from "../errors.js";
import type { Embedders } from "../rank/embed/embedders.js";
import type { Store } from "../stores/store.js";
import type { Base, DraftMode } from "./draft.js";
import { HeadRecord, type SnapshotRef } from "./head.js";
import { collect } from "./lifecycle.js";
import { decodeFingerprints } from "./manifest.js";
import { fetchContents, objectKeys } from "./objects.js";
import { SnapshotUpkeep } from "./snapshot-upkeep.js";
import { StoredSnapshot } from "./stored-snapshot.js";

/** A workspace kept in our own snapshot format, on any store. */
export class SnapshotBackend implements Backend, Resident {
  readonly localFiles: readonly string[] | undefined;
  readonly upkeep: SnapshotUpkeep;
  private readonly record: HeadRecord;
  private readonly latest = new Latest(MAX_SNAPSHOT_AGE_MS, (cost) => this.readCurrent(cost));
  private loaded: StoredSnapshot | undefined;
  private loading: { readonly id: string; readonly snapshot: Promise<StoredSnapshot> } | undefined;

  constructor(
    private readonly store: Store,
    private readonly workspace: string,
    private readonly graceMs: number,
    private readonly embedders: Embedders,
  ) {
    this.localFiles = store.localFiles;
    this.record = new HeadRecord(store, workspace);
    this.upkeep = new SnapshotUpkeep({
      record: this.record,
      graceMs,
      startCompaction: () => this.draft("compact"),
      headChanged: () => this.latest.forget(),
    });
  }

  async current(cost: Cost): Promise<StoredSnapshot> {
    const snapshot = await this.latest.get(cost);
    if (this.loaded) retain(this, this.loaded.heldBytes);
    return snapshot;
  }

  async draft(mode: DraftMode, embedding: DraftEmbedding = {}): Promise<Draft> {
    const [{ SnapshotDraft }, base] = await Promise.all([import("./draft.js"), this.readBase()]);
    const published = async () => {
      this.latest.forget();
      // The snapshot is out, and the next publish collects whatever this one fails to.
      await collect(this.record, this.graceMs, true).catch(() => {});
    };
    return new SnapshotDraft({ record: this.record, mode, base, published, embedding, embedders: this.embedders });
  }

  unload(): void {
    release(this);
    this.latest.forget();
    for (const segment of this.loaded?.segments ?? []) segment.evict();
    this.loaded?.vectors?.evict();
    this.loaded = undefined;
  }

  async close(): Promise<void> {
    this.unload();
    await this.store.close();
  }

  private async readCurrent(cost: Cost): Promise<StoredSnapshot> {
    cost.roundTrips++;
    const { current } = await this.record.read();
    if (current) return this.load(current, cost);
    throw new GrepfsError(
      "not_indexed",
      `the workspace "${this.workspace}" in ${this.store.label} has no documents yet: index some first`,
    );
  }

  private async readBase(): Promise<Base | undefined> {
    const { current, groups } = await this.record.read();
    if (!current) return undefined;
    const keys = objectKeys(current.id, current.treeObjects, groups[current.id].objects - current.treeObjects);
    const [snapshot, [content]] = await Promise.all([
      this.load(current, noCost()),
      fetchContents(this.store, [keys], noCost()),
    ]);
    return { snapshot, fingerprints: decodeFingerprints(content, snapshot.tree.files.length) };
  }

  private async load(ref: SnapshotRef, cost: Cost): Promise<StoredSnapshot> {
    if (this.loaded?.id === ref.id) return this.loaded;
    if (this.loading?.id === ref.id) return this.loading.snapshot;
    const loading = { id: ref.id, snapshot: StoredSnapshot.load(this.store, ref, this.loaded, this.embedders, cost) };
    this.loading = loading;
    try {
      const snapshot = await loading.snapshot;
      for (const segment of this.loaded?.segments ?? []) if (!snapshot.segments.includes(segment)) segment.evict();
      this.loaded?.vectors?.evict(snapshot.vectors);
      this.loaded = snapshot;
      retain(this, snapshot.heldBytes);
      return snapshot;
    } finally {
      if (this.loading === loading) this.loading = undefined;
    }
  }
}

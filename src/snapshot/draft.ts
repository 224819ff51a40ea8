import {
  type Draft,
  type NewFile,
  noCost,
  type Published,
  type Settings,
  type SettingsCheck,
} from "../backend/backend.js";
import { joinBlocks } from "../backend/blocks.js";
import type { DraftEmbedding } from "../backend/ranking.js";
import { type Bytes, toBuffer } from "../bytes.js";
import { GrepfsError } from "../errors.js";
import type { Embedders } from "../rank/embed/embedders.js";
import type { FileEntry } from "../tree/entry.js";
import { segmentsToRewrite } from "./compaction.js";
import { type DraftFile, DraftFiles } from "./draft-files.js";
import type { HeadRecord, SnapshotRef } from "./head.js";
import { makeCurrent } from "./lifecycle.js";
import { encodeFingerprints, encodeManifest, type Fingerprint } from "./manifest.js";
import { BLOCK_BITS, BLOCK_MASK } from "./postings.js";
import { SEGMENT_BLOCKS } from "./segment.js";
import { type Extent, NO_BLOCKS, SegmentWriter } from "./segment-writer.js";
import { StoredSnapshot } from "./stored-snapshot.js";
import { Uploader } from "./uploader.js";
import { VectorWriter } from "./vector-writer.js";

const MANIFEST_COMPRESSION = { level: 2 };
/** Hashes do not compress. */
const FINGERPRINT_COMPRESSION = { level: 0 };
const MOVE_BATCH_BLOCKS = 8192;

export interface Base {
  readonly snapshot: StoredSnapshot;
  readonly fingerprints: readonly Fingerprint[];
}

/** "compact" amends, and leaves no unused block in any segment. */
export type DraftMode = "replace" | "amend" | "compact";

export interface DraftOptions {
  readonly record: HeadRecord;
  readonly mode: DraftMode;
  readonly base: Base | undefined;
  readonly embedding: DraftEmbedding;
  readonly embedders: Embedders;
  /** Runs once the head points at the new snapshot. */
  published(): Promise<void>;
}

/** Content is stored once per hash, so an unchanged, renamed or copied file writes no block. */
export class SnapshotDraft extends DraftFiles {
  readonly base: Draft["base"];
  private readonly extents = new Map<Bytes, Extent>();
  private reusesContent = true;
  private readonly uploader: Uploader;
  private readonly writer: SegmentWriter;
  private vectors: VectorWriter | undefined;

  constructor(private readonly options: DraftOptions) {
    super(options.base ? filesOf(options.base) : [], options.mode !== "replace");
    this.uploader = new Uploader(options.record);
    this.writer = new SegmentWriter(this.uploader);
    this.base = options.base?.snapshot.manifest;
    this.vectors = this.startVectors();
    if (options.base) this.learnBase(options.base);
  }

  forgetContent(): void {
    this.extents.clear();
    this.reusesContent = false;
    this.vectors = this.startVectors();
  }

  override keep(path: string, stamp: number): FileEntry | undefined {
    return this.reusesContent && this.vectors?.extendsBase !== false ? super.keep(path, stamp) : undefined;
  }

  async add(file: NewFile, content: Buffer | undefined): Promise<void> {
    const noted = this.note(file, content);
    const { hash } = noted;
    if (!this.extents.has(hash)) this.extents.set(hash, content ? await this.writer.add(content) : NO_BLOCKS);
    if (content && this.vectors) await this.vectors.add(noted, content);
  }

  async publish(settings: Settings, check?: SettingsCheck): Promise<Published> {
    const { record, base, mode } = this.options;
    const { vectors } = this;
    const { files, counts, isSame: hasSameFiles } = this.review(settings);
    const isSame = hasSameFiles && (vectors ? vectors.extendsBase : !base?.snapshot.vectors);
    if (!isSame || mode === "compact") {
      await this.compact(files);
      await vectors?.compact(files, mode === "compact");
    }
    const hasWritten = this.writer.segments.length > 0 || vectors?.hasWritten;
    if (base && isSame && !hasWritten && (await record.read()).current?.id === base.snapshot.id) {
      return { ...counts, snapshot: base.snapshot.id, bytesWritten: 0 };
    }
    await this.writer.finish();
    const ref = this.writeManifest(files, settings);
    await this.uploader.finish();
    await this.swapIn(ref, base?.snapshot.id, check);
    await this.options.published();
    return { ...counts, snapshot: ref.id, bytesWritten: this.uploader.bytesWritten };
  }

  /** `known` is the snapshot that may be replaced without a look at it. */
  private async swapIn(ref: SnapshotRef, known: string | undefined, check: SettingsCheck | undefined): Promise<void> {
    const { record, mode, base, embedders } = this.options;
    const newer = await record.update((head) => {
      if (head.current?.id !== known && head.current?.id !== ref.id) {
        if (mode !== "replace") throw new GrepfsError("conflict", "another writer published first: run it again");
        if (head.current && check) return head.current;
      }
      this.uploader.settle(head);
      makeCurrent(head, ref);
      return undefined;
    });
    if (!newer) return;
    check?.((await StoredSnapshot.load(record.store, newer, base?.snapshot, embedders, noCost())).manifest.settings);
    return this.swapIn(ref, newer.id, check);
  }

  /** An amendment follows its base, since it cannot embed the files that it does not read. */
  private startVectors(): VectorWriter | undefined {
    const { base, mode, embedding, embedders } = this.options;
    if (embedding.embed === false) return undefined;
    const stored = base?.snapshot.vectors;
    const asked = embedding.embed === undefined ? undefined : embedders.add(embedding.embed);
    const configured = mode === "replace" || !base ? embedders.configured : undefined;
    const model = asked?.model ?? stored?.map.model ?? configured?.model;
    if (model === undefined) return undefined;
    const reuses = stored && this.reusesContent && stored.map.model === model;
    return new VectorWriter(this.uploader, {
      ...embedding,
      model,
      embedder: () => embedders.matching(model),
      base: reuses ? { vectors: stored, files: this.before } : undefined,
    });
  }

  private learnBase({ snapshot, fingerprints }: Base): void {
    const { firstBlocks, blockCounts } = snapshot.manifest;
    for (const info of snapshot.tree.files) {
      const { hash } = fingerprints[info.id];
      const [first, blockCount] = [firstBlocks[info.id], blockCounts[info.id]];
      const segment = snapshot.ref.segments[first >> BLOCK_BITS];
      this.extents.set(hash, blockCount === 0 ? NO_BLOCKS : { segment, firstBlock: first & BLOCK_MASK, blockCount });
    }
  }

  /** The segments of the base, then the new ones, each with the content that the draft uses from it. */
  private usage(files: readonly DraftFile[]): Map<string, { used: number; files: DraftFile[] }> {
    const order = [...(this.options.base?.snapshot.ref.segments ?? []), ...this.writer.segments];
    const places = new Map(order.map((id, place) => [id, place]));
    const usages = order.map(() => ({ used: 0, files: [] as DraftFile[] }));
    const counted = new Set<Extent>([NO_BLOCKS]);
    for (const file of files) {
      const extent = this.extents.get(file.hash) as Extent;
      if (counted.has(extent)) continue;
      counted.add(extent);
      let room = SEGMENT_BLOCKS - extent.firstBlock;
      for (let place = places.get(extent.segment) as number, left = extent.blockCount; left > 0; place++) {
        usages[place].used += Math.min(left, room);
        usages[place].files.push(file);
        left -= room;
        room = SEGMENT_BLOCKS;
      }
    }
    return new Map(order.map((id, place) => [id, usages[place]]));
  }

  private async compact(files: readonly DraftFile[]): Promise<void> {
    const snapshot = this.options.base?.snapshot;
    if (!snapshot) return;
    const usage = this.usage(files);
    const rewritten = segmentsToRewrite(
      snapshot.segments.map(({ id, blockCount }) => ({ id, total: blockCount, used: usage.get(id)?.used ?? 0 })),
      this.options.mode === "compact",
    );
    if (rewritten.size === 0) return;
    const moving = new Set([...rewritten].flatMap((id) => usage.get(id)?.files.map(({ hash }) => hash) ?? []));
    const sources = [...this.before.values()].filter(({ hash }) => moving.delete(hash));
    for (let next = 0; next < sources.length; ) {
      const batch: DraftFile[] = [];
      for (let blocks = 0; next < sources.length && blocks < MOVE_BATCH_BLOCKS; next++) {
        batch.push(sources[next]);
        blocks += (this.extents.get(sources[next].hash) as Extent).blockCount;
      }
      const contents = await snapshot.read(
        batch.map(({ info }) => info as FileEntry),
        undefined,
        noCost(),
      );
      for (const [index, { hash }] of batch.entries()) {
        this.extents.set(hash, await this.writer.add(toBuffer(joinBlocks(contents[index]))));
      }
    }
  }

  private writeManifest(files: readonly DraftFile[], settings: Settings): SnapshotRef {
    const segments = [...this.usage(files)].filter(([, { used }]) => used > 0).map(([id]) => id);
    const places = new Map(segments.map((id, place) => [id, place]));
    const placed = files.map(({ info, hash }) => {
      const { segment, firstBlock, blockCount } = this.extents.get(hash) as Extent;
      return { info, blockCount, firstBlock: (places.get(segment) ?? 0) * SEGMENT_BLOCKS + firstBlock };
    });
    const map = this.vectors?.finish(files);
    const vectors = map && [...new Set(map.packs.map(({ group }) => group))];
    const id = this.uploader.newGroup();
    const treeObjects = this.uploader.add(id, 0, encodeManifest(placed, settings, map), MANIFEST_COMPRESSION);
    this.uploader.add(id, treeObjects, encodeFingerprints(files), FINGERPRINT_COMPRESSION);
    return { id, treeObjects, segments, vectors, publishedAt: Date.now() };
  }
}

function filesOf({ snapshot, fingerprints }: Base): DraftFile[] {
  return snapshot.tree.files.map((info) => ({ path: info.path, ...fingerprints[info.id], info }));
}

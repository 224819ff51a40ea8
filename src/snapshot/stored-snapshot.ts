import {
  type Block,
  type Candidate,
  type ContentSource,
  type Cost,
  hasContext,
  noCost,
  type ScanQuery,
  type Snapshot,
  type Span,
} from "../backend/backend.js";
import { ALL } from "../backend/plan.js";
import type { RankedLine, RankQuery } from "../backend/ranking.js";
import type { Embedders } from "../rank/embed/embedders.js";
import type { Ranker } from "../rank/ranker.js";
import type { Store } from "../stores/store.js";
import type { FileEntry } from "../tree/entry.js";
import type { Tree } from "../tree/tree.js";
import { heldBytesOf } from "../tree/view.js";
import { type FileList, listOf, nextSetBit } from "./file-list.js";
import type { SnapshotRef } from "./head.js";
import { decodeManifest, type Manifest } from "./manifest.js";
import { narrow } from "./narrow.js";
import { fetchContents, objectKeys } from "./objects.js";
import { BLOCK_BITS, BLOCK_MASK } from "./postings.js";
import { expect } from "./sections.js";
import { loadPieces, type Pack, SEGMENT_BLOCKS, Segment } from "./segment.js";
import { firstWhere } from "./sorted.js";
import type { StoredVectors } from "./stored-vectors.js";

/** So few blocks are cheaper to read than to look up. */
const MIN_BLOCKS_TO_NARROW = 8;
/** About 16 MB of content, which bounds a scan's memory. */
const BATCH_BLOCKS = 8192;
const FIRST_EARLY_BATCH_BLOCKS = 256;

/** Candidates before their blocks are loaded: each one's place in the list of files, and where its numbers end. */
interface Batch {
  readonly numbers: number[];
  readonly indexes: number[];
  readonly ends: number[];
}

export class StoredSnapshot implements Snapshot {
  readonly id: string;
  readonly tree: Tree;
  private ranker: Ranker | undefined;

  private constructor(
    private readonly store: Store,
    readonly ref: SnapshotRef,
    readonly manifest: Manifest,
    readonly segments: readonly Segment[],
    readonly vectors: StoredVectors | undefined,
  ) {
    this.id = ref.id;
    this.tree = manifest.tree;
    manifest.blockCounts.forEach((count, id) => {
      const [first, { size, pointer }] = [manifest.firstBlocks[id], this.tree.files[id]];
      if (count > 0) this.expectBlocks(first, count);
      expect(pointer !== undefined || size === (count > 0 ? this.endOf(first + count - 1, "bytes") : 0));
    });
  }

  /** One round trip. What `earlier` has too is reused, with whatever is cached of it. */
  static async load(
    store: Store,
    ref: SnapshotRef,
    earlier: StoredSnapshot | undefined,
    embedders: Embedders,
    cost: Cost,
  ): Promise<StoredSnapshot> {
    const segments = new Map(earlier?.segments.map((segment) => [segment.id, segment]));
    const unknown = ref.segments.filter((id) => !segments.has(id));
    const pieces = [objectKeys(ref.id, 0, ref.treeObjects), ...unknown.map((id) => objectKeys(id, 0, 1))];
    const [content, ...tables] = await fetchContents(store, pieces, cost);
    for (const [index, id] of unknown.entries()) segments.set(id, new Segment(id, tables[index]));
    const manifest = decodeManifest(content);
    return new StoredSnapshot(
      store,
      ref,
      manifest,
      ref.segments.map((id) => segments.get(id) as Segment),
      manifest.vectors &&
        new (await import("./stored-vectors.js")).StoredVectors(store, manifest.vectors, embedders, earlier?.vectors),
    );
  }

  get isSemantic(): boolean {
    return this.vectors?.canEmbed ?? false;
  }

  async rank(
    files: readonly FileEntry[],
    query: RankQuery,
    cost: Cost,
    content: ContentSource = this,
  ): Promise<RankedLine[]> {
    const { Ranker } = await import("../rank/ranker.js");
    const { firstBlocks } = this.manifest;
    this.ranker ??= new Ranker(
      ({ id }) => [this.segments[firstBlocks[id] >> BLOCK_BITS], `${firstBlocks[id] & BLOCK_MASK}`],
      this.vectors,
    );
    return this.ranker.rank(files, query, cost, content);
  }

  /** About how much memory it takes, apart from what it has in the cache. */
  get heldBytes(): number {
    return this.segments.reduce((sum, { heldBytes }) => sum + heldBytes, heldBytesOf(this.tree));
  }

  /** The manifest holds every size. */
  async measure(): Promise<void> {}

  async preloadIndex(): Promise<void> {
    for (const { shards } of this.segments) await loadPieces(this.store, shards, noCost());
  }

  async read(files: readonly FileEntry[], span: Span | undefined, cost: Cost): Promise<Block[][]> {
    const numbers: number[] = [];
    const ends = files.map((file) => {
      const [first, end] = this.blocksCovering(file, span);
      for (let block = first; block < end; block++) numbers.push(block);
      return numbers.length;
    });
    const blocks = await this.loadBlocks(numbers, cost);
    return ends.map((end, index) => blocks.slice(index === 0 ? 0 : ends[index - 1], end));
  }

  async *scan(files: readonly FileEntry[], query: ScanQuery, cost: Cost): AsyncIterable<Candidate[]> {
    const list = listOf(files, this.manifest);
    const bits = await this.candidateBits(list, query, cost);
    let limit = query.stopsEarly ? FIRST_EARLY_BATCH_BLOCKS : BATCH_BLOCKS;
    for (let next = list.nextAmong(bits, 0); next < files.length; limit = Math.min(4 * limit, BATCH_BLOCKS)) {
      const batch: Batch = { numbers: [], indexes: [], ends: [] };
      next = this.fill(batch, limit, list, next, bits, query);
      yield toCandidates(batch, await this.loadBlocks(batch.numbers, cost), hasContext(query) ? bits : undefined);
    }
  }

  private async candidateBits(list: FileList, query: ScanQuery, cost: Cost): Promise<Int32Array> {
    cost.blocksConsidered += list.blockCount;
    const segments = this.segments.map((segment, place) => (list.segments.has(place) ? segment : undefined));
    const spread = query.scope === "file" ? (bits: Int32Array) => list.spread(bits) : undefined;
    const plan = list.blockCount < MIN_BLOCKS_TO_NARROW ? ALL : query.plan;
    const bits = await narrow(plan, { store: this.store, segments, spread }, cost);
    for (const index of query.decodesUtf16 ? list.utf16 : []) list.include(bits, index);
    return bits;
  }

  /** Takes whole files, from the candidate at `from` on, and gives the next candidate. */
  private fill(batch: Batch, limit: number, list: FileList, from: number, bits: Int32Array, query: ScanQuery): number {
    const { numbers, indexes, ends } = batch;
    const wantsContext = hasContext(query);
    let index = from;
    for (; index < list.firsts.length && numbers.length < limit; index = list.nextAmong(bits, index + 1)) {
      const first = list.firsts[index];
      const end = list.ends[index];
      const start = numbers.length;
      for (let block = nextSetBit(bits, first, end); block < end; block = nextSetBit(bits, block + 1, end)) {
        if (wantsContext) this.addWithContext(numbers, start, block, first, end, query);
        else numbers.push(block);
      }
      indexes.push(index);
      ends.push(numbers.length);
    }
    return index;
  }

  /** Adds `block` and the neighbours that hold its context, unless the file's numbers, from `start`, have them. */
  private addWithContext(
    numbers: number[],
    start: number,
    block: number,
    first: number,
    end: number,
    query: ScanQuery,
  ): void {
    const firstLine = this.startOf(block, "lines") - (query.before ?? 0);
    const endLine = this.endOf(block, "lines") + (query.after ?? 0);
    const next = numbers.length > start ? numbers[numbers.length - 1] + 1 : first;
    let from = Math.max(block, next);
    while (from > next && this.startOf(from, "lines") > firstLine) from--;
    for (; from < end && this.startOf(from, "lines") < endLine; from++) numbers.push(from);
  }

  private blocksCovering({ id }: FileEntry, span: Span | undefined): [number, number] {
    const first = this.manifest.firstBlocks[id];
    const end = first + this.manifest.blockCounts[id];
    if (!span || first === end) return [first, end];
    const start = span.start < 0 ? this.endOf(end - 1, span.unit) + span.start : span.start;
    const from = firstWhere(first, end, (block) => this.endOf(block, span.unit) > start);
    return [from, firstWhere(from, end, (block) => this.startOf(block, span.unit) >= span.end)];
  }

  private startOf(block: number, unit: Span["unit"]): number {
    const { offsets, lines } = this.segments[block >> BLOCK_BITS].table;
    return (unit === "bytes" ? offsets : lines)[block & BLOCK_MASK];
  }

  private endOf(block: number, unit: Span["unit"]): number {
    const { sizes, lineCounts } = this.segments[block >> BLOCK_BITS].table;
    return this.startOf(block, unit) + (unit === "bytes" ? sizes : lineCounts)[block & BLOCK_MASK];
  }

  private loadBlocks(numbers: readonly number[], cost: Cost): Block[] | Promise<Block[]> {
    cost.blocksRead += numbers.length;
    const cached: Block[] = [];
    for (const block of numbers) {
      const pack = this.packOf(block);
      const blocks = pack.value;
      if (!blocks) return this.fetchBlocks(numbers, cost);
      cached.push(blocks[(block & BLOCK_MASK) - pack.firstBlock]);
    }
    return cached;
  }

  private async fetchBlocks(numbers: readonly number[], cost: Cost): Promise<Block[]> {
    const packs = numbers.map((block) => this.packOf(block));
    const loaded = await loadPieces(this.store, packs, cost);
    return numbers.map((block, at) => loaded[at][(block & BLOCK_MASK) - packs[at].firstBlock]);
  }

  private packOf(block: number): Pack {
    return this.segments[block >> BLOCK_BITS].packOf(block & BLOCK_MASK);
  }

  private expectBlocks(first: number, count: number): void {
    const last = first + count - 1;
    expect(
      last < this.segments.length * SEGMENT_BLOCKS &&
        (last & BLOCK_MASK) < this.segments[last >> BLOCK_BITS].blockCount,
    );
    for (let place = first >> BLOCK_BITS; place < last >> BLOCK_BITS; place++) {
      expect(this.segments[place].blockCount === SEGMENT_BLOCKS);
    }
  }
}

/** With `bits`, the loaded blocks include context, and these tell which may match. */
function toCandidates(
  { numbers, indexes, ends }: Batch,
  loaded: readonly Block[],
  bits: Int32Array | undefined,
): Candidate[] {
  const candidates: Candidate[] = [];
  for (let place = 0, at = 0; place < indexes.length; place++) {
    const all = loaded.slice(at, ends[place]);
    const blocks = bits ? [] : all;
    for (; bits && at < ends[place]; at++) if (bits[numbers[at] >> 5] & (1 << numbers[at])) blocks.push(loaded[at]);
    candidates.push({ index: indexes[place], blocks, withContext: bits && all });
    at = ends[place];
  }
  return candidates;
}

import {
  type Block,
  type Candidate,
  type ContentSource,
  type Cost,
  noCost,
  type ScanQuery,
  type Snapshot,
  type Span,
} from "../backend/backend.js";
import type { RankedLine, RankQuery } from "../backend/ranking.js";
import type { Embedders } from "../rank/embed/embedders.js";
import type { Ranker } from "../rank/ranker.js";
import type { Store } from "../stores/store.js";
import type { FileEntry } from "../tree/entry.js";
import type { Tree } from "../tree/tree.js";
import { heldBytesOf } from "../tree/view.js";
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
const BATCH_BLOCKS = 4096;
const FIRST_EARLY_BATCH_BLOCKS = 128;

/** A candidate before its blocks are loaded. Its numbers run up to `end` in the batch's list. */
interface Wanted {
  readonly index: number;
  readonly end: number;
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
    const { firstBlocks, blockCounts } = this.manifest;
    const bits = await this.candidateBits(files, query, cost);
    const hasContext = Boolean(query.before || query.after);
    let limit = query.stopsEarly ? FIRST_EARLY_BATCH_BLOCKS : BATCH_BLOCKS;
    for (let index = 0; index < files.length; limit = Math.min(4 * limit, BATCH_BLOCKS)) {
      const numbers: number[] = [];
      const wanted: Wanted[] = [];
      for (; index < files.length && numbers.length < limit; index++) {
        const { id, utf16 } = files[index];
        const first = firstBlocks[id];
        const end = first + blockCounts[id];
        if (utf16 && query.decodesUtf16) setBits(bits, first, end);
        const before = numbers.length;
        for (let block = first; block < end; block++) {
          if (!isSet(bits, block)) continue;
          if (hasContext) this.addWithContext(numbers, before, block, first, end, query);
          else numbers.push(block);
        }
        if (numbers.length > before) wanted.push({ index, end: numbers.length });
      }
      if (wanted.length === 0) return;
      const loaded = await this.loadBlocks(numbers, cost);
      yield wanted.map(({ index, end }, place) => {
        const start = place === 0 ? 0 : wanted[place - 1].end;
        const blocks = loaded.slice(start, end);
        if (!hasContext) return { index, blocks, withContext: undefined };
        return { index, blocks: blocks.filter((_, at) => isSet(bits, numbers[start + at])), withContext: blocks };
      });
    }
  }

  private async candidateBits(
    files: readonly FileEntry[],
    { plan, scope }: ScanQuery,
    cost: Cost,
  ): Promise<Int32Array> {
    const { firstBlocks, blockCounts } = this.manifest;
    const segments = new Array<Segment | undefined>(this.segments.length).fill(undefined);
    let considered = 0;
    for (const { id } of files) {
      const count = blockCounts[id];
      considered += count;
      const last = (firstBlocks[id] + count - 1) >> BLOCK_BITS;
      for (let place = firstBlocks[id] >> BLOCK_BITS; count > 0 && place <= last; place++)
        segments[place] = this.segments[place];
    }
    cost.blocksConsidered += considered;
    const spread = (bits: Int32Array) => {
      for (const { id } of files) {
        const first = firstBlocks[id];
        const end = first + blockCounts[id];
        let block = first;
        while (block < end && !isSet(bits, block)) block++;
        if (block < end) setBits(bits, first, end);
      }
    };
    const narrowing = { store: this.store, segments, spread: scope === "file" ? spread : undefined };
    return narrow(considered < MIN_BLOCKS_TO_NARROW ? { kind: "all" } : plan, narrowing, cost);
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

  private async loadBlocks(numbers: readonly number[], cost: Cost): Promise<Block[]> {
    cost.blocksRead += numbers.length;
    const packs: Pack[] = [];
    const places = numbers.map((block) => {
      const pack = this.segments[block >> BLOCK_BITS].packOf(block & BLOCK_MASK);
      if (packs.length === 0 || pack !== packs[packs.length - 1]) packs.push(pack);
      return packs.length - 1;
    });
    const loaded = await loadPieces(this.store, packs, cost);
    return places.map((place, at) => loaded[place][(numbers[at] & BLOCK_MASK) - packs[place].firstBlock]);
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

function isSet(bits: Int32Array, block: number): boolean {
  return (bits[block >> 5] & (1 << block)) !== 0;
}

function setBits(bits: Int32Array, first: number, end: number): void {
  for (let block = first; block < end; block++) bits[block >> 5] |= 1 << block;
}

import { isAscii } from "node:buffer";
import type { Block, Cost } from "../backend/backend.js";
import { type Sized, Slot } from "../backend/cache.js";
import { Deadline } from "../deadline.js";
import { MAX_FILE_BYTES } from "../limits.js";
import type { Store } from "../stores/store.js";
import type { KeyRange } from "./grams.js";
import { fetchContents, objectKeys, partsFor } from "./objects.js";
import { BLOCK_BITS } from "./postings.js";
import { expect, joinSections, SectionReader } from "./sections.js";
import { Shard } from "./shard.js";
import { firstWhere } from "./sorted.js";

/*
 * A segment is up to 2^15 blocks with their own index. Object 0 is its table, then come its packs, then its shards.
 * A snapshot numbers a block as its segment's place times 2^15, plus its place in the segment.
 */

export const SEGMENT_BLOCKS = 1 << BLOCK_BITS;

export interface SegmentTable {
  /** By block: its size, its number of lines, and its file's bytes and lines before it. */
  readonly sizes: Uint32Array;
  readonly lineCounts: Uint16Array;
  readonly offsets: Uint32Array;
  readonly lines: Uint32Array;
  /** By pack: the block after its last. */
  readonly packEnds: Uint16Array;
  /** By shard: its first key. */
  readonly shardKeys: Uint32Array;
}

export function encodeTable({ sizes, lineCounts, offsets, lines, packEnds, shardKeys }: SegmentTable): Buffer {
  // Within a file, each position follows from the block before.
  const startsFile = Uint8Array.from(offsets, (offset) => Number(offset === 0));
  return joinSections([sizes, lineCounts, startsFile, Uint32Array.of(offsets[0], lines[0]), packEnds, shardKeys]);
}

function decodeTable(content: Buffer): SegmentTable {
  const sections = new SectionReader(content);
  const sizes = sections.column(Uint32Array);
  const lineCounts = sections.column(Uint16Array, sizes.length);
  const startsFile = sections.column(Uint8Array, sizes.length);
  const offsets = new Uint32Array(sizes.length);
  const lines = new Uint32Array(sizes.length);
  [offsets[0], lines[0]] = sections.column(Uint32Array, 2);
  for (let block = 1; block < sizes.length; block++) {
    if (startsFile[block]) continue;
    offsets[block] = offsets[block - 1] + sizes[block - 1];
    lines[block] = lines[block - 1] + lineCounts[block - 1];
  }
  const packEnds = sections.column(Uint16Array);
  expect(sizes.length <= SEGMENT_BLOCKS && packEnds.at(-1) === sizes.length);
  expect(packEnds.every((end, pack) => end > (packEnds[pack - 1] ?? 0)));
  return { sizes, lineCounts, offsets, lines, packEnds, shardKeys: sections.column(Uint32Array) };
}

/** Part of a group that is fetched and cached as one. */
export abstract class Piece<Value extends object> extends Slot<Value> {
  abstract keys(): string[];
  abstract decode(content: Buffer): Sized<Value>;
}

export function loadPieces<Value extends object>(store: Store, pieces: readonly Piece<Value>[], cost: Cost) {
  return Slot.load(pieces, async (places) => {
    const missing = places.map((place) => pieces[place]);
    const contents = await fetchContents(
      store,
      missing.map((piece) => piece.keys()),
      cost,
    );
    const decoded: Sized<Value>[] = [];
    const pace = new Deadline(Infinity);
    for (const [index, piece] of missing.entries()) {
      decoded.push(piece.decode(contents[index]));
      await pace.pause();
    }
    return decoded;
  });
}

/** A `Block` object and its sliced string. */
const BLOCK_OVERHEAD = 100;
/** What a segment holds for each block, and for each pack or shard, before any is fetched. */
const TABLE_ROW_BYTES = 16;
const PIECE_BYTES = 80;

export class Pack extends Piece<Block[]> {
  constructor(
    private readonly segment: Segment,
    readonly firstBlock: number,
    private readonly endBlock: number,
    private readonly firstObject: number,
    private readonly size: number,
  ) {
    super();
  }

  keys(): string[] {
    return objectKeys(this.segment.id, this.firstObject, partsFor(this.size));
  }

  decode(content: Buffer): Sized<Block[]> {
    expect(content.length === this.size);
    const { sizes, offsets, lines } = this.segment.table;
    const text = content.toString("latin1");
    const allAscii = isAscii(content);
    const blocks: Block[] = [];
    for (let block = this.firstBlock, start = 0; block < this.endBlock; start += sizes[block++]) {
      const end = start + sizes[block];
      const ascii = allAscii || isAscii(content.subarray(start, end));
      blocks.push({ text: text.slice(start, end), offset: offsets[block], line: lines[block], ascii });
    }
    return { value: blocks, bytes: this.size + BLOCK_OVERHEAD * blocks.length };
  }
}

export class ShardPiece extends Piece<Shard> {
  constructor(
    private readonly segment: Segment,
    private readonly object: number,
  ) {
    super();
  }

  keys(): string[] {
    return objectKeys(this.segment.id, this.object, 1);
  }

  decode(content: Buffer): Sized<Shard> {
    const shard = new Shard(content, this.segment.blockCount);
    return { value: shard, bytes: shard.bytes };
  }
}

/** Snapshots that share a segment share this object too, and so its cached packs and shards. */
export class Segment {
  readonly table: SegmentTable;
  private readonly packs: Pack[] = [];
  private readonly packOfBlock: Uint16Array;
  readonly shards: ShardPiece[];

  constructor(
    readonly id: string,
    tableContent: Buffer,
  ) {
    this.table = decodeTable(tableContent);
    const { sizes, packEnds, shardKeys } = this.table;
    this.packOfBlock = new Uint16Array(sizes.length);
    let object = 1;
    let first = 0;
    for (const end of packEnds) {
      let size = 0;
      for (let block = first; block < end; block++) size += sizes[block];
      expect(size <= MAX_FILE_BYTES);
      this.packOfBlock.fill(this.packs.length, first, end);
      this.packs.push(new Pack(this, first, end, object, size));
      object += partsFor(size);
      first = end;
    }
    this.shards = Array.from(shardKeys, (_, shard) => new ShardPiece(this, object + shard));
  }

  get blockCount(): number {
    return this.table.sizes.length;
  }

  get heldBytes(): number {
    return TABLE_ROW_BYTES * this.blockCount + PIECE_BYTES * (this.packs.length + this.shards.length);
  }

  packOf(block: number): Pack {
    return this.packs[this.packOfBlock[block]];
  }

  shardsOf({ first, end }: KeyRange): ShardPiece[] {
    const { shardKeys } = this.table;
    const from = firstWhere(1, shardKeys.length, (shard) => shardKeys[shard] > first) - 1;
    let to = from;
    while (to < shardKeys.length && shardKeys[to] < end) to++;
    return this.shards.slice(from, to);
  }

  evict(): void {
    for (const piece of [...this.packs, ...this.shards]) piece.evict();
  }
}

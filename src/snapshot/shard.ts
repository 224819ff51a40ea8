import { KEY_COUNT, type KeyRange } from "./grams.js";
import { expect, joinSections, SectionReader } from "./sections.js";
import { firstWhere } from "./sorted.js";

/*
 * A shard holds, for a run of keys, the blocks of one segment that have each. A list is the gaps between block numbers,
 * in one byte if under 128 and otherwise two, or a bitmap when the key is common. The length tells which.
 */

/** A cold search fetches a shard for each trigram, so shards are small. */
const SHARD_BYTES = 12 * 1024;
const DIRECTORY_BYTES_PER_KEY = 6;

function bitmapBytes(blockCount: number): number {
  return 4 * Math.ceil(blockCount / 32);
}

export interface EncodedShard {
  readonly firstKey: number;
  readonly content: Buffer;
}

/** `keys` holds the keys of each block in turn, and block `b`'s keys end at `blockEnds[b]`. */
export function* encodeShards(keys: Uint32Array, blockEnds: readonly number[]): Generator<EncodedShard> {
  const { distinct, listEnds, blocks } = invert(keys, blockEnds);
  const bitmapSize = bitmapBytes(blockEnds.length);
  const lists = new Uint8Array(SHARD_BYTES + bitmapSize);
  for (let next = 0; next < distinct.length; ) {
    const first = next;
    const lengths: number[] = [];
    let used = 0;
    for (; next < distinct.length && used + lengths.length * DIRECTORY_BYTES_PER_KEY < SHARD_BYTES; next++) {
      const start = next === 0 ? 0 : listEnds[next - 1];
      const end = writeList(blocks, start, listEnds[next], lists, used, bitmapSize);
      lengths.push(end - used);
      used = end;
    }
    const keyGaps = distinct.slice(first, next).map((key, i) => (i === 0 ? key : key - distinct[first + i - 1]));
    yield {
      firstKey: distinct[first],
      content: joinSections([keyGaps, Uint16Array.from(lengths), lists.subarray(0, used)]),
    };
  }
}

/** A counting sort from block-to-keys into key-to-blocks. */
function invert(keys: Uint32Array, blockEnds: readonly number[]) {
  const cursors = new Uint32Array(KEY_COUNT);
  const seen: number[] = [];
  for (let i = 0; i < keys.length; i++) if (cursors[keys[i]]++ === 0) seen.push(keys[i]);
  const distinct = Uint32Array.from(seen).sort();
  let total = 0;
  const listEnds = distinct.map((key) => {
    const count = cursors[key];
    cursors[key] = total;
    total += count;
    return total;
  });
  const blocks = new Uint16Array(keys.length);
  for (let block = 0, i = 0; block < blockEnds.length; block++) {
    for (const end = blockEnds[block]; i < end; i++) blocks[cursors[keys[i]]++] = block;
  }
  return { distinct, listEnds, blocks };
}

function writeList(
  blocks: Uint16Array,
  start: number,
  end: number,
  out: Uint8Array,
  at: number,
  bitmapSize: number,
): number {
  // Gaps take at most two bytes each, so a list of gaps is always shorter than a bitmap.
  if (2 * (end - start) >= bitmapSize) {
    out.fill(0, at, at + bitmapSize);
    for (let i = start; i < end; i++) out[at + (blocks[i] >> 3)] |= 1 << (blocks[i] & 7);
    return at + bitmapSize;
  }
  for (let i = start, previous = 0; i < end; previous = blocks[i++]) {
    const gap = blocks[i] - previous;
    if (gap >= 0x80) out[at++] = 0x80 | (gap >> 8);
    out[at++] = gap;
  }
  return at;
}

export class Shard {
  private readonly keys: Uint32Array;
  private readonly listStarts: Uint32Array;
  private readonly lists: Uint8Array;
  private readonly words: DataView;
  private readonly bitmapSize: number;

  constructor(content: Buffer, blockCount: number) {
    const sections = new SectionReader(content);
    this.keys = sections.column(Uint32Array);
    const lengths = sections.column(Uint16Array, this.keys.length);
    this.lists = sections.column(Uint8Array);
    this.words = new DataView(this.lists.buffer);
    this.bitmapSize = bitmapBytes(blockCount);
    this.listStarts = new Uint32Array(lengths.length + 1);
    for (let i = 0; i < lengths.length; i++) {
      if (i > 0) this.keys[i] += this.keys[i - 1];
      this.listStarts[i + 1] = this.listStarts[i] + lengths[i];
    }
    expect(this.listStarts[lengths.length] === this.lists.length);
  }

  get bytes(): number {
    return this.keys.byteLength + this.listStarts.byteLength + this.lists.length;
  }

  /** Sets the bit of each block that has a key in `range`. The segment's bits start at word `base`. */
  mark(range: KeyRange, bits: Int32Array, base: number): void {
    const { keys, listStarts, lists, words } = this;
    for (
      let i = firstWhere(0, keys.length, (i) => keys[i] >= range.first);
      i < keys.length && keys[i] < range.end;
      i++
    ) {
      const end = listStarts[i + 1];
      let at = listStarts[i];
      if (end - at === this.bitmapSize) {
        for (let word = base; at < end; at += 4) bits[word++] |= words.getInt32(at, true);
        continue;
      }
      for (let block = 0; at < end; ) {
        const byte = lists[at++];
        block += byte < 0x80 ? byte : ((byte & 0x7f) << 8) | lists[at++];
        bits[base + (block >> 5)] |= 1 << block;
      }
    }
  }
}

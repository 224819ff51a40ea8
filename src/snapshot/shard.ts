import type { KeyRange } from "./grams.js";
import { BLOCK_BITS, BLOCK_MASK, type Postings } from "./postings.js";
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

/** Cuts a segment's postings into shards. */
export function* encodeShards(postings: Postings, blockCount: number): Generator<EncodedShard> {
  const bitmapSize = bitmapBytes(blockCount);
  const lists = new Uint8Array(SHARD_BYTES + bitmapSize);
  let keys: number[] = [];
  let lengths: number[] = [];
  let used = 0;
  const close = (): EncodedShard => {
    const keyGaps = new Uint32Array(keys.map((key, i) => key - (i === 0 ? 0 : keys[i - 1])));
    const shard = {
      firstKey: keys[0],
      content: joinSections([keyGaps, new Uint16Array(lengths), lists.subarray(0, used)]),
    };
    [keys, lengths, used] = [[], [], 0];
    return shard;
  };
  for (const { firstKey, sorted } of postings.sortedRuns()) {
    for (let start = 0, end = 0; start < sorted.length; start = end) {
      end = endOfKey(sorted, start);
      const length = writeList(sorted, start, end, lists, used, bitmapSize) - used;
      keys.push(firstKey + (sorted[start] >>> BLOCK_BITS));
      lengths.push(length);
      used += length;
      if (used + keys.length * DIRECTORY_BYTES_PER_KEY >= SHARD_BYTES) yield close();
    }
  }
  if (keys.length > 0) yield close();
}

function endOfKey(sorted: Int32Array, start: number): number {
  const last = sorted[start] | BLOCK_MASK;
  let end = start + 1;
  while (end < sorted.length && sorted[end] <= last) end++;
  return end;
}

function writeList(
  sorted: Int32Array,
  start: number,
  end: number,
  out: Uint8Array,
  at: number,
  bitmapSize: number,
): number {
  // Gaps take at most two bytes each, so a list of gaps is always shorter than a bitmap.
  if (2 * (end - start) >= bitmapSize) {
    out.fill(0, at, at + bitmapSize);
    for (let i = start; i < end; i++) out[at + ((sorted[i] & BLOCK_MASK) >> 3)] |= 1 << (sorted[i] & 7);
    return at + bitmapSize;
  }
  for (let i = start, previous = sorted[start] & ~BLOCK_MASK; i < end; previous = sorted[i++]) {
    const gap = sorted[i] - previous;
    if (gap >= 0x80) out[at++] = 0x80 | (gap >> 8);
    if (gap > 0 || i === start) out[at++] = gap;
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

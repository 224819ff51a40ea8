import type { KeyRange } from "./grams.js";
import { type Postings, WORD_BITS, WORD_MASK } from "./postings.js";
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
  const out = new DataView(lists.buffer);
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
  for (const { firstKey, pairs } of postings.sortedRuns()) {
    for (let start = 0, end = 0; start < pairs.length; start = end) {
      end = endOfKey(pairs, start);
      const length = writeList(pairs, start, end, out, used, bitmapSize) - used;
      keys.push(firstKey + (pairs[start] >>> WORD_BITS));
      lengths.push(length);
      used += length;
      if (used + keys.length * DIRECTORY_BYTES_PER_KEY >= SHARD_BYTES) yield close();
    }
  }
  if (keys.length > 0) yield close();
}

function endOfKey(pairs: Int32Array, start: number): number {
  const last = pairs[start] | WORD_MASK;
  let end = start + 2;
  while (end < pairs.length && pairs[end] <= last) end += 2;
  return end;
}

function writeList(
  pairs: Int32Array,
  start: number,
  end: number,
  out: DataView,
  at: number,
  bitmapSize: number,
): number {
  let blocks = 0;
  for (let i = start; i < end; i += 2) blocks += countBits(pairs[i + 1]);
  // Gaps take at most two bytes each, so a list of them is always shorter than a bitmap.
  if (2 * blocks < bitmapSize) return writeGaps(pairs, start, end, out, at);
  for (let offset = at; offset < at + bitmapSize; offset += 4) out.setInt32(offset, 0);
  for (let i = start; i < end; i += 2) {
    const offset = at + 4 * (pairs[i] & WORD_MASK);
    out.setInt32(offset, out.getInt32(offset, true) | pairs[i + 1], true);
  }
  return at + bitmapSize;
}

function writeGaps(pairs: Int32Array, start: number, end: number, out: DataView, first: number): number {
  let at = first;
  for (let i = start, previous = 0; i < end; i += 2) {
    let bits = pairs[i + 1];
    for (; i + 2 < end && pairs[i + 2] === pairs[i]; i += 2) bits |= pairs[i + 3];
    for (; bits !== 0; bits &= bits - 1) {
      const block = 32 * (pairs[i] & WORD_MASK) + 31 - Math.clz32(bits & -bits);
      if (block - previous >= 0x80) out.setUint8(at++, 0x80 | ((block - previous) >> 8));
      out.setUint8(at++, block - previous);
      previous = block;
    }
  }
  return at;
}

function countBits(word: number): number {
  const twos = word - ((word >>> 1) & 0x55555555);
  const fours = (twos & 0x33333333) + ((twos >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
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

import type { Bytes } from "../../../bytes.js";
import { type ByteRun, type ByteSet, occursAt } from "../byte-run.js";
import type { Meter } from "../engine/meter.js";
import { windowBytes, windowOf } from "./byte-window.js";
import type { Scanner } from "./scanners.js";

const bytes: Uint8Array = windowBytes;
const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** A place in a run. */
interface Spot {
  readonly run: ByteRun;
  readonly offset: number;
}

/** How many bytes of each run a `ShiftOrScanner` can follow. A match needs three more bits to outlast its step. */
export function shiftOrWidth(runCount: number): number {
  return Math.min(8, Math.floor(32 / runCount) - 3);
}

/** Follows a piece of each run as bits of one word, four bytes a step. A bit is clear while its prefix matches. */
export class ShiftOrScanner implements Scanner {
  private readonly table = new Int32Array(256);
  private readonly spots: Spot[] = [];
  private readonly matchBits: number = 0;
  private readonly firstBits: number = 0;

  /** `offsets` says where each run's piece starts. */
  constructor(
    runs: readonly ByteRun[],
    offsets: readonly number[],
    private readonly meter: Meter,
  ) {
    const pieces = runs.map((run, index) => {
      const offset = offsets[index] as number;
      return { run, offset, sets: run.sets.slice(offset, offset + shiftOrWidth(runs.length)) };
    });
    let bit = 0;
    for (const { run, offset, sets } of pieces) {
      this.firstBits |= 1 << bit;
      for (const { members } of sets) {
        for (const byte of members) (this.table[byte] as number) |= 1 << bit;
        bit++;
      }
      this.matchBits |= 15 << (bit - 1);
      for (let late = 0; late < 4; late++) this.spots[bit - 1 + late] = { run, offset: offset + sets.length + late };
      bit += 3;
    }
    const tested = ~(this.matchBits & (this.matchBits << 1)) | this.firstBits;
    for (let byte = 0; byte < 256; byte++) this.table[byte] = ~(this.table[byte] as number) & tested;
  }

  next(text: Bytes, from: number): number {
    const { table, matchBits, firstBits } = this;
    const window = windowOf(this.meter);
    // Bits that a shift carries from one piece into the next must not count against it.
    const carried = ~(firstBits | (firstBits << 1) | (firstBits << 2) | (firstBits << 3));
    let state = -1;
    for (let at = from; at < text.length; ) {
      window.cover(text, at, 4);
      const { start, length } = window;
      const limit = start + length === text.length ? length : length - 3;
      let index = at - start;
      while (index < limit) {
        const word = words.getInt32(index, true);
        index += 4;
        state =
          ((state << 4) & carried) |
          ((table[word & 255] as number) << 3) |
          ((table[(word >> 8) & 255] as number) << 2) |
          ((table[(word >> 16) & 255] as number) << 1) |
          (table[word >>> 24] as number);
        if ((state & matchBits) === matchBits) continue;
        const found = this.confirm(text, from, start + index, ~state & matchBits);
        if (found >= 0) return found;
      }
      this.meter.spend(start + index - at);
      at = start + index;
    }
    return -1;
  }

  /** The first whole run among the pieces that ended in the last step. */
  private confirm(text: Bytes, from: number, end: number, matches: number): number {
    let first = -1;
    for (let bits = matches; bits !== 0; bits &= bits - 1) {
      const { run, offset } = this.spots[lowestBit(bits)] as Spot;
      const at = end - offset;
      this.meter.spend(run.sets.length);
      if (at >= from && (first < 0 || at < first) && occursAt(run, text, at)) first = at;
    }
    return first;
  }
}

function lowestBit(bits: number): number {
  return 31 - Math.clz32(bits & -bits);
}

export const GRAM_BYTES = 3;
export const MAX_GRAMS = 32;

/**
 * Reads three bytes at every `stride`-th position. If each run has that many grams in a row, one of them is read
 * wherever it occurs. A gram is a bit in three tables, so neither case nor a few more runs cost anything.
 */
export class GramScanner implements Scanner {
  private readonly tables = new Int32Array(GRAM_BYTES * 256);
  private readonly grams: Spot[] = [];

  /** `offsets` says where each run's first gram starts. A gram may hang over the end of its run. */
  constructor(
    runs: readonly ByteRun[],
    offsets: readonly number[],
    private readonly stride: number,
    private readonly meter: Meter,
  ) {
    const { tables } = this;
    const wildcards = [0, 0, 0];
    runs.forEach((run, index) => {
      for (let step = stride - 1; step >= 0; step--) {
        const offset = (offsets[index] as number) + step;
        const bit = 1 << (this.grams.push({ run, offset }) - 1);
        for (let place = 0; place < GRAM_BYTES; place++) {
          const set = run.sets[offset + place];
          if (set) for (const byte of set.members) (tables[place * 256 + byte] as number) |= bit;
          else (wildcards[place] as number) |= bit;
        }
      }
    });
    wildcards.forEach((bits, place) => {
      for (let byte = 0; bits !== 0 && byte < 256; byte++) (tables[place * 256 + byte] as number) |= bits;
    });
  }

  next(text: Bytes, from: number): number {
    const { stride, tables } = this;
    const window = windowOf(this.meter);
    for (let at = from + stride - 1; at < text.length; ) {
      window.cover(text, at, GRAM_BYTES);
      const { start, length } = window;
      const limit = start + length === text.length ? length : length - GRAM_BYTES + 1;
      let index = nextGram(tables, at - start, limit, stride);
      for (; index < limit; index = nextGram(tables, index + stride, limit, stride)) {
        for (let bits = gramsAt(tables, index); bits !== 0; bits &= bits - 1) {
          const { run, offset } = this.grams[lowestBit(bits)] as Spot;
          const found = start + index - offset;
          if (found >= from && occursAt(run, text, found)) return found;
          this.meter.spend(run.sets.length);
        }
      }
      this.meter.spend(start + index - at);
      at = start + index;
    }
    return -1;
  }
}

function gramsAt(tables: Int32Array, at: number): number {
  return (
    (tables[bytes[at] as number] as number) &
    (tables[256 + (bytes[at + 1] as number)] as number) &
    (tables[512 + (bytes[at + 2] as number)] as number)
  );
}

function nextGram(tables: Int32Array, from: number, limit: number, stride: number): number {
  let at = from;
  while (at < limit && gramsAt(tables, at) === 0) at += stride;
  return at;
}

/** Reads each place where the run could be from its end, and jumps past any byte that is in none of its sets. */
export class SkipScanner implements Scanner {
  constructor(
    private readonly run: ByteRun,
    private readonly union: ByteSet,
    private readonly meter: Meter,
  ) {}

  next(text: Bytes, from: number): number {
    const { run } = this;
    const window = windowOf(this.meter);
    const { flags } = this.union;
    const size = run.sets.length;
    for (let at = from; at + size <= text.length; ) {
      window.cover(text, at, size);
      const { start, length } = window;
      let last = nextStretch(flags, at - start + size - 1, length, size);
      while (last < length) {
        if (occursAt(run, text, start + last - size + 1)) return start + last - size + 1;
        this.meter.spend(size);
        last++;
        if (flags[bytes[last] as number] === 0) last = nextStretch(flags, last, length, size);
      }
      this.meter.spend(start + last - at);
      at = start + Math.min(last, length) - size + 1;
    }
    return -1;
  }
}

/** The last index of the first `size` flagged bytes in a row that end at or after `from`; or at least `limit`. */
function nextStretch(flags: Uint8Array, from: number, limit: number, size: number): number {
  let unread = from - size + 1;
  for (let last = from; ; ) {
    for (; last < limit && flags[bytes[last] as number] === 0; last += size) unread = last + 1;
    if (last >= limit) return last;
    let at = last - 1;
    while (at >= unread && flags[bytes[at] as number] !== 0) at--;
    if (at < unread) return last;
    unread = last + 1;
    last = at + size;
  }
}

import type { Bytes } from "../../../bytes.js";
import type { Meter } from "../engine/meter.js";
import { type ByteRun, type ByteSet, occursAt } from "./byte-run.js";
import { ByteWindow, windowBytes } from "./byte-window.js";

/** Looks for byte runs, faster than an automaton reads. */
export interface Scanner {
  /** The start of an occurrence at or after `from`, such that no other one lies wholly before it; or -1. */
  next(text: Bytes, from: number): number;
}

/** Up to this length, V8 finds a needle by running memchr on its first byte. */
const MAX_NEEDLE_BYTES = 6;

/** Jumps from one instance of a rare byte of the run to the next. */
export class RareByteScanner implements Scanner {
  private readonly needle: Bytes;
  private readonly needleIsAll: boolean;

  constructor(
    private readonly run: ByteRun,
    private readonly offset: number,
    byte: number,
    private readonly meter: Meter,
  ) {
    const bytes = [byte];
    for (const { members } of run.sets.slice(offset + 1, offset + MAX_NEEDLE_BYTES)) {
      if (members.length !== 1) break;
      bytes.push(members[0] as number);
    }
    this.needle = String.fromCharCode(...bytes);
    this.needleIsAll = bytes.length === run.sets.length && !run.opensLine && !run.closesLine;
  }

  next(text: Bytes, from: number): number {
    const { needle, offset, run } = this;
    for (let at = text.indexOf(needle, from + offset); at >= 0; at = text.indexOf(needle, at + 1)) {
      if (this.needleIsAll || occursAt(run, text, at - offset)) return at - offset;
      this.meter.spend(run.sets.length);
    }
    return -1;
  }
}

/** Takes the first find of several scanners, and keeps the others' finds for the next call on the same text. */
export class FirstOfScanner implements Scanner {
  private readonly finds: number[];
  private text: Bytes = "";
  private from = Infinity;

  constructor(private readonly scanners: readonly Scanner[]) {
    this.finds = scanners.map(() => -1);
  }

  next(text: Bytes, from: number): number {
    const stale = from < this.from || text !== this.text;
    this.from = Infinity;
    let first = -1;
    for (let index = 0; index < this.finds.length; index++) {
      let at = this.finds[index] as number;
      if (stale || (at >= 0 && at < from)) at = this.finds[index] = (this.scanners[index] as Scanner).next(text, from);
      if (at >= 0 && (first < 0 || at < first)) first = at;
    }
    this.text = text;
    this.from = from;
    return first;
  }
}

/** Tries a run that opens or closes a line only at the ends of lines. */
export class LineEdgeScanner implements Scanner {
  constructor(
    private readonly run: ByteRun,
    private readonly meter: Meter,
  ) {}

  next(text: Bytes, from: number): number {
    const { run } = this;
    const { length } = run.sets;
    for (let start = from; start < text.length; ) {
      const newline = text.indexOf("\n", start);
      const end = newline < 0 ? text.length : newline;
      const at = run.opensLine ? start : end - length;
      if (end - start >= length && occursAt(run, text, at)) return at;
      this.meter.spend(8);
      start = end + 1;
    }
    return -1;
  }
}

export const GRAM_BYTES = 3;
export const MAX_GRAMS = 32;

/**
 * Reads three bytes at every `stride`-th position. If each run has that many grams in a row, one of them is read
 * wherever it occurs. A gram is a bit in three tables, so neither case nor a few more runs cost anything.
 */
export class GramScanner implements Scanner {
  private readonly tables = new Int32Array(GRAM_BYTES * 256);
  private readonly grams: { run: ByteRun; offset: number }[] = [];
  private readonly window = new ByteWindow();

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
    const { window, stride, tables } = this;
    for (let at = from + stride - 1; at < text.length; ) {
      window.cover(text, at, GRAM_BYTES);
      const { start, length } = window;
      const limit = start + length === text.length ? length : length - GRAM_BYTES + 1;
      let index = nextGram(tables, at - start, limit, stride);
      for (; index < limit; index = nextGram(tables, index + stride, limit, stride)) {
        for (let bits = gramsAt(tables, index); bits !== 0; bits &= bits - 1) {
          const { run, offset } = this.grams[31 - Math.clz32(bits & -bits)] as { run: ByteRun; offset: number };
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

const bytes: Uint8Array = windowBytes;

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
  private readonly window = new ByteWindow();

  constructor(
    private readonly run: ByteRun,
    private readonly union: ByteSet,
    private readonly meter: Meter,
  ) {}

  next(text: Bytes, from: number): number {
    const { window, run } = this;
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

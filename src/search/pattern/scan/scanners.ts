import type { Bytes } from "../../../bytes.js";
import { type ByteRun, occursAt } from "../byte-run.js";
import type { Meter } from "../engine/meter.js";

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

/** A scanner for one run, and that run's length. */
export interface Link {
  readonly scanner: Scanner;
  readonly length: number;
}

/** Finds runs in order on one line. Each skips the lines that lack it, so the rarest sets the pace. */
export class ChainScanner implements Scanner {
  constructor(
    private readonly links: readonly Link[],
    private readonly meter: Meter,
  ) {}

  next(text: Bytes, from: number): number {
    const { links } = this;
    let first = -1;
    let lineEnd = 0;
    for (let at = from, index = 0; index < links.length; ) {
      const { scanner, length } = links[index] as Link;
      const found = scanner.next(text, at);
      if (found < 0) return -1;
      this.meter.spend(8 + ((found - at) >> 2));
      if (index === 0) {
        first = found;
        lineEnd = text.indexOf("\n", found);
      }
      const isOnLine = lineEnd < 0 || found < lineEnd;
      at = isOnLine ? found + length : text.lastIndexOf("\n", found) + 1;
      index = isOnLine ? index + 1 : 0;
    }
    return first;
  }
}

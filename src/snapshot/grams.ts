import { isAscii, isUtf8 } from "node:buffer";
import { ASCII_LOOKALIKES, foldBytes, type Plan, SHAPE_OF_BYTE, Shape } from "../backend/plan.js";
import { type Bytes, fromBuffer, toBuffer } from "../bytes.js";

/*
 * The keys of the index, and how a block and a plan each come to them. A key below 2^24 is three folded bytes. A key
 * from there on is the shapes of five bytes, three bits each.
 */

export const SHAPE_KEYS = 1 << 24;
const SHAPE_RUN = 5;
const SHAPE_MASK = (1 << (3 * SHAPE_RUN)) - 1;
export const KEY_COUNT = SHAPE_KEYS + SHAPE_MASK + 1;

const NEWLINE = 0x0a;
/** Stands for every byte outside plain ASCII text in a block that is not UTF-8, where real trigrams would be endless. */
const NOISE = 0xff;

const FOLD = Uint8Array.from({ length: 256 }, (_, byte) => foldBytes(String.fromCharCode(byte)).charCodeAt(0));
const COARSE_FOLD = FOLD.map((byte) => (/[\t\n\r -~]/.test(String.fromCharCode(byte)) ? byte : NOISE));
const LOOKALIKES = [...ASCII_LOOKALIKES.keys()].map(toBuffer);
const BYTE_ORDER_MARK = Buffer.from("\ufeff");

/** Keys are taken from this many bytes at a time, so that a very long line needs no more memory than a short one. */
const SLICE_BYTES = 8192;
const MAX_TABLE_BITS = 20;
const PADDING = Buffer.alloc(SHAPE_RUN, NEWLINE);

/** Finds the keys of blocks. A key may come more than once: a table small enough for the CPU's cache drops most repeats. */
export class KeyCollector {
  private readonly keys = new Uint32Array(2 * SLICE_BYTES + 1);
  private readonly recentTrigrams = new Int32Array(1 << MAX_TABLE_BITS);
  /** For each run of shapes, the last pass that had it. */
  private readonly shapePasses = new Int32Array(SHAPE_MASK + 1);
  private pass = 0;
  /** Between blocks, the windows hold newlines. */
  private trigram = 0x0a0a0a;
  private shapes = Shape.edge * 0o11111;

  /** `take` must not keep the array. */
  collect(block: Buffer, take: (keys: Uint32Array) => void): void {
    this.collectFolded(block, take);
    // ripgrep drops a byte order mark, so a line starts after one too.
    if (BYTE_ORDER_MARK.every((byte, at) => block[at] === byte)) this.collectFolded(block.subarray(3), take);
  }

  private collectFolded(lines: Buffer, take: (keys: Uint32Array) => void): void {
    this.collectLines(lines, take);
    if (isAscii(lines) || !LOOKALIKES.some((lookalike) => lines.includes(lookalike))) return;
    this.collectLines(toBuffer(foldBytes(fromBuffer(lines))), take);
  }

  /** The lines get newlines before and after, which makes every short leaf the prefix of some key. */
  private collectLines(lines: Buffer, take: (keys: Uint32Array) => void): void {
    const symbols = isUtf8(lines) ? FOLD : COARSE_FOLD;
    const tableBits = Math.min(33 - Math.clz32(lines.length), MAX_TABLE_BITS);
    this.recentTrigrams.fill(-1, 0, 1 << tableBits);
    this.pass++;
    for (let start = 0; start < lines.length; start += SLICE_BYTES) {
      take(this.keys.subarray(0, this.slide(lines.subarray(start, start + SLICE_BYTES), symbols, tableBits)));
    }
    take(this.keys.subarray(0, this.slide(PADDING, symbols, tableBits)));
  }

  /** Moves both windows over `bytes`, and gives the number of keys found. */
  private slide(bytes: Buffer, symbols: Uint8Array, tableBits: number): number {
    const { keys, recentTrigrams, shapePasses, pass } = this;
    let { trigram, shapes } = this;
    let count = 0;
    for (let i = 0; i < bytes.length; i++) {
      const byte = bytes[i];
      trigram = ((trigram << 8) | symbols[byte]) & (SHAPE_KEYS - 1);
      shapes = ((shapes << 3) | SHAPE_OF_BYTE[byte]) & SHAPE_MASK;
      // Whether a key is new cannot be predicted, so it is always written and only then counted.
      const slot = Math.imul(trigram, 0x9e3779b1) >>> (32 - tableBits);
      keys[count] = trigram;
      count += isNonZero(recentTrigrams[slot] ^ trigram);
      recentTrigrams[slot] = trigram;
      keys[count] = SHAPE_KEYS + shapes;
      count += isNonZero(shapePasses[shapes] ^ pass);
      shapePasses[shapes] = pass;
    }
    this.trigram = trigram;
    this.shapes = shapes;
    return count;
  }
}

function isNonZero(value: number): number {
  return (value | -value) >>> 31;
}

/** Keys from `first` up to `end`. */
export interface KeyRange {
  readonly first: number;
  readonly end: number;
}

/** A block meets a leaf only if, for every clause, it has a key in one of the clause's ranges. */
export type Clause = readonly KeyRange[];

export type Leaf = Plan & { kind: "text" | "shape" };

/** Each further clause narrows less, and costs a cold search one more shard. */
const MAX_CLAUSES = 24;
const MAX_SHAPE_RANGES = 256;

export function clausesOf(leaf: Leaf): Clause[] {
  const clauses = leaf.kind === "text" ? textClauses(leaf.text) : shapeClauses(leaf.masks);
  if (clauses.length <= MAX_CLAUSES) return clauses;
  return Array.from({ length: MAX_CLAUSES }, (_, i) => clauses[Math.floor((i * clauses.length) / MAX_CLAUSES)]);
}

function textClauses(text: Bytes): Clause[] {
  const width = Math.min(3, text.length);
  const clauses = new Map<number, Clause>();
  for (let at = 0; width > 1 && at + width <= text.length; at++) {
    // Such a trigram could lie across two blocks.
    if (width === 3 && text.charCodeAt(at + 1) === NEWLINE) continue;
    const [exact, coarse] = [FOLD, COARSE_FOLD].map((symbols) => {
      let prefix = 0;
      for (let i = 0; i < width; i++) prefix = (prefix << 8) | symbols[text.charCodeAt(at + i)];
      return rangeOf(prefix, 8 * (3 - width), 0);
    });
    clauses.set(exact.first, exact.first === coarse.first ? [exact] : [exact, coarse]);
  }
  return [...clauses.values()];
}

function shapeClauses(masks: readonly number[]): Clause[] {
  const width = Math.min(SHAPE_RUN, masks.length);
  const clauses = new Map<string, Clause>();
  for (let at = 0; width > 0 && at + width <= masks.length; at++) {
    const window = masks.slice(at, at + width);
    const choices = window.map((mask) => Object.values(Shape).filter((shape) => mask & (1 << shape)));
    if (clauses.has(String(window)) || choices.reduce((count, { length }) => count * length, 1) > MAX_SHAPE_RANGES)
      continue;
    const prefixes = choices.reduce(
      (all: number[], shapes) => all.flatMap((prefix) => shapes.map((shape) => (prefix << 3) | shape)),
      [0],
    );
    clauses.set(
      String(window),
      prefixes.map((prefix) => rangeOf(prefix, 3 * (SHAPE_RUN - width), SHAPE_KEYS)),
    );
  }
  return [...clauses.values()];
}

function rangeOf(prefix: number, freeBits: number, base: number): KeyRange {
  return { first: base + (prefix << freeBits), end: base + ((prefix + 1) << freeBits) };
}

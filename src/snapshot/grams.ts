import { foldBytes, MIN_STRETCH, type Plan, Shape } from "../backend/plan.js";
import type { Bytes } from "../bytes.js";

/*
 * The keys of the index, and how a plan comes to them. A key below 2^24 is three folded bytes. Next
 * come the shapes of five bytes, three bits each, and last the lengths of a block's longest line and longest word.
 */

export const SHAPE_KEYS = 1 << 24;
export const SHAPE_RUN = 5;
export const SHAPE_MASK = (1 << (3 * SHAPE_RUN)) - 1;
const STRETCH_STEPS = 32;
const STRETCH_KEYS = { line: SHAPE_KEYS + SHAPE_MASK + 1, word: SHAPE_KEYS + SHAPE_MASK + 1 + STRETCH_STEPS };
export const KEY_COUNT = STRETCH_KEYS.word + STRETCH_STEPS;

/** Lengths go up in quarters of the shortest that is indexed. */
export function stretchKey(of: "line" | "word", length: number): number {
  return STRETCH_KEYS[of] + Math.min(Math.floor((4 * length) / MIN_STRETCH[of]), STRETCH_STEPS - 1);
}

export const NEWLINE = 0x0a;
/** Stands for every byte outside plain ASCII text in a block that is not UTF-8, where real trigrams would be endless. */
const NOISE = 0xff;

export const FOLD = Uint8Array.from({ length: 256 }, (_, byte) => foldBytes(String.fromCharCode(byte)).charCodeAt(0));
export const COARSE_FOLD = FOLD.map((byte) => (/[\t\n\r -~]/.test(String.fromCharCode(byte)) ? byte : NOISE));

/** Keys from `first` up to `end`. */
export interface KeyRange {
  readonly first: number;
  readonly end: number;
}

/** A block meets a leaf only if, for every clause, it has a key in one of the clause's ranges. */
export type Clause = readonly KeyRange[];

export type Leaf = Plan & { kind: "text" | "shape" | "stretch" };

/** Each further clause narrows less, and costs a cold search one more shard. */
const MAX_CLAUSES = 24;
const MAX_SHAPE_RANGES = 256;

export function clausesOf(leaf: Leaf): Clause[] {
  if (leaf.kind === "stretch") {
    if (leaf.length < MIN_STRETCH[leaf.of]) return [];
    return [[{ first: stretchKey(leaf.of, leaf.length), end: stretchKey(leaf.of, Infinity) + 1 }]];
  }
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

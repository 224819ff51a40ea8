import { isAscii, isUtf8 } from "node:buffer";
import { ASCII_LOOKALIKES, foldBytes, MIN_STRETCH, SHAPE_OF_BYTE, Shape } from "../backend/plan.js";
import { fromBuffer, toBuffer } from "../bytes.js";
import { COARSE_FOLD, FOLD, NEWLINE, SHAPE_KEYS, SHAPE_MASK, SHAPE_RUN, stretchKey } from "./grams.js";

/*
 * The inner loop of indexing. Up to 32 blocks are read together, each key gathering a bit for every block that has it,
 * which leaves a fifth as many items to sort. The tables are module constants because V8 reads those twice as fast.
 */

export type TakeKey = (key: number, bits: number) => void;

const SLICE_BYTES = 8192;
const TABLE_BITS = 15;
/** An import is not a constant to V8. */
const FIRST_SHAPE_KEY = SHAPE_KEYS;
const LOOKALIKES = [...ASCII_LOOKALIKES.keys()].map(toBuffer);
const BYTE_ORDER_MARK = Buffer.from("\ufeff");
const PADDING = Buffer.alloc(SHAPE_RUN, NEWLINE);

const STRETCH_KINDS = ["line", "word"] as const;
/** What each byte adds to a stretch, or -1 if it ends one. The later bytes of a character add nothing to a word. */
const STRETCH_WEIGHTS = {
  line: Int8Array.from({ length: 256 }, (_, byte) => (byte === NEWLINE ? -1 : 1)),
  word: Int8Array.from({ length: 256 }, (_, byte) => {
    if (byte >= 0x80) return Number(byte >= 0xc0);
    return /\w/.test(String.fromCharCode(byte)) ? 1 : -1;
  }),
};

const input = new Uint8Array(SLICE_BYTES);
/** A byte's folded form, and above it its shape. The second half is for blocks that are not UTF-8. */
const symbols = Int32Array.from([...FOLD, ...COARSE_FOLD], (folded, at) => folded | (SHAPE_OF_BYTE[at & 0xff] << 8));
const NO_KEY = -1;
/** Pairs of key and bits: trigrams by hash, then every run of shapes. A key that needs a taken slot sends its holder on. */
const table = new Int32Array(2 * ((1 << TABLE_BITS) + SHAPE_MASK + 1)).fill(NO_KEY);
const usedSlots = new Int32Array(table.length / 2);
const [TRIGRAM, SHAPES, USED] = [0, 1, 2];
/** The last three folded bytes and the last five shapes, which between blocks are newlines; the count of used slots. */
const state = Int32Array.of(NEWLINE * 0x010101, Shape.edge * 0o11111, 0);

/** Gives each key of the blocks, perhaps more than once. The first block has bit `firstBit`, and the last at most 31. */
export function collectKeys(blocks: readonly Buffer[], firstBit: number, take: TakeKey): void {
  for (const [index, block] of blocks.entries()) {
    const bit = 1 << (firstBit + index);
    addFolded(block, bit, take);
    addStretches(block, bit, take);
    // ripgrep drops a byte order mark, so a line starts after one too.
    if (BYTE_ORDER_MARK.every((byte, at) => block[at] === byte)) addFolded(block.subarray(3), bit, take);
  }
  for (let i = 0; i < state[USED]; i++) {
    const slot = usedSlots[i];
    take(table[slot], table[slot + 1]);
    table[slot] = NO_KEY;
  }
  state[USED] = 0;
}

function addStretches(block: Buffer, bit: number, take: TakeKey): void {
  for (const of of STRETCH_KINDS) {
    const length = longestStretch(block, STRETCH_WEIGHTS[of], MIN_STRETCH[of]);
    if (length > 0) take(stretchKey(of, length), bit);
  }
}

/** 0 if under `least`. It reads backward from where a longer one would have to end, and so skips most bytes. */
function longestStretch(block: Buffer, weights: Int8Array, least: number): number {
  let longest = least - 1;
  for (let probe = longest; probe < block.length; ) {
    let start = probe;
    while (start >= 0 && weights[block[start]] >= 0) start--;
    let end = start + 1;
    if (probe - start > longest) {
      let length = 0;
      for (; end < block.length && weights[block[end]] >= 0; end++) length += weights[block[end]];
      longest = Math.max(longest, length);
      end++;
    }
    probe = end + longest;
  }
  return longest < least ? 0 : longest;
}

function addFolded(lines: Buffer, bit: number, take: TakeKey): void {
  addLines(lines, bit, take);
  if (isAscii(lines) || !LOOKALIKES.some((lookalike) => lines.includes(lookalike))) return;
  addLines(toBuffer(foldBytes(fromBuffer(lines))), bit, take);
}

/** The lines get newlines before and after, which makes every short leaf the prefix of some key. */
function addLines(lines: Buffer, bit: number, take: TakeKey): void {
  const half = isUtf8(lines) ? 0 : 256;
  for (let start = 0; start < lines.length; start += SLICE_BYTES) slide(lines.copy(input, 0, start), half, bit, take);
  slide(PADDING.copy(input), half, bit, take);
}

function slide(length: number, half: number, bit: number, take: TakeKey): void {
  let trigram = state[TRIGRAM];
  let shapes = state[SHAPES];
  for (let i = 0; i < length; i++) {
    const symbol = symbols[half | input[i]];
    trigram = ((trigram << 8) | (symbol & 0xff)) & 0xffffff;
    shapes = ((shapes << 3) | (symbol >> 8)) & 0x7fff;
    note(Math.imul(trigram, 0x9e3779b1) >>> (32 - TABLE_BITS), trigram, bit, take);
    note((1 << TABLE_BITS) | shapes, FIRST_SHAPE_KEY | shapes, bit, take);
  }
  state[TRIGRAM] = trigram;
  state[SHAPES] = shapes;
}

const note = (place: number, key: number, bit: number, take: TakeKey): void => {
  const slot = place << 1;
  const holder = table[slot];
  if (holder === key) {
    table[slot | 1] |= bit;
    return;
  }
  if (holder === NO_KEY) usedSlots[state[USED]++] = slot;
  else take(holder, table[slot | 1]);
  table[slot] = key;
  table[slot | 1] = bit;
};

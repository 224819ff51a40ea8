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
const LOOKALIKES = [...ASCII_LOOKALIKES.keys()].map(toBuffer);
const BYTE_ORDER_MARK = Buffer.from("\ufeff");

const STRETCH_KINDS = ["line", "word"] as const;
/** What each byte adds to a stretch, or -1 if it ends one. The later bytes of a character add nothing to a word. */
const STRETCH_WEIGHTS = {
  line: Int8Array.from({ length: 256 }, (_, byte) => (byte === NEWLINE ? -1 : 1)),
  word: Int8Array.from({ length: 256 }, (_, byte) => {
    if (byte >= 0x80) return Number(byte >= 0xc0);
    return /\w/.test(String.fromCharCode(byte)) ? 1 : -1;
  }),
};

const input = new Uint8Array(SLICE_BYTES + SHAPE_RUN);
const spill = new Int32Array(2 * input.length);
/** A byte's folded form, and above it its shape. The second half is for blocks that are not UTF-8. */
const symbols = Int32Array.from([...FOLD, ...COARSE_FOLD], (folded, at) => folded | (SHAPE_OF_BYTE[at & 0xff] << 8));
const NO_KEY = -1;
/** Pairs of trigram and bits, by hash. A trigram that needs a taken slot sends its holder on early. */
const trigramTable = new Int32Array(2 << TABLE_BITS).fill(NO_KEY);
const usedSlots = new Int32Array(1 << TABLE_BITS);
const shapeBits = new Int32Array(SHAPE_MASK + 1);
const usedShapes = new Int32Array(SHAPE_MASK + 1);
const [TRIGRAM, SHAPES, USED_SLOTS, USED_SHAPES] = [0, 1, 2, 3];
/** The last three folded bytes and the last five shapes, which between blocks are newlines, and the two counts. */
const state = Int32Array.of(NEWLINE * 0x010101, Shape.edge * 0o11111, 0, 0);

/** Gives each key of the blocks, perhaps more than once. The first block has bit `firstBit`, and the last at most 31. */
export function collectKeys(blocks: readonly Buffer[], firstBit: number, take: TakeKey): void {
  for (const [index, block] of blocks.entries()) {
    const bit = 1 << (firstBit + index);
    addFolded(block, bit, take);
    addStretches(block, bit, take);
    // ripgrep drops a byte order mark, so a line starts after one too.
    if (BYTE_ORDER_MARK.every((byte, at) => block[at] === byte)) addFolded(block.subarray(3), bit, take);
  }
  for (let i = 0; i < state[USED_SLOTS]; i++) {
    const slot = usedSlots[i];
    take(trigramTable[slot], trigramTable[slot + 1]);
    trigramTable[slot] = NO_KEY;
  }
  for (let i = 0; i < state[USED_SHAPES]; i++) {
    take(SHAPE_KEYS + usedShapes[i], shapeBits[usedShapes[i]]);
    shapeBits[usedShapes[i]] = 0;
  }
  state.fill(0, USED_SLOTS);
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
  for (let start = 0; start <= lines.length; start += SLICE_BYTES) {
    const piece = lines.subarray(start, start + SLICE_BYTES);
    input.set(piece);
    const end = piece.length < SLICE_BYTES ? piece.length + SHAPE_RUN : SLICE_BYTES;
    input.fill(NEWLINE, piece.length, end);
    const spilled = slide(end, half, bit);
    for (let i = 0; i < spilled; i += 2) take(spill[i], spill[i + 1]);
  }
}

/** It calls nothing, which lets V8 keep everything in registers. Gives the end of the pairs that lost their slots. */
function slide(length: number, half: number, bit: number): number {
  let trigram = state[TRIGRAM];
  let shapes = state[SHAPES];
  let spilled = 0;
  for (let i = 0; i < length; i++) {
    const symbol = symbols[half | input[i]];
    trigram = ((trigram << 8) | (symbol & 0xff)) & 0xffffff;
    shapes = ((shapes << 3) | (symbol >> 8)) & 0x7fff;
    const bits = shapeBits[shapes];
    if (bits === 0) usedShapes[state[USED_SHAPES]++] = shapes;
    shapeBits[shapes] = bits | bit;

    const slot = (Math.imul(trigram, 0x9e3779b1) >>> (32 - TABLE_BITS)) << 1;
    const holder = trigramTable[slot];
    if (holder === trigram) {
      trigramTable[slot | 1] |= bit;
      continue;
    }
    if (holder === NO_KEY) usedSlots[state[USED_SLOTS]++] = slot;
    else {
      spill[spilled++] = holder;
      spill[spilled++] = trigramTable[slot | 1];
    }
    trigramTable[slot] = trigram;
    trigramTable[slot | 1] = bit;
  }
  state[TRIGRAM] = trigram;
  state[SHAPES] = shapes;
  return spilled;
}

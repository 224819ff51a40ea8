import type { Block } from "../backend/backend.js";
import type { Plan } from "../backend/plan.js";
import { toBuffer } from "../bytes.js";
import { collectKeys } from "../snapshot/block-keys.js";
import { clausesOf, type Leaf } from "../snapshot/grams.js";

/* The index of cached content: each block's keys, as the snapshot format defines them, hashed into a row of bits. */

const HASH_BITS = 13;
export const SIGNATURE_BYTES = 2 ** HASH_BITS / 8;
const SIGNATURE_WORDS = SIGNATURE_BYTES / 4;
/** With more keys than this, a clause finds one of its bits set in nearly any block. */
const MAX_CLAUSE_KEYS = 16;

/** Whether the plan may hold in the blocks from `first` up to `end` of these signatures, taken together. */
export type Sieve = (signatures: Int32Array, first: number, end: number) => boolean;

function bitOf(key: number): number {
  return Math.imul(key, 0x9e3779b1) >>> (32 - HASH_BITS);
}

export function sign(blocks: readonly Block[]): Int32Array {
  const signatures = new Int32Array(blocks.length * SIGNATURE_WORDS);
  for (const [place, { text }] of blocks.entries()) {
    collectKeys([toBuffer(text)], 0, (key) => {
      const bit = bitOf(key);
      signatures[place * SIGNATURE_WORDS + (bit >> 5)] |= 1 << bit;
    });
  }
  return signatures;
}

/** Undefined if the plan would let everything through. */
export function sieveOf(plan: Plan): Sieve | undefined {
  if (plan.kind === "all") return undefined;
  if (plan.kind === "none") return () => false;
  if (!("parts" in plan)) return leafSieve(plan as Leaf);
  const parts = plan.parts.map(sieveOf).filter((part) => part !== undefined);
  const isAnd = plan.kind === "and";
  if (isAnd ? parts.length === 0 : parts.length < plan.parts.length) return undefined;
  return (signatures, first, end) => {
    for (const part of parts) if (part(signatures, first, end) !== isAnd) return !isAnd;
    return isAnd;
  };
}

function leafSieve(leaf: Leaf): Sieve | undefined {
  const clauses = clausesOf(leaf)
    .filter((ranges) => ranges.reduce((keys, { first, end }) => keys + end - first, 0) <= MAX_CLAUSE_KEYS)
    .map((ranges) =>
      ranges.flatMap(({ first, end }) => Array.from({ length: end - first }, (_, at) => bitOf(first + at))),
    );
  if (clauses.length === 0) return undefined;
  return (signatures, first, end) => {
    for (let block = first; block < end; block++) if (meets(clauses, signatures, block * SIGNATURE_WORDS)) return true;
    return false;
  };
}

function meets(clauses: readonly number[][], signatures: Int32Array, base: number): boolean {
  for (const bits of clauses) {
    let found = 0;
    for (const bit of bits) found |= signatures[base + (bit >> 5)] & (1 << bit);
    if (found === 0) return false;
  }
  return true;
}

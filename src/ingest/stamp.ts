import { createHash } from "node:crypto";

/** Raise it whenever ingest would decide otherwise about the same file, so that every file is read again. */
const RULES_VERSION = 2;
const doubles = new Float64Array(4);
const words = new Uint32Array(doubles.buffer);

/** A 52-bit hash of four numbers. It runs once for each file, where a cryptographic hash would cost more than `stat`. */
export function stampOf(values: readonly [number, number, number, number]): number {
  doubles.set(values);
  let [high, low] = [0x243f6a88, 0x13198a2e];
  for (const word of words) {
    high = Math.imul(high ^ word, 0x9e3779b1);
    high ^= high >>> 15;
    low = Math.imul(low ^ high, 0x85ebca6b);
    low ^= low >>> 13;
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}

/** Added to each file's stamp, which keeps the sum above 0 and under 2^53. */
export function saltOf(settings: unknown): number {
  const digest = createHash("sha256").update(JSON.stringify([RULES_VERSION, settings]));
  return digest.digest().readUIntBE(0, 6) + 1;
}

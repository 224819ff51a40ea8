import { CharSet, RAW } from "./char-set.js";
import { lazy } from "./lazy.js";

/** "posix" equates characters with one upper case, as glibc does. "unicode" is simple case folding. */
export type Folding = "ascii" | "posix" | "unicode";

const DOTLESS_I = 0x131;

/** Characters that map to another case which does not map back to them. */
const ONE_WAY = Array.from(
  "\xb5\u0131\u017f\u01c5\u01c8\u01cb\u01f2\u0345\u03c2\u03d0\u03d1\u03d5\u03d6\u03f0\u03f1\u03f4\u03f5" +
    "\u1c80\u1c81\u1c82\u1c83\u1c84\u1c85\u1c86\u1c87\u1c88\u1e9b\u1e9e\u1fbe\u2126\u212a\u212b",
  codeOf,
);
const ONE_WAY_TO_ASCII = [DOTLESS_I, 0x17f, 0x212a];

export function codeOf(char: string): number {
  return char.codePointAt(0) ?? 0;
}

function single(mapped: string, fallback: number): number {
  const code = codeOf(mapped);
  return mapped.length === (code > 0xffff ? 2 : 1) ? code : fallback;
}

function lower(code: number): number {
  return single(String.fromCodePoint(code).toLowerCase(), code);
}

function upper(code: number): number {
  // JavaScript spells out a Greek iota subscript as a second letter; the simple mapping lies 8 or 9 further on.
  const titled = code >= 0x1f80 && code <= 0x1ff3 ? [code + 8, code + 9].find((it) => lower(it) === code) : undefined;
  return titled ?? single(String.fromCodePoint(code).toUpperCase(), code);
}

/** Equal for two characters exactly when they differ in case alone. */
export function foldKey(code: number, folding: Folding): number {
  if (code >= (folding === "ascii" ? 128 : RAW)) return code;
  if (folding === "posix") return upper(code);
  return code === DOTLESS_I ? code : lower(upper(code));
}

/** The character in all of its cases. */
export function caseVariants(code: number, folding: Folding): number[] {
  if (code >= RAW) return [code];
  const key = foldKey(code, folding);
  const candidates = new Set([code, lower(key), upper(key), ...(key < 128 ? ONE_WAY_TO_ASCII : ONE_WAY)]);
  return [...candidates].filter((candidate) => foldKey(candidate, folding) === key);
}

const variantsOfOneWay = {
  posix: lazy(() => ONE_WAY_TO_ASCII.map((code) => caseVariants(code, "posix"))),
  unicode: lazy(() => ONE_WAY_TO_ASCII.map((code) => caseVariants(code, "unicode"))),
};

export function foldSet(set: CharSet, folding: Folding): CharSet {
  const letters = ((set.ascii >> 65n) | (set.ascii >> 97n)) & 0x3ffffffn;
  const ascii = set.ascii | (letters << 65n) | (letters << 97n);
  if (folding === "ascii") return new CharSet(ascii, set.wide);
  const { wide } = set;
  const holdsAny = (codes: readonly number[]) =>
    codes.some((code) => (code < 128 ? (ascii >> BigInt(code)) & 1n : set.has(code)));
  const listed = typeof wide === "function" ? [] : wide.flatMap((code) => caseVariants(code, folding));
  const added = CharSet.of([...new Set([...variantsOfOneWay[folding]().filter(holdsAny).flat(), ...listed])]);
  return new CharSet(
    ascii | added.ascii,
    typeof wide === "function" ? (code) => holdsAny(caseVariants(code, folding)) : added.wide,
  );
}

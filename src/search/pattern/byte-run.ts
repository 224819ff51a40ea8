import type { Bytes } from "../../bytes.js";
import { type CharSet, NEWLINE } from "./char-set.js";
import { memoize } from "./lazy.js";
import { headOf, LINE_CLOSES, LINE_OPENS, type Run } from "./needs.js";
import type { Node } from "./tree.js";
import { encode } from "./utf8.js";

/** Roughly how many of a thousand bytes of documents and code each of these is. */
const PER_THOUSAND: readonly (readonly [number, string])[] = [
  [160, " "],
  [70, "e"],
  [42, "tiansor"],
  [25, "\nlcd"],
  [15, "uphmf\t"],
  [10, "-=g.,/b"],
  [6, '"y0v()_wk:'],
  [4, "STx`12CAIERP*"],
  [2, "3456789OMLDFN{}<>[]U|B'G"],
  [1, "qz#;VHj+XW\\Y"],
  [0.3, "~K&!$%^QJ?Z@\r"],
];

const SHARE_OF_BYTE = Float64Array.from({ length: 256 }, (_, byte) => {
  // In the scripts that use them, lead bytes are far more common than any one byte that follows them.
  const otherwise = byte >= 0xc0 ? 2 : byte >= 0x80 ? 0.5 : 0.01;
  return (PER_THOUSAND.find(([, bytes]) => bytes.includes(String.fromCharCode(byte)))?.[0] ?? otherwise) / 1000;
});
const HIGH_BYTES = Array.from({ length: 128 }, (_, index) => 128 + index);

export class ByteSet {
  readonly flags = new Uint8Array(256);
  readonly members: number[] = [];
  /** The expected share of the text's bytes. */
  readonly share: number = 0;

  constructor(bytes: readonly number[]) {
    for (const byte of bytes) {
      if (this.flags[byte]) continue;
      this.flags[byte] = 1;
      this.members.push(byte);
      this.share = Math.min(0.97, this.share + (SHARE_OF_BYTE[byte] as number));
    }
  }
}

export function shareOfByte(byte: number): number {
  return SHARE_OF_BYTE[byte] as number;
}

/** Consecutive bytes within a line. */
export interface ByteRun {
  readonly sets: readonly ByteSet[];
  readonly opensLine: boolean;
  readonly closesLine: boolean;
}

export function occursAt({ sets, opensLine, closesLine }: ByteRun, text: Bytes, start: number): boolean {
  const end = start + sets.length;
  if (end > text.length) return false;
  if (opensLine && start > 0 && text.charCodeAt(start - 1) !== NEWLINE) return false;
  if (closesLine && end < text.length && text.charCodeAt(end) !== NEWLINE) return false;
  for (let index = 0; index < sets.length; index++) {
    if ((sets[index] as ByteSet).flags[text.charCodeAt(start + index)] === 0) return false;
  }
  return true;
}

/** A set for each byte if all members are equally wide, or else one set of every byte that they hold. */
const bytesOf = memoize((set: CharSet): ByteSet[] | ByteSet => {
  if (!set.hasWide) return [new ByteSet(set.asciiMembers)];
  const encoded = set.members?.map((code) => Array.from(encode(code), (byte) => byte.charCodeAt(0)));
  const first = encoded?.[0];
  if (!encoded || !first) return new ByteSet([...set.asciiMembers, ...HIGH_BYTES]);
  if (encoded.some((bytes) => bytes.length !== first.length)) return new ByteSet(encoded.flat());
  return first.map((_, index) => new ByteSet(encoded.map((bytes) => bytes[index] as number)));
});

/**
 * Byte runs that all occur where the run does. Characters of uncertain width end one and start the next: n of them
 * both start and end with n of their bytes.
 */
export function toByteRuns(run: Run): ByteRun[] {
  const runs: ByteRun[] = [];
  const closesLine = run.at(-1) === LINE_CLOSES;
  let opensLine = run[0] === LINE_OPENS;
  let sets: ByteSet[] = [];
  const end = run.length - Number(closesLine);
  for (let at = Number(opensLine); at < end; ) {
    const set = run[at] as CharSet;
    const bytes = bytesOf(set);
    if (Array.isArray(bytes)) {
      for (const byteSet of bytes) sets.push(byteSet);
      at++;
      continue;
    }
    const stretch: ByteSet[] = [];
    for (; run[at] === set; at++) stretch.push(bytes);
    if (sets.length > 0 || opensLine) runs.push({ sets: [...sets, ...stretch], opensLine, closesLine: false });
    sets = stretch;
    opensLine = false;
  }
  runs.push({ sets, opensLine, closesLine });
  return runs;
}

/** The bytes that every match starts with. */
export function leadingBytes(tree: Node): ByteRun {
  const head = headOf(tree);
  let end = head.findIndex((set) => !Array.isArray(bytesOf(set)));
  const uncertain = head[end];
  while (uncertain && head[end] === uncertain) end++;
  return toByteRuns(uncertain ? head.slice(0, end) : head)[0] as ByteRun;
}

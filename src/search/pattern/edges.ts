import type { Bytes } from "../../bytes.js";
import { type CharSet, NEWLINE, RAW, RETURN } from "./char-set.js";
import { decodeAt, decodeBefore } from "./utf8.js";

/** All that an assertion can know of the character on one side of it. The word kinds come last. */
export const Side = {
  none: 0,
  newline: 1,
  return: 2,
  other: 3,
  invalid: 4,
  /** An invalid byte that would be a letter in Latin-1, which glibc takes for one. */
  invalidLetter: 5,
  wideWord: 6,
  asciiWord: 7,
} as const;

/** An assertion that looks one character each way. */
export interface Edge {
  holds(before: number, after: number): boolean;
  /** The same test in V8's syntax, on one line of ASCII. */
  readonly source?: string;
  /** It holds only at this end of a line. */
  readonly anchor?: "start" | "end";
  /** It is a word edge that reads characters beyond ASCII. */
  readonly unicode?: boolean;
}

export const TEXT_START: Edge = { holds: (before) => before === Side.none, anchor: "start" };
export const TEXT_END: Edge = { holds: (_, after) => after === Side.none, anchor: "end" };
export const LINE_START: Edge = { holds: (before) => before <= Side.newline, source: "^", anchor: "start" };
export const LINE_END: Edge = { holds: (_, after) => after <= Side.newline, source: "$", anchor: "end" };
export const CRLF_START: Edge = {
  holds: (before, after) => before <= Side.newline || (before === Side.return && after > Side.newline),
};
export const CRLF_END: Edge = {
  holds: (before, after) => after === Side.return || (after <= Side.newline && before !== Side.return),
};

export type WordEdges = Record<"boundary" | "inside" | "start" | "end" | "noWordBefore" | "noWordAfter", Edge>;

/** With `needsValid`, an edge that asks for no word character is not content with an invalid byte. */
function wordEdges(leastWord: number, needsValid = false): WordEdges {
  const unicode = leastWord < Side.asciiWord;
  const word = (side: number) => side >= leastWord;
  const gap = (side: number) => side < (needsValid ? Side.invalid : leastWord);
  const edge = (source: string, holds: Edge["holds"]): Edge => ({ holds, source, unicode });
  return {
    boundary: edge("\\b", (before, after) => word(before) !== word(after)),
    inside: edge("\\B", (before, after) => (word(before) && word(after)) || (gap(before) && gap(after))),
    start: edge("\\b(?=\\w)", (before, after) => !word(before) && word(after)),
    end: edge("\\b(?!\\w)", (before, after) => word(before) && !word(after)),
    noWordBefore: edge("(?<!\\w)", gap),
    noWordAfter: edge("(?!\\w)", (_, after) => gap(after)),
  };
}

export const ASCII_EDGES = wordEdges(Side.asciiWord);
export const UNICODE_EDGES = wordEdges(Side.wideWord);
export const GLIBC_EDGES = wordEdges(Side.invalidLetter);
export const RUST_EDGES = wordEdges(Side.wideWord, true);

const ASCII_SIDES = Uint8Array.from({ length: 128 }, (_, code) => {
  if (code === NEWLINE) return Side.newline;
  if (code === RETURN) return Side.return;
  return /\w/.test(String.fromCharCode(code)) ? Side.asciiWord : Side.other;
});

export function sideOf(code: number, wordChars: CharSet): number {
  if (code < 128) return ASCII_SIDES[code] as number;
  if (code >= RAW) return wordChars.has(code - RAW) ? Side.invalidLetter : Side.invalid;
  return wordChars.has(code) ? Side.wideWord : Side.other;
}

export function sideBefore(text: Bytes, at: number, wordChars: CharSet): number {
  return at === 0 ? Side.none : sideOf(decodeBefore(text, at), wordChars);
}

export function sideAfter(text: Bytes, at: number, wordChars: CharSet): number {
  return at === text.length ? Side.none : sideOf(decodeAt(text, at), wordChars);
}

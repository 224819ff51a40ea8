import type { Bytes } from "../../../bytes.js";
import { GrepfsError } from "../../../errors.js";
import type { Match } from "../../../search/pattern/pattern.js";
import type { RecordPattern } from "../../record-pattern.js";
import { characterWidth, skipCharacters } from "../../strings.js";
import { fatal } from "./values.js";

/** Finds the fields of a text, and adds where each starts and ends to `bounds`. It may stop after `wanted` fields. */
export type Splitter = (text: Bytes, bounds: number[], wanted: number) => void;

const MAX_FIELDS = 4_000_000;

export function checkFieldCount(count: number): void {
  if (count > MAX_FIELDS) throw new GrepfsError("limit_exceeded", `a record or split has over ${MAX_FIELDS} fields`);
}

const isBlank = (code: number) => code === 32 || code === 9 || code === 10;

const byBlanks: Splitter = (text, bounds, wanted) => {
  const { length } = text;
  for (let at = 0, left = wanted; left > 0; left--) {
    while (at < length && isBlank(text.charCodeAt(at))) at++;
    if (at === length) return;
    const start = at;
    while (at < length && !isBlank(text.charCodeAt(at))) at++;
    bounds.push(start, at);
  }
};

const byCharacters: Splitter = (text, bounds, wanted) => {
  for (let at = 0, left = wanted; at < text.length && left > 0; left--) {
    const start = at;
    at += characterWidth(text, at);
    bounds.push(start, at);
  }
};

function byByte(separator: Bytes): Splitter {
  return (text, bounds, wanted) => {
    for (let at = 0, left = text === "" ? 0 : wanted; at <= text.length && left > 0; left--) {
      const found = text.indexOf(separator, at);
      const end = found < 0 ? text.length : found;
      bounds.push(at, end);
      at = end + 1;
    }
  };
}

/** An empty match separates nothing. */
export function findSeparator(pattern: RecordPattern, text: Bytes, from: number): Match | undefined {
  let match = pattern.find(text, from);
  while (match && match.start === match.end) match = pattern.find(text, match.end + characterWidth(text, match.end));
  return match;
}

export function byPattern(pattern: RecordPattern): Splitter {
  return (text, bounds, wanted) => {
    for (let at = 0, left = text === "" ? 0 : wanted; left > 0; left--) {
      const match = findSeparator(pattern, text, at);
      bounds.push(at, match ? match.start : text.length);
      if (!match) return;
      at = match.end;
    }
  };
}

/** For FS, and for a string given to split. */
export function bySeparator(separator: Bytes, compile: (source: Bytes) => RecordPattern): Splitter {
  if (separator.length > 1) return byPattern(compile(separator));
  return separator === " " ? byBlanks : separator === "" ? byCharacters : byByte(separator);
}

/** For FPAT and patsplit, whose pattern describes the fields themselves. */
export function byContent(pattern: RecordPattern): Splitter {
  return (text, bounds, wanted) => {
    for (let at = 0; text !== "" && bounds.length < 2 * wanted; ) {
      const match = pattern.find(text, at);
      if (!match) return;
      const isEmpty = match.start === match.end;
      if (!isEmpty || match.start !== bounds.at(-1)) bounds.push(match.start, match.end);
      at = isEmpty ? match.end + characterWidth(text, match.end) : match.end;
    }
  };
}

/** For FIELDWIDTHS: each width may have a `skip:` before it, and the last may be `*`. */
export function byWidths(list: Bytes): Splitter {
  const columns = (list.match(/\S+/g) ?? []).map((item) => {
    const [, skip = "0", width] = /^(?:(\d+):)?(\d+|\*)$/.exec(item) ?? [];
    if (!width) throw fatal(`invalid FIELDWIDTHS value, near \`${item}'`);
    return [Number(skip), width === "*" ? Infinity : Number(width)];
  });
  return (text, bounds) => {
    let at = 0;
    for (const [skip, width] of columns) {
      if (at >= text.length) return;
      const start = skipCharacters(text, at, skip);
      at = skipCharacters(text, start, width);
      bounds.push(start, at);
    }
  };
}

export function boundsOf(splitter: Splitter, text: Bytes): number[] {
  const bounds: number[] = [];
  splitter(text, bounds, MAX_FIELDS + 1);
  checkFieldCount(bounds.length / 2);
  return bounds;
}

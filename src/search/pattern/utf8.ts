import { type Bytes, toBytes } from "../../bytes.js";
import { RAW } from "./char-set.js";

const LEAST_CODE_OF_WIDTH = [0, 0, 0x80, 0x800, 0x10000];

/** The character that starts at `at`, or `RAW + byte` if no valid one does. */
export function decodeAt(text: Bytes, at: number): number {
  const lead = text.charCodeAt(at);
  if (lead < 0x80) return lead;
  const width = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || at + width > text.length) return RAW + lead;
  let code = lead & (0x7f >> width);
  for (let index = 1; index < width; index++) {
    const byte = text.charCodeAt(at + index);
    if ((byte & 0xc0) !== 0x80) return RAW + lead;
    code = (code << 6) | (byte & 0x3f);
  }
  const valid = code >= (LEAST_CODE_OF_WIDTH[width] as number) && code < RAW && (code < 0xd800 || code > 0xdfff);
  return valid ? code : RAW + lead;
}

/** The character that ends just before `at`. */
export function decodeBefore(text: Bytes, at: number): number {
  const last = text.charCodeAt(at - 1);
  if (last < 0x80) return last;
  const start = charStart(text, at - 1);
  const code = decodeAt(text, start);
  return start + widthOf(code) === at ? code : RAW + last;
}

/** The nearest offset in the text, at most three bytes before `at`, that is not inside a character. */
export function charStart(text: Bytes, at: number): number {
  if (at <= 0 || at >= text.length) return at <= 0 ? 0 : text.length;
  for (let start = at; start >= 0 && start > at - 4; start--) {
    if ((text.charCodeAt(start) & 0xc0) !== 0x80) return start;
  }
  return at;
}

export function codeOfByte(byte: number): number {
  return byte < 0x80 ? byte : RAW + byte;
}

export function widthOf(code: number): number {
  return code < 0x80 || code >= RAW ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

export function encode(code: number): Bytes {
  return widthOf(code) === 1 ? String.fromCharCode(code & 0xff) : toBytes(String.fromCodePoint(code));
}

import type { Bytes } from "../../../bytes.js";

const CONTROLS: Record<string, Bytes> = { a: "\x07", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const RADIXES: Record<string, number> = { d: 10, o: 8, x: 16 };

/** A backslash and what it escapes. */
export const ESCAPE = /\\(?:d\d{1,3}|o[0-7]{1,3}|x[\da-fA-F]{1,2}|c[^\\]|[\s\S])/g;

/** The byte that an escape such as `\t` or `\x41` stands for. */
export function byteOf(sequence: Bytes): Bytes | undefined {
  if (sequence.length === 2) return CONTROLS[sequence[1]];
  const rest = sequence.slice(2);
  const code = sequence[1] === "c" ? rest.toUpperCase().charCodeAt(0) ^ 64 : parseInt(rest, RADIXES[sequence[1]]);
  return String.fromCharCode(code & 0xff);
}

export function unescapeText(text: Bytes): Bytes {
  return text.replace(ESCAPE, (sequence) => byteOf(sequence) ?? sequence[1]);
}

/** Other escapes are the pattern's own. */
export function unescapePattern(source: Bytes): Bytes {
  return source.replace(ESCAPE, (sequence) => byteOf(sequence) ?? sequence);
}

const SHOWN = new Map([
  ...Object.entries(CONTROLS).map(([letter, byte]) => [byte, `\\${letter}`] as const),
  ["\b", "\\b"],
  ["\\", "\\\\"],
]);

/** Writes text as the l command shows it, in lines of at most `width` columns. 0 never wraps. */
export function list(text: Bytes, width: number, write: (line: Bytes) => void): void {
  let column = 0;
  for (const byte of text) {
    const shown =
      SHOWN.get(byte) ?? (byte >= " " && byte <= "~" ? byte : `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
    const wraps = width > 0 && column + shown.length >= width;
    write(wraps ? `\\\n${shown}` : shown);
    column = (wraps ? 0 : column) + shown.length;
  }
  write("$\n");
}

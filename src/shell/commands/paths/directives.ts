import type { Bytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";

/*
 * What the formats of `find -printf` and `stat` share.
 */

/** The flags, width and precision between a `%` and its letter. */
export interface Layout {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
}

const MAX_WIDTH = 1 << 16;

export function layoutOf(flags: string, width: string, precision: string | undefined): Layout {
  if (Math.max(Number(width), Number(precision ?? 0)) > MAX_WIDTH)
    throw invalid(`a field can be at most ${MAX_WIDTH} wide`);
  return { flags, width: Number(width), precision: precision === undefined ? undefined : Number(precision) };
}

export function layOutText(text: Bytes, { flags, width, precision }: Layout): Bytes {
  const cut = precision === undefined ? text : text.slice(0, precision);
  return flags.includes("-") ? cut.padEnd(width) : cut.padStart(width);
}

export function layOutNumber(value: number, radix: 8 | 10 | 16, { flags, width, precision }: Layout): Bytes {
  const mark = flags.includes("#") && value !== 0 ? { 8: "0", 10: "", 16: "0x" }[radix] : "";
  const digits = mark + value.toString(radix).padStart(precision ?? 0, "0");
  if (flags.includes("-")) return digits.padEnd(width);
  return digits.padStart(width, flags.includes("0") ? "0" : " ");
}

const ESCAPES: Record<string, Bytes> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "\\": "\\" };

/** The byte for what follows a backslash: a letter, octal digits, or `x` and hex digits. */
export function unescapeByte(code: string): Bytes | undefined {
  if (/^[0-7]+$/.test(code)) return String.fromCharCode(Number.parseInt(code, 8) & 0xff);
  if (/^x[\da-f]+$/i.test(code)) return String.fromCharCode(Number.parseInt(code.slice(1), 16) & 0xff);
  return code.length === 1 ? ESCAPES[code] : undefined;
}

export function octalEscape(char: string): string {
  return `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`;
}

/** A character as C would escape it. */
export function escapeCharacter(char: string): string {
  const letter = Object.keys(ESCAPES).find((key) => ESCAPES[key] === char);
  if (letter) return `\\${letter}`;
  return char < " " || char > "~" ? octalEscape(char) : `\\${char}`;
}

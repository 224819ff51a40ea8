import { type Bytes, toBytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import type { Ranges } from "./radix-sort.js";

/** Fields and characters count from 1. In a key's end, character 0 is the end of the field. */
interface Position {
  readonly field: number;
  readonly character: number;
  readonly skipsBlanks: boolean;
}

export interface Key {
  readonly start: Position;
  /** Undefined for the end of the line. */
  readonly end: Position | undefined;
  /** sort's letters, such as "nr". */
  readonly flags: string;
}

const POSITION = /^(\d+)(?:\.(\d+))?([bdfghiMnRrV]*)$/;

/** Parses the value of `-k`. A key with no flags of its own takes `inherited`. */
export function parseKey(spec: string, inherited: string): Key {
  const reject = (reason: string) => invalid(`${reason}: invalid field specification ‘${spec}’`);
  const [start, end, ...extra] = spec.split(",").map((text, index) => {
    if (!/^\d/.test(text))
      throw invalid(`invalid number ${index ? "after ','" : "at field start"}: invalid count at start of ‘${text}’`);
    const [, field, character = index ? 0 : 1, flags] = POSITION.exec(text) ?? [];
    if (!field) throw reject("stray character in field spec");
    if (Number(field) === 0) throw reject("field number is zero");
    return { field: Number(field), character: Number(character), flags };
  });
  if (extra.length > 0) throw reject("stray character in field spec");
  if (start.character === 0) throw reject("character offset is zero");
  const own = start.flags + (end?.flags ?? "");
  const flags = own || inherited;
  const orders = [/[di]|[RV]/, /g/, /h/, /M/, /n/].filter((order) => order.test(flags));
  if (orders.length > 1) {
    throw invalid(`options '-${[..."dfghiMnRV"].filter((flag) => flags.includes(flag)).join("")}' are incompatible`);
  }
  const place = (position: typeof start) => ({
    ...position,
    skipsBlanks: (own ? position.flags : inherited).includes("b"),
  });
  return { start: place(start), end: end && place(end), flags };
}

/** The value of `-t` as a byte. */
export function parseSeparator(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const bytes: Bytes = text === "\\0" ? "\0" : toBytes(text);
  if (bytes.length !== 1) throw invalid(bytes ? `multi-character tab ‘${text.replaceAll("\\", "\\\\")}’` : "empty tab");
  return bytes.charCodeAt(0);
}

/** Where the key lies in each line. Without a separator, a field is a run of blanks and the non-blanks after it. */
export function locateKey(lines: Ranges, key: Key, separator: number | undefined): Ranges {
  const { bytes } = lines;
  const skipBlanks = (from: number, limit: number) => {
    let at = from;
    while (at < limit && isBlank(bytes[at])) at++;
    return at;
  };
  const endOfField = (from: number, limit: number) => {
    let at = from;
    if (separator !== undefined) while (at < limit && bytes[at] !== separator) at++;
    else for (at = skipBlanks(at, limit); at < limit && !isBlank(bytes[at]); ) at++;
    return at;
  };
  const separatorLength = separator === undefined ? 0 : 1;
  const locate = ({ field, character, skipsBlanks }: Position, line: number, shift: number) => {
    const limit = lines.ends[line];
    let at = lines.starts[line];
    for (let passed = 1; passed < field && at < limit; passed++) at = endOfField(at, limit) + separatorLength;
    if (character === 0) return Math.min(endOfField(at, limit), limit);
    return Math.min((skipsBlanks ? skipBlanks(at, limit) : at) + character + shift, limit);
  };
  const { start, end } = key;
  const starts = lines.starts.map((_, line) => locate(start, line, -1));
  const ends = end ? starts.map((from, line) => Math.max(from, locate(end, line, 0))) : lines.ends;
  return { bytes, starts, ends };
}

function isBlank(byte: number): boolean {
  return byte === 0x20 || byte === 0x09 || byte === 0x0a;
}

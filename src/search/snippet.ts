import { type Bytes, toText } from "../bytes.js";

const MAX_CHARACTERS = 256;
/** How much of a long line is kept before the match. */
const LEAD = 80;
/** More than a snippet can take. */
const WINDOW_BYTES = 8 * MAX_CHARACTERS;

/** A line as text, without its CR. A long one is cut to the part around the byte `offset`, with … at each cut. */
export function snippet(line: Bytes, offset: number): string {
  const content = line.endsWith("\r") ? line.slice(0, -1) : line;
  if (content.length <= MAX_CHARACTERS) return toText(content);
  const before = toText(content.slice(Math.max(0, offset - WINDOW_BYTES), offset));
  const text = before + toText(content.slice(offset, offset + WINDOW_BYTES));
  if (text.length <= MAX_CHARACTERS) return text;
  const rest = before.length > LEAD + 1 ? `…${text.slice(before.length - LEAD)}` : text;
  const cut = rest.length > MAX_CHARACTERS ? `${rest.slice(0, MAX_CHARACTERS - 1)}…` : rest;
  return cut.replace(/\p{Surrogate}/gu, "");
}

import type { Bytes } from "../bytes.js";
import type { Match, Pattern } from "./pattern/pattern.js";
import { decodeAt, widthOf } from "./pattern/utf8.js";

/** The matches that start in `from..last`, without overlap. An empty match that touches the one before is left out. */
export function findAll(pattern: Pattern, text: Bytes, from = 0, last = text.length): Match[] {
  const matches: Match[] = [];
  for (let at = from, previousEnd = -1; at <= last; ) {
    const match = pattern.find(text, at);
    if (!match || match.start > last) break;
    if (match.end > previousEnd) matches.push(match);
    previousEnd = match.end;
    at = resumeAfter(match, text);
  }
  return matches;
}

/** Where to look for the next match. After an empty one, that is a whole character further. */
export function resumeAfter({ start, end }: Match, text: Bytes): number {
  return end > start ? end : end + (end < text.length ? widthOf(decodeAt(text, end)) : 1);
}

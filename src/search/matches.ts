import type { Bytes } from "../bytes.js";
import type { Match, Pattern } from "./pattern/pattern.js";

/** The matches that start in `from..last`, without overlap. An empty match that touches the one before is left out. */
export function findAll(pattern: Pattern, text: Bytes, from = 0, last = text.length): Match[] {
  const matches: Match[] = [];
  for (let at = from, previousEnd = -1; at <= last; ) {
    const match = pattern.find(text, at);
    if (!match || match.start > last) break;
    if (match.end > previousEnd) matches.push(match);
    previousEnd = match.end;
    at = match.end > match.start ? match.end : match.end + 1;
  }
  return matches;
}

import type { ScriptNode, WordNode } from "just-bash";
import { forEachNode } from "../syntax.js";

type Braces = Extract<WordNode["parts"][number], { type: "BraceExpansion" }>;
type Item = Braces["items"][number];

/** just-bash ends a range after this many numbers, and says nothing. */
const RANGE_LENGTH = 10_000;
/** Enough of them to pass its limit on a whole expansion, which it does report. */
const MAX_RANGES = 11;

/** Writes a long range, as in `{1..25000}`, as several short ones. */
export function splitLongRanges(script: ScriptNode): void {
  forEachNode(script, (node) => {
    if (node.type === "BraceExpansion") (node as Braces).items = (node as Braces).items.flatMap(split);
  });
}

function split(item: Item): Item[] {
  if (item.type !== "Range" || typeof item.start !== "number" || typeof item.end !== "number") return [item];
  const { start, end } = item;
  const stride = (end < start ? -1 : 1) * Math.abs(item.step || 1) * RANGE_LENGTH;
  const count = Math.min(Math.floor((end - start) / stride) + 1, MAX_RANGES);
  return Array.from({ length: count }, (_, at) => ({ ...item, start: start + at * stride }));
}

import type { Block } from "../backend/backend.js";
import type { RankedLine } from "../backend/ranking.js";
import { type Bytes, countNewlines, toBytes, toText } from "../bytes.js";
import type { Range } from "./passages.js";
import { termsOf } from "./terms.js";

/** A later line must hold this much more of the query, since reading goes on from the line given. */
const LEAD_OF_LATER_LINE = 1.3;
/** A rule, a fence, or a tag with nothing in it. */
const SAYS_NOTHING = /^(?:\xef\xbb\xbf)?[^\w\x80-\xff]*$|^\s*(?:<\/?\w+>?|```.*)\s*$/;

/** The line of a passage with the most of the query, or else its first with words. `blocks` cover the passage. */
export function bestLine(
  blocks: readonly Block[],
  { start, end }: Range,
  weights: ReadonlyMap<string, number>,
): Pick<RankedLine, "line" | "text" | "offset"> {
  const covering = blocks.filter(({ offset, text }) => offset < end && offset + text.length > start);
  const passage = covering.map(({ offset, text }) => text.slice(Math.max(0, start - offset), end - offset)).join("");
  const [first] = covering;
  const firstLine = first ? 1 + first.line + countNewlines(first.text, 0, start - first.offset) : 1;
  const lines = passage.replace(/^\xef\xbb\xbf/, "").split("\n");
  let best = { at: 0, weight: -1, offset: 0 };
  for (const [at, line] of lines.entries()) {
    if (SAYS_NOTHING.test(line)) continue;
    const { weight, offset } = weigh(line, weights);
    if (weight > LEAD_OF_LATER_LINE * best.weight) best = { at, weight, offset };
  }
  return { line: firstLine + best.at, text: lines[best.at], offset: best.offset };
}

function weigh(line: Bytes, weights: ReadonlyMap<string, number>): { weight: number; offset: number } {
  const text = toText(line);
  const lowered = text.toLowerCase();
  let [weight, offset, heaviest] = [0, 0, 0];
  for (const [term, termWeight] of weights) {
    const at = lowered.indexOf(term);
    if (at < 0 || !termsOf(text.slice(Math.max(0, at - 8), at + term.length + 16)).includes(term)) continue;
    weight += termWeight;
    if (termWeight > heaviest) [heaviest, offset] = [termWeight, toBytes(text.slice(0, at)).length];
  }
  return { weight, offset };
}

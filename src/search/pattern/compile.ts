import { NEWLINE } from "./char-set.js";
import { TEXT_END, TEXT_START } from "./edges.js";
import { Meter } from "./engine/meter.js";
import { lazy } from "./lazy.js";
import { Matcher } from "./matcher.js";
import type { Pattern, PatternOptions } from "./pattern.js";
import { planOf } from "./planner.js";
import { LineFinder } from "./scan/line-finder.js";
import { parsePatterns } from "./syntax/parse.js";
import { type Node, someNode } from "./tree.js";

/** Compiles alternatives, as given by several -e. Only parsing happens now: each engine is built on first use. */
export function compilePattern(patterns: readonly string[], options: PatternOptions): Pattern {
  const parsed = parsePatterns(patterns, options);
  const meter = new Meter();
  const matcher = new Matcher(parsed, meter);
  const plan = lazy(() => planOf(parsed.tree));
  const asciiFinder = lazy(() => new LineFinder(parsed, true, matcher, meter));
  const utf8Finder = lazy(() => new LineFinder(parsed, false, matcher, meter));
  return {
    get plan() {
      return plan();
    },
    spansLines: (options.subject ?? "line") !== "line" && someNode(parsed.tree, seesOtherLines),
    groupNames: parsed.groupNames,
    groupCount: parsed.groupCount,
    warnings: parsed.warnings,
    findLine(text, from, ascii) {
      const at = (ascii ? asciiFinder() : utf8Finder()).find(text, from);
      meter.spend(((at < 0 ? text.length : at) - from) >> 2);
      return at;
    },
    find: (text, from) => matcher.find(text, from),
    captures: (text, match) => matcher.captures(text, match),
    guard(deadline, work) {
      // A short pattern with large counts builds engines as big as a long one's.
      deadline.willCompile(parsed.size);
      return meter.guard(deadline, work);
    },
  };
}

function seesOtherLines(node: Node): boolean {
  if (node.type === "char") return node.set.has(NEWLINE);
  return node.type === "edge" && (node.edge === TEXT_START || node.edge === TEXT_END);
}

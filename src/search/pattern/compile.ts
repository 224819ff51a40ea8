import { ALL } from "../../backend/plan.js";
import { NEWLINE } from "./char-set.js";
import { TEXT_END, TEXT_START } from "./edges.js";
import { Matcher } from "./engine/matcher.js";
import { Meter } from "./engine/meter.js";
import type { Pattern, PatternOptions } from "./pattern.js";
import { parsePatterns } from "./syntax/parse.js";
import { type Node, someNode } from "./tree.js";

export function compilePattern(patterns: readonly string[], options: PatternOptions): Pattern {
  const parsed = parsePatterns(patterns, options);
  const meter = new Meter();
  const matcher = new Matcher(parsed, meter);
  return {
    plan: ALL,
    spansLines: (options.subject ?? "line") !== "line" && someNode(parsed.tree, seesOtherLines),
    groupNames: parsed.groupNames,
    groupCount: parsed.groupCount,
    warnings: parsed.warnings,
    findLine(text, from) {
      for (let at = from; at < text.length; ) {
        const newline = text.indexOf("\n", at);
        const end = newline < 0 ? text.length : newline;
        if (matcher.find(text.slice(at, end), 0)) return at;
        at = end + 1;
      }
      return -1;
    },
    find: (text, from) => matcher.find(text, from),
    captures: (text, match) => matcher.captures(text, match),
    guard: (deadline, work) => meter.guard(deadline, work),
  };
}

function seesOtherLines(node: Node): boolean {
  if (node.type === "char") return node.set.has(NEWLINE);
  return node.type === "edge" && (node.edge === TEXT_START || node.edge === TEXT_END);
}

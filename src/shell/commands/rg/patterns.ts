import { splitLines } from "../../../bytes.js";
import { GrepfsError, invalid } from "../../../errors.js";
import { compilePattern } from "../../../search/pattern/compile.js";
import type { Pattern, PatternOptions } from "../../../search/pattern/pattern.js";
import type { Inputs } from "../grep/inputs.js";
import { isOn, type RgArguments } from "./flags.js";
import { osError } from "./operands.js";
import { choiceOf, type RgOptions } from "./options.js";

/** From -e and -f, or else from the first operand, which it removes. */
export async function takePatterns(args: RgArguments, inputs: Inputs): Promise<string[]> {
  if (!args.has("regexp") && !args.has("file")) {
    if (args.operands.length === 0) throw invalid("ripgrep requires at least one pattern to execute a search");
    return args.operands.splice(0, 1);
  }
  const lists: string[][] = [];
  for (const { name, value = "" } of args.options) {
    if (name === "regexp") lists.push([value]);
    else if (name === "file") lists.push(splitLines((await inputs.readText(value, osError)).replaceAll("\r\n", "\n")));
  }
  return [...new Set(lists.flat())];
}

export function compile(patterns: readonly string[], args: RgArguments, options: RgOptions): Pattern {
  const multiline = isOn(args, "multiline") === true && !options.stopOnNonmatch;
  const shared: Omit<PatternOptions, "syntax"> = {
    dialect: "ripgrep",
    casing: args.lastOf("sensitive", "insensitive", "smart"),
    extent: args.lastOf("word", "line"),
    subject: multiline || options.terminator === "\0" ? "lines" : "line",
    dotAll: multiline && isOn(args, "dotAll"),
    crlf: options.crlf,
    unicode: isOn(args, "unicode"),
  };
  const engine = engineOf(args);
  if (isOn(args, "fixed")) return compilePattern(patterns, { ...shared, syntax: "fixed" });
  if (engine === "default" && options.binary !== "text" && patterns.some(spellsNul)) {
    throw invalid('pattern contains "\\0" but it is impossible to match: search binary files as text with -a');
  }
  try {
    return compilePattern(patterns, { ...shared, syntax: engine === "pcre2" ? "perl" : "rust" });
  } catch (error) {
    if (engine !== "auto" || !(error instanceof GrepfsError) || error.code !== "invalid_input") throw error;
    return compilePattern(patterns, { ...shared, syntax: "perl" });
  }
}

/** Inside brackets a NUL is usually the end of a range, as in `[^\x00-\x7f]`, and does no harm. */
function spellsNul(pattern: string): boolean {
  let depth = 0;
  for (const [token, nul] of pattern.matchAll(/\\(x00|u0000|x\{0+\})|\\.|[[\]]/gs)) {
    if (nul && depth === 0) return true;
    depth = token === "[" ? depth + 1 : token === "]" ? Math.max(0, depth - 1) : depth;
  }
  return false;
}

function engineOf(args: RgArguments): "default" | "pcre2" | "auto" {
  const last = args.lastOf("engine", "pcre2", "no pcre2", "hybrid", "no hybrid");
  if (last === "engine") return choiceOf(args.value("engine") as string, ["default", "pcre2", "auto"], "--engine");
  return last === "pcre2" ? last : last === "hybrid" ? "auto" : "default";
}

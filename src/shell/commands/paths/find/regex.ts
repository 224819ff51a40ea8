import { toBytes } from "../../../../bytes.js";
import { GrepfsError, invalid } from "../../../../errors.js";
import type { Search, Test } from "./expression.js";

const TYPES = new Map<string, "emacs" | "basic" | "extended">([
  ["findutils-default", "emacs"],
  ["ed", "basic"],
  ["emacs", "emacs"],
  ["gnu-awk", "extended"],
  ["grep", "basic"],
  ["posix-awk", "extended"],
  ["awk", "extended"],
  ["posix-basic", "basic"],
  ["posix-egrep", "extended"],
  ["egrep", "extended"],
  ["posix-extended", "extended"],
  ["posix-minimal-basic", "basic"],
  ["sed", "basic"],
]);

export function checkRegexType(type: string): string {
  if (TYPES.has(type)) return type;
  const valid = [...TYPES.keys()].map((name) => `‘${name}’`).join(", ");
  throw invalid(`Unknown regular expression type ‘${type}’; valid types are ${valid}.`);
}

const EMACS_TO_BASIC: Record<string, string> = {
  "+": "\\+",
  "?": "\\?",
  "\\+": "+",
  "\\?": "?",
  "\\{": "{",
  "\\}": "}",
};

/** Emacs syntax is basic syntax with bare `+` and `?`, and with neither intervals nor named classes. */
function emacsToBasic(source: string): string {
  return source.replace(/\[\^?\]?[^\]]*\]?|\\.|[+?]/gs, (token) =>
    token.startsWith("[")
      ? `[${token.slice(1).replace(/\[(?=[:=.])/g, "[.[.]")}`.replace(/^\[:/, "[[.:.]")
      : (EMACS_TO_BASIC[token] ?? token),
  );
}

/** The pattern must match the whole path. */
export async function regexTest(source: string, ignoreCase: boolean, { regexType, call }: Search): Promise<Test> {
  const { compilePattern } = await import("../../../../search/pattern/compile.js");
  const type = TYPES.get(regexType);
  try {
    const pattern = compilePattern([type === "emacs" ? emacsToBasic(source) : source], {
      syntax: type === "extended" ? type : "basic",
      casing: ignoreCase ? "insensitive" : "sensitive",
      extent: "line",
      subject: "record",
    });
    return ({ path }) => pattern.guard(call.deadline, () => pattern.find(toBytes(path), 0) !== undefined);
  } catch (error) {
    if (!(error instanceof GrepfsError) || error.code !== "invalid_input") throw error;
    throw invalid(`failed to compile regular expression '${source}': ${error.message}`);
  }
}

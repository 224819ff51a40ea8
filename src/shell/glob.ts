import { MAX_PATH_BYTES } from "../limits.js";

const WILDCARD = /[*?[\\]/;
/** A run of stars, a bracket expression, an escaped character, or any other. */
const TOKEN = /\*+|\[([!^]?)((?:\]|(?![\]!^])|(?<=[!^])(?!\]))(?:\[:[a-z]+:\]|\\.|(?!\[:[a-z]+:\])[^\]\\])*)\]|\\?./gsu;
const BRACKET_ITEM = /\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?/gsu;

const CLASSES = new Map(
  Object.entries({
    alnum: "\\p{Alphabetic}\\p{Nd}",
    alpha: "\\p{Alphabetic}",
    blank: " \\t",
    cntrl: "\\p{Cc}",
    digit: "0-9",
    graph: "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}",
    lower: "\\p{Lowercase}",
    print: "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Zs}",
    punct: "\\p{P}\\p{S}",
    space: "\\s",
    upper: "\\p{Uppercase}",
    xdigit: "0-9A-Fa-f",
  }),
);

function hasWildcard(glob: string): boolean {
  return WILDCARD.test(glob);
}

/** As fnmatch with no flags: wildcards also match `/` and a leading dot, and an unclosed `[` is itself. */
export function compileGlob(glob: string, { ignoreCase = false } = {}): (text: string) => boolean {
  if (!ignoreCase) {
    if (!hasWildcard(glob)) return (text) => text === glob;
    const suffix = glob.slice(1);
    if (glob.startsWith("*") && !hasWildcard(suffix)) return (text) => text.endsWith(suffix);
  }
  // No path is that long, even after an operand, and V8 would refuse the expression.
  if (glob.length > 2 * MAX_PATH_BYTES && leastLength(glob) > 2 * MAX_PATH_BYTES) return () => false;
  const runs = runsBetweenStars(glob);
  const flags = ignoreCase ? "isu" : "su";
  // Each run has a fixed length, so its first place is always the best, and nothing needs to be tried twice.
  const steps = runs.map(
    (run, index) => new RegExp(index === runs.length - 1 ? `${run}$` : run, flags + (index === 0 ? "y" : "g")),
  );
  return (text) => {
    let at = 0;
    for (const step of steps) {
      step.lastIndex = at;
      if (!step.test(text)) return false;
      at = step.lastIndex;
    }
    return true;
  };
}

function leastLength(glob: string): number {
  return (glob.match(TOKEN) ?? []).filter((token) => !token.startsWith("*")).length;
}

function runsBetweenStars(glob: string): string[] {
  const runs = [""];
  for (const [token, negation, items] of glob.matchAll(TOKEN)) {
    if (token.startsWith("*")) runs.push("");
    else if (items !== undefined) runs[runs.length - 1] += `[${negation && "^"}${bracketItems(items)}]`;
    else runs[runs.length - 1] += token === "?" ? "." : literal(token.replace(/^\\(?=.)/s, ""));
  }
  return runs;
}

function bracketItems(items: string): string {
  return items.replace(BRACKET_ITEM, (_, name: string | undefined, low: string, high: string | undefined) => {
    if (name !== undefined) return CLASSES.get(name) ?? "";
    if (high === undefined) return literal(low);
    return codeOf(low) <= codeOf(high) ? `${literal(low)}-${literal(high)}` : "";
  });
}

function literal(character: string): string {
  return `\\u{${codeOf(character).toString(16)}}`;
}

function codeOf(character: string): number {
  return character.codePointAt(0) as number;
}

import type { Bytes } from "../../../bytes.js";
import type { Lines } from "../../../search/lines.js";
import { findAll } from "../../../search/matches.js";
import type { Match, Pattern } from "../../../search/pattern/pattern.js";
import type { RgOptions } from "./options.js";

/** A match, counted from the start of its first line. */
export interface Hit extends Match {
  readonly replacement?: Bytes;
}

const REFERENCE = /\$(?:\$|(\w+)|\{(\w+)\})/g;

/** Finds the matches in lines that the search has reported. */
export class HitFinder {
  constructor(
    private readonly pattern: Pattern,
    private readonly options: RgOptions,
  ) {}

  find(lines: Lines, row: number, rows: number): Hit[] {
    const { pattern, options } = this;
    if (pattern.spansLines && options.terminator === "\n" && !options.invert) {
      const start = lines.starts[row];
      return this.within(lines.text, start, findAll(pattern, lines.text, start, lines.starts[row + rows] - 1));
    }
    const content = lines.content(row);
    const text = options.crlf && content.endsWith("\r") ? content.slice(0, -1) : content;
    // An empty match at the very end of a file belongs to no line.
    const last = Math.min(text.length, lines.starts[row + 1] - lines.starts[row] - 1);
    return this.within(text, 0, findAll(pattern, text, 0, last));
  }

  private within(text: Bytes, start: number, matches: Match[]): Hit[] {
    const { replacement } = this.options;
    if (start === 0 && replacement === undefined) return matches;
    return matches.map((match) => ({
      start: match.start - start,
      end: match.end - start,
      replacement: replacement && this.expand(replacement, text, match),
    }));
  }

  private expand(template: Bytes, text: Bytes, match: Match): Bytes {
    if (!template.includes("$")) return template;
    const groups = this.pattern.captures(text, match);
    return template.replace(REFERENCE, (_, bare: string | undefined, braced: string | undefined) => {
      const name = bare ?? braced;
      if (name === undefined) return "$";
      const group = groups[/^\d+$/.test(name) ? Number(name) : (this.pattern.groupNames.get(name) ?? -1)];
      return group ? text.slice(group.start, group.end) : "";
    });
  }
}

/** The text with each hit replaced, and where the replacements are in it. */
export function replaceHits(text: Bytes, hits: readonly Hit[]): [Bytes, Match[]] {
  let replaced = "";
  let at = 0;
  const places = hits.map(({ start, end, replacement = "" }) => {
    replaced += text.slice(at, start) + replacement;
    at = end;
    return { start: replaced.length - replacement.length, end: replaced.length };
  });
  return [replaced + text.slice(at), places];
}

import type { Bytes } from "../../../bytes.js";
import type { Match } from "../../../search/pattern/pattern.js";
import type { RgOptions } from "./options.js";

export const Color = { path: "\x1b[35m", line: "\x1b[32m", column: "", match: "\x1b[1m\x1b[31m" } as const;

export function paint({ color }: RgOptions, text: Bytes, code: string): Bytes {
  return color ? `\x1b[0m${code}${text}\x1b[0m` : text;
}

export function showPath(options: RgOptions, name: Bytes): Bytes {
  const { pathSeparator } = options;
  return paint(options, pathSeparator === "/" ? name : name.split("/").join(pathSeparator), Color.path);
}

/** A path on a line of its own. */
export function pathLine(options: RgOptions, name: Bytes, lineEnd = options.lineEnd): Bytes {
  return showPath(options, name) + (options.nullAfterName ? "\0" : lineEnd);
}

/** `text` from `start` to `end`, with its matches in colour. Matches that touch are painted as one. */
export function highlight(options: RgOptions, text: Bytes, { start, end }: Match, matches: readonly Match[]): Bytes {
  if (!options.color) return text.slice(start, end);
  let painted = "";
  let run = "";
  let at = start;
  const endRun = () => run && paint(options, run, Color.match);
  for (const match of matches) {
    const [from, to] = [Math.max(match.start, at), Math.min(match.end, end)];
    if (from >= to) continue;
    if (from > at) {
      painted += endRun() + text.slice(at, from);
      run = "";
    }
    run += text.slice(from, to);
    at = to;
  }
  return painted + endRun() + text.slice(at, end);
}

import { posix } from "node:path";
import { GrepfsError } from "../errors.js";
import { MAX_PATH_BYTES } from "../limits.js";
import { resolvePath } from "../tree/paths.js";
import type { SearchQuery } from "./types.js";

/* Every door passes its arguments on unchecked, so these take anything. Models often send null for "not given". */

export function invalid(problem: string): GrepfsError {
  return new GrepfsError("invalid_path", problem);
}

export function toPath(path: unknown): string {
  if (typeof path !== "string" || !path.startsWith("/")) throw invalid('path must be absolute, such as "/guides"');
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) throw invalid(`the path is over ${MAX_PATH_BYTES} bytes`);
  if (path.includes("\0")) throw invalid("the path holds a NUL");
  if (/^\.\.(?:\/|$)/.test(posix.normalize(`.${path}`))) throw invalid("the path leads above /");
  return resolvePath("/", path);
}

/** A value over `most` is capped, as AFI allows. */
export function toCount(name: string, value: unknown, { least = 0, most = Infinity, usual = 0 } = {}): number {
  if (value === undefined || value === null) return usual;
  if (Number.isInteger(value) && (value as number) >= least) return Math.min(value as number, most);
  throw invalid(`${name} must be a whole number, ${least} or more`);
}

export function toGlob(glob: unknown): string {
  if (glob === undefined || glob === null) return "*";
  if (typeof glob === "string" && glob.length <= MAX_PATH_BYTES) return glob || "*";
  throw invalid(`glob must be a string of at most ${MAX_PATH_BYTES} characters, such as "*.md"`);
}

export function toQuery(query: unknown): SearchQuery {
  if (query === "") throw invalid("the query is empty");
  if (typeof query === "string") return query;
  const { regex, flags, semantic, threshold } = Object(query) as Record<string, unknown>;
  if (typeof regex === "string" && semantic === undefined) {
    const given = flags ?? "";
    if (typeof given === "string" && /^[imsu]{0,4}$/.test(given)) return { regex, flags: given };
    throw invalid("flags must be letters from i, m, s and u");
  }
  if (typeof semantic === "string" && regex === undefined) {
    if (threshold === undefined || threshold === null) return { semantic };
    if (typeof threshold === "number" && threshold >= 0 && threshold <= 1) return { semantic, threshold };
    throw invalid("threshold must be a number from 0 to 1");
  }
  throw invalid('query must be a string, {"regex": "...", "flags": "i"} or {"semantic": "..."}');
}

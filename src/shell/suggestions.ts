import { posix } from "node:path";
import { MAX_PATH_BYTES } from "../limits.js";
import type { Entry } from "../tree/entry.js";
import { baseName, isWithin, parentPath } from "../tree/paths.js";
import type { View } from "../tree/view.js";
import type { Files } from "./files.js";
import { PROBLEMS, type Problem } from "./fs/errno.js";
import { quoteName } from "./quote-name.js";

const MAX_SUGGESTIONS = 3;
/** For each command. A few are all that a reader needs, and thousands of missing operands then cost no more. */
const MAX_SEARCHES = 5;

const searches = new WeakMap<object, number>();
/** Held weakly: an index is as big as its view, and quick to build again. */
const indexes = new WeakMap<View, WeakRef<Map<string, Entry[]>>>();

/** A line for stderr that names visible paths close to a missing one, or else nothing. */
export function hintFor(call: { readonly files: Files }, typed: string, problem: Problem): string {
  const count = searches.get(call) ?? 0;
  if (problem !== PROBLEMS.ENOENT || typed === "" || typed.length > MAX_PATH_BYTES || count === MAX_SEARCHES) return "";
  searches.set(call, count + 1);
  const { files } = call;
  const paths = closestPaths(files, files.resolve(typed));
  if (paths.length === 0) return "";
  const shown = paths
    .slice(0, MAX_SUGGESTIONS)
    .map((path) =>
      !typed.startsWith("/") && isWithin(path, files.cwd) ? posix.relative(files.cwd, path) || "." : path,
    );
  const rest = paths.length > shown.length ? ` (and ${paths.length - shown.length} more)` : "";
  return `hint: did you mean ${shown.map(quoteName).join(" or ")}${rest}?\n`;
}

/** Those in the same directory, or else the rest, best first. */
function closestPaths(files: Files, missing: string): string[] {
  const wanted = fold(missing);
  const name = baseName(wanted);
  const index = indexOf(files.documents.view);
  const candidates = [...new Set([stemOf(name), name])]
    .flatMap((stem) => index.get(stem) ?? [])
    .map((entry) => files.pathOf(entry))
    .map((path) => ({ path, folded: fold(path) }));
  const near = candidates.filter(({ folded }) => parentPath(folded) === parentPath(wanted));
  // Elsewhere, `setup.md` may be `setup.mdx`, but `setup.py` is another file.
  const isAlike = (other: string) => other.startsWith(name) || (other.includes(".") && name.startsWith(other));
  const directories = parentPath(wanted).split("/");
  return (near.length > 0 ? near : candidates.filter(({ folded }) => isAlike(baseName(folded))))
    .map(({ path, folded }) => ({ path, distance: distanceBetween(parentPath(folded).split("/"), directories) }))
    .sort((a, b) => a.distance - b.distance)
    .map(({ path }) => path);
}

/** How many directory names only one of the two paths has. */
function distanceBetween(a: readonly string[], b: readonly string[]): number {
  return a.filter((name) => name && !b.includes(name)).length + b.filter((name) => name && !a.includes(name)).length;
}

function fold(text: string): string {
  return text.normalize().toLowerCase().replaceAll("_", "-");
}

function stemOf(name: string): string {
  const dot = name.lastIndexOf(".");
  return dot > 0 ? name.slice(0, dot) : name;
}

function indexOf(view: View): Map<string, Entry[]> {
  const known = indexes.get(view)?.deref();
  if (known) return known;
  const index = new Map<string, Entry[]>();
  const directories = [view.root];
  for (const directory of directories) {
    for (const entry of view.children(directory)) {
      const stem = stemOf(fold(entry.name));
      if (!index.get(stem)?.push(entry)) index.set(stem, [entry]);
      if (entry.kind === "directory") directories.push(entry);
    }
  }
  indexes.set(view, new WeakRef(index));
  return index;
}

import { posix } from "node:path";

const SLASH = 0x2f;

/** Ranks UTF-16 units so that strings compare by code point, with `/` before everything. */
function rank(unit: number): number {
  if (unit === SLASH) return 0;
  return unit >= 0xd800 && unit < 0xe000 ? unit + 0x10000 : unit;
}

/** The order of a depth-first walk that sorts each directory by bytes, as `LC_ALL=C.UTF-8` does. */
export function comparePaths(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    if (a.charCodeAt(i) !== b.charCodeAt(i)) return rank(a.charCodeAt(i)) - rank(b.charCodeAt(i));
  }
  return a.length - b.length;
}

/** Whether `path` is `directory` or lies under it. Both are absolute and normalised. */
export function isWithin(path: string, directory: string): boolean {
  if (directory === "/") return true;
  return (
    path.startsWith(directory) && (path.length === directory.length || path.charCodeAt(directory.length) === SLASH)
  );
}

export function joinPath(directory: string, name: string): string {
  return directory.endsWith("/") ? directory + name : `${directory}/${name}`;
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function parentPath(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

const NEEDS_NORMALISING = /(?:^|\/)\.\.?(?:\/|$)|\/\/|.\/$|^$/s;

/** Makes `path` absolute and normal. `base` already is. */
export function resolvePath(base: string, typed: string): string {
  // The form in which find and grep print paths.
  const path = typed.startsWith("./") && typed[2] !== "/" ? typed.slice(2) : typed;
  if (NEEDS_NORMALISING.test(path)) return posix.resolve(base, path);
  return path.startsWith("/") ? path : joinPath(base, path);
}

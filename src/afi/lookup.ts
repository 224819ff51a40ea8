import { GrepfsError } from "../errors.js";
import type { Entry } from "../tree/entry.js";
import type { View } from "../tree/view.js";

export function lookup(view: View, path: string): Entry {
  const entry = view.lookup(path);
  if (!entry) throw new GrepfsError("not_found", "no such file or directory");
  return entry;
}

import type { DirectoryEntry, Entry } from "../tree/entry.js";
import { joinPath } from "../tree/paths.js";
import type { Files, Soon } from "./files.js";

/** "skip" leaves out what is under a directory; "stop" ends the walk. */
export type Verdict = "skip" | "stop" | undefined;

/** `path` is the entry's path as a command prints it: the operand, then the names below it. */
export interface Visitor {
  enter(entry: Entry, path: string, depth: number): Soon<Verdict>;
  /** Called after the children of each directory that was not skipped. */
  leave?(directory: DirectoryEntry, path: string, depth: number): Soon<Verdict>;
}

interface OpenDirectory {
  readonly directory: DirectoryEntry;
  readonly path: string;
  readonly prefix: string;
  readonly children: readonly Entry[];
  next: number;
}

/** Visits `root` and everything under it, depth first and sorted. Resolves to false if the visitor stopped it. */
export async function walk(files: Files, root: Entry, rootPath: string, visitor: Visitor): Promise<boolean> {
  const open: OpenDirectory[] = [];
  let entry = root;
  let path = rootPath;
  for (;;) {
    let verdict = visitor.enter(entry, path, open.length);
    if (verdict instanceof Promise) verdict = await verdict;
    if (verdict === "stop") return false;
    if (entry.kind === "directory" && verdict !== "skip") {
      let children = files.children(entry);
      if (children instanceof Promise) children = await children;
      open.push({ directory: entry, path, prefix: path === "" ? "" : joinPath(path, ""), children, next: 0 });
    }
    let parent = open.at(-1);
    while (parent && parent.next === parent.children.length) {
      open.pop();
      verdict = visitor.leave?.(parent.directory, parent.path, open.length);
      if (verdict instanceof Promise) verdict = await verdict;
      if (verdict === "stop") return false;
      parent = open.at(-1);
    }
    if (!parent) return true;
    entry = parent.children[parent.next++];
    path = parent.prefix + entry.name;
  }
}

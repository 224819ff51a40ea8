import { GrepfsError } from "../errors.js";
import type { Access } from "./access.js";
import type { ContentFacts, DirectoryEntry, Entry, FileEntry, FileInfo } from "./entry.js";
import { baseName, comparePaths, isWithin } from "./paths.js";

/** A directory with everything in it, hidden or not. Its files are one run of `Tree.files`. */
interface Branch {
  readonly entry: DirectoryEntry;
  readonly children: Entry[];
  readonly firstFile: number;
  endFile: number;
}

/** An entry with its name, and its places in the lists and the map by path. */
const ENTRY_BYTES = 280;

/** Every file of one snapshot, whoever may see it. Anything that answers a caller goes through a `View`. */
export class Tree {
  /** In walk order. */
  readonly files: FileEntry[] = [];
  /** By directory id; the root is first. */
  readonly branches: Branch[] = [];
  /** The distinct `Access` objects of the files, and each file's index among them. */
  readonly accessClasses: Access[] = [];
  readonly accessClassOf: Uint32Array;
  /** About how much memory it takes. */
  readonly heldBytes: number;
  private byPath: Map<string, Entry> | undefined;

  /** `files` must be sorted by `comparePaths`. Files that share an `Access` object are checked together. */
  constructor(files: readonly (FileInfo & ContentFacts)[]) {
    this.accessClassOf = new Uint32Array(files.length);
    const classes = new Map<Access, number>();
    const open = [this.addBranch("/", undefined)];
    for (const file of files) {
      const parent = this.openParent(open, file.path);
      const entry = toEntry(file, this.files.length);
      parent.children.push(entry);
      this.files.push(entry);
      if (!classes.has(file.access)) classes.set(file.access, this.accessClasses.push(file.access) - 1);
      this.accessClassOf[entry.id] = classes.get(file.access) as number;
    }
    for (const branch of open) branch.endFile = this.files.length;
    const textBytes = files.reduce((sum, { path, url = "" }) => sum + path.length + url.length, 0);
    this.heldBytes = textBytes + ENTRY_BYTES * (files.length + 2 * this.branches.length);
  }

  get root(): DirectoryEntry {
    return this.branches[0].entry;
  }

  lookup(path: string): Entry | undefined {
    if (path === "/") return this.root;
    if (!this.byPath) {
      this.byPath = new Map();
      for (const { children } of this.branches) for (const child of children) this.byPath.set(child.path, child);
    }
    return this.byPath.get(path);
  }

  /** Leaves the directories that do not hold `path` and enters those that do. */
  private openParent(open: Branch[], path: string): Branch {
    let parent = open[open.length - 1];
    while (!isWithin(path, parent.entry.path)) {
      parent.endFile = this.files.length;
      open.pop();
      parent = open[open.length - 1];
    }
    for (let end = path.indexOf("/", parent.entry.path.length + 1); end >= 0; end = path.indexOf("/", end + 1)) {
      parent = this.addBranch(path.slice(0, end), parent);
      open.push(parent);
    }
    return parent;
  }

  private addBranch(path: string, parent: Branch | undefined): Branch {
    const entry: DirectoryEntry = { kind: "directory", name: baseName(path), path, id: this.branches.length };
    const branch = { entry, children: [], firstFile: this.files.length, endFile: 0 };
    parent?.children.push(entry);
    this.branches.push(branch);
    return branch;
  }
}

/** Every entry gets the same fields in the same order, which keeps loops over files monomorphic. */
export function toEntry(file: FileInfo & ContentFacts, id: number): FileEntry {
  const { path, access, mtime, executable = false, url, pointer, size, nulAt, utf16 } = file;
  return { kind: "file", name: baseName(path), path, id, access, mtime, executable, url, pointer, size, nulAt, utf16 };
}

/** Sorts in place for `new Tree`, and refuses paths that no filesystem could hold together. */
export function sortForTree<File extends { readonly path: string }>(files: File[]): File[] {
  files.sort((a, b) => comparePaths(a.path, b.path));
  for (let i = 1; i < files.length; i++) {
    const [earlier, path] = [files[i - 1].path, files[i].path];
    if (!isWithin(path, earlier)) continue;
    const clash = path === earlier ? "appears twice" : `is a file, and also the folder of ${path}`;
    throw new GrepfsError("invalid_source", `${earlier} ${clash}: rename one of them`);
  }
  return files;
}

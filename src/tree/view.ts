import { LRUCache } from "lru-cache";
import { allows, type Caller } from "./access.js";
import type { DirectoryEntry, Entry, FileEntry } from "./entry.js";
import type { Tree } from "./tree.js";

/** A tree as one caller sees it: the same as a tree that never held the files hidden from that caller. */
export class View {
  /** The visible files, in walk order. */
  readonly files: readonly FileEntry[];
  /** For each file id, how many visible files come before it. A directory is visible if this grows across it. */
  private readonly visibleBefore: Uint32Array;

  constructor(
    private readonly tree: Tree,
    isVisible: (id: number) => boolean,
  ) {
    const files: FileEntry[] = [];
    this.visibleBefore = new Uint32Array(tree.files.length + 1);
    for (let id = 0; id < tree.files.length; id++) {
      if (isVisible(id)) files.push(tree.files[id]);
      this.visibleBefore[id + 1] = files.length;
    }
    this.files = files.length === tree.files.length ? tree.files : files;
  }

  get root(): DirectoryEntry {
    return this.tree.root;
  }

  /** `path` is absolute and normalised. */
  lookup(path: string): Entry | undefined {
    const entry = this.tree.lookup(path);
    return entry && (entry === this.root || this.shows(entry)) ? entry : undefined;
  }

  /** Sorted by name. */
  children(directory: DirectoryEntry): readonly Entry[] {
    const { children } = this.tree.branches[directory.id];
    return this.files === this.tree.files ? children : children.filter((child) => this.shows(child));
  }

  /** At any depth, in walk order. */
  filesUnder(directory: DirectoryEntry): readonly FileEntry[] {
    if (directory.id === this.root.id) return this.files;
    const { firstFile, endFile } = this.tree.branches[directory.id];
    return this.files.slice(this.visibleBefore[firstFile], this.visibleBefore[endFile]);
  }

  /** A directory takes the time of its newest visible file. */
  mtime(entry: Entry): number {
    if (entry.kind === "file") return entry.mtime;
    return this.filesUnder(entry).reduce((newest, file) => Math.max(newest, file.mtime), 0);
  }

  shows(entry: Entry): boolean {
    if (entry.kind === "file") return this.visibleBefore[entry.id + 1] > this.visibleBefore[entry.id];
    const { firstFile, endFile } = this.tree.branches[entry.id];
    return this.visibleBefore[endFile] > this.visibleBefore[firstFile];
  }
}

const BYTES_PER_FILE = 12;
/** So the views of one tree stay under 25 MB. */
const MAX_FILES_IN_VIEWS = 2_000_000;
const viewsByTree = new WeakMap<Tree, LRUCache<string, View>>();

/** About how much memory a tree and its views take. */
export function heldBytesOf(tree: Tree): number {
  return tree.heldBytes + BYTES_PER_FILE * (viewsByTree.get(tree)?.calculatedSize ?? 0);
}

/** Callers who pass the same access checks share one view. */
export function viewOf(tree: Tree, caller: Caller): View {
  let views = viewsByTree.get(tree);
  if (!views) {
    views = new LRUCache({ maxSize: MAX_FILES_IN_VIEWS, sizeCalculation: () => tree.files.length + 100 });
    viewsByTree.set(tree, views);
  }
  const groups = new Set(caller.groups);
  const allowed = Buffer.allocUnsafe(tree.accessClasses.length);
  tree.accessClasses.forEach((access, index) => {
    allowed[index] = Number(allows(access, caller.signedIn, groups));
  });
  const key = allowed.toString("latin1") + (caller.paths ? JSON.stringify(caller.paths) : "");
  let view = views.get(key);
  if (!view) {
    const inScope = caller.paths && filesWithin(tree, caller.paths);
    view = new View(tree, (id) => allowed[tree.accessClassOf[id]] === 1 && (!inScope || inScope[id] === 1));
    views.set(key, view);
  }
  return view;
}

function filesWithin(tree: Tree, paths: readonly string[]): Uint8Array {
  const within = new Uint8Array(tree.files.length);
  for (const entry of paths.map((path) => tree.lookup(path))) {
    if (entry?.kind === "file") within[entry.id] = 1;
    else if (entry) within.fill(1, tree.branches[entry.id].firstFile, tree.branches[entry.id].endFile);
  }
  return within;
}

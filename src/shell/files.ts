import type { IFileSystem } from "just-bash";
import type { Block, Candidate, ScanQuery, Span } from "../backend/backend.js";
import { joinBlocks, wholeFile } from "../backend/blocks.js";
import { asBuffer, type Bytes, fromBuffer } from "../bytes.js";
import { ANYONE } from "../tree/access.js";
import { type DirectoryEntry, type Entry, type FileEntry, factsOf, NO_NUL } from "../tree/entry.js";
import { baseName, comparePaths, joinPath, parentPath, resolvePath } from "../tree/paths.js";
import { toEntry } from "../tree/tree.js";
import { type Documents, pathInMount } from "./documents.js";
import { PROBLEMS, type Problem, problemOf } from "./fs/errno.js";

/** Documents answer at once, which keeps a walk over thousands of them free of promises. */
export type Soon<Value> = Value | Promise<Value>;

/** The id of an entry from outside the documents, such as a scratch file. Its path is a shell path. */
const OUTSIDE = -1;

export function isDocument(entry: Entry): boolean {
  return entry.id !== OUTSIDE;
}

/** Lists known to hold only documents. Searches use the same long ones again and again. */
const documentLists = new WeakSet<readonly FileEntry[]>();

export interface Mounted {
  readonly documents: Documents;
  readonly mount: string;
  /** The shell's whole filesystem, for what lies outside the documents. */
  readonly fs: IFileSystem;
  /** A directory that holds more than the documents say: a source's own `/tmp` shares its place with scratch files. */
  readonly sharedDirectory?: string;
}

/** What our commands see of the filesystem. Documents come from the tree and the index, the rest from the shell's. */
export class Files {
  private readonly directoryTimes = new Map<Entry, number>();
  private expected: { readonly paths: readonly string[]; readonly entries: readonly Entry[]; next: number } | undefined;

  constructor(
    private readonly mounted: Mounted,
    readonly cwd: string,
  ) {}

  get documents(): Documents {
    return this.mounted.documents;
  }

  get mount(): string {
    return this.mounted.mount;
  }

  /** For writing, which succeeds only in scratch space. */
  get fs(): IFileSystem {
    return this.mounted.fs;
  }

  /** The same files, seen from another working directory. */
  at(cwd: string): Files {
    return new Files(this.mounted, cwd);
  }

  resolve(path: string): string {
    return resolvePath(this.cwd, path);
  }

  /** The absolute shell path. `entry.path` leaves out the mount point. */
  pathOf(entry: Entry): string {
    if (!isDocument(entry) || this.mount === "/") return entry.path;
    return entry.path === "/" ? this.mount : this.mount + entry.path;
  }

  /** Says that these paths, which name these entries, are about to be looked up in this order. */
  expect(paths: readonly string[], entries: readonly Entry[]): void {
    this.expected = { paths, entries, next: 0 };
  }

  /** Looks up a path as the user typed it. */
  lookup(path: string): Soon<Entry | Problem> {
    const { expected } = this;
    if (expected && path === expected.paths[expected.next]) {
      const known = expected.entries[expected.next++];
      // A scratch file may have changed since.
      if (isDocument(known)) return known;
    }
    if (path === "") return PROBLEMS.ENOENT;
    const absolute = this.resolve(path);
    const entry = this.documentAt(absolute);
    if (entry && !path.includes("..") && (entry.kind === "directory" || path.endsWith(entry.name))) return entry;
    return this.lookupWithCare(path, absolute);
  }

  async lookupAll(paths: readonly string[]): Promise<(Entry | Problem)[]> {
    const found: (Entry | Problem)[] = [];
    for (const path of paths) {
      const entry = this.lookup(path);
      found.push(entry instanceof Promise ? await entry : entry);
    }
    return found;
  }

  /** Sorted by name. */
  children(directory: DirectoryEntry): Soon<readonly Entry[]> {
    return isDocument(directory) ? this.documents.view.children(directory) : this.childrenOutside(directory);
  }

  mtime(entry: Entry): number {
    if (entry.kind === "file") return entry.mtime;
    return this.directoryTimes.get(entry) ?? this.documents.view.mtime(entry);
  }

  /** Call this before using `size`: some backends learn sizes only by reading. */
  measure(files: readonly FileEntry[]): Promise<void> {
    return this.documents.snapshot.measure(files.filter(isDocument), this.documents.cost);
  }

  /** For each file, blocks that cover `span` or else all of it. Documents are fetched in one batch. */
  async read(files: readonly FileEntry[], span?: Span): Promise<Block[][]> {
    const { snapshot, cost } = this.documents;
    const documents = await snapshot.read(files.filter(isDocument), span, cost);
    if (documents.length === files.length) return documents;
    const all: Block[][] = [];
    let next = 0;
    for (const file of files) all.push(isDocument(file) ? documents[next++] : await this.readOutside(file));
    return all;
  }

  async contents(files: readonly FileEntry[]): Promise<Bytes[]> {
    return (await this.read(files)).map(joinBlocks);
  }

  /** As `Snapshot.scan`. A file outside the documents has no index, so all of it is a candidate. */
  scan(files: readonly FileEntry[], query: ScanQuery): AsyncIterable<Candidate[]> {
    const { snapshot, cost } = this.documents;
    if (!documentLists.has(files) && !files.every(isDocument)) return this.scanMixed(files, query);
    documentLists.add(files);
    return snapshot.scan(files, query, cost);
  }

  private async *scanMixed(files: readonly FileEntry[], query: ScanQuery): AsyncIterable<Candidate[]> {
    for (let start = 0, end = 1; start < files.length; start = end++) {
      if (!isDocument(files[start])) {
        const blocks = await this.readOutside(files[start]);
        if (blocks.length > 0) yield [{ index: start, blocks, withContext: blocks }];
        continue;
      }
      while (end < files.length && isDocument(files[end])) end++;
      for await (const batch of this.scan(files.slice(start, end), query)) {
        yield batch.map((candidate) => ({ ...candidate, index: start + candidate.index }));
      }
    }
  }

  /** Only documents, and only by a normal path, but always at once. */
  documentAt(absolute: string): Entry | undefined {
    const path = absolute === this.mounted.sharedDirectory ? undefined : pathInMount(absolute, this.mount);
    return path === undefined ? undefined : this.documents.view.lookup(path);
  }

  /** The kernel walks a path part by part, so `file/`, `file/x` and `missing/../file` all fail. */
  private async lookupWithCare(typed: string, absolute: string): Promise<Entry | Problem> {
    for (const { index } of typed.matchAll(/(?<=[^/])\/+\.\.(?=\/|$)/g)) {
      const passed = await this.entryAt(this.resolve(typed.slice(0, index)));
      if (typeof passed === "string") return passed;
      if (passed.kind === "file") return PROBLEMS.ENOTDIR;
    }
    const found = await this.entryAt(absolute);
    if (typeof found !== "string") return found.kind === "file" && /\/\.?$/.test(typed) ? PROBLEMS.ENOTDIR : found;
    for (let parent = parentPath(absolute); parent !== "/"; parent = parentPath(parent)) {
      if (this.documentAt(parent)?.kind === "file") return PROBLEMS.ENOTDIR;
    }
    return found;
  }

  private async entryAt(path: string): Promise<Entry | Problem> {
    const document = this.documentAt(path);
    if (document) return document;
    try {
      const { isDirectory, size, mode, mtime } = await this.fs.stat(path);
      if (!isDirectory) {
        const info = { path, access: ANYONE, mtime: mtime.getTime(), executable: (mode & 0o100) !== 0 };
        return toEntry({ ...info, size, nulAt: NO_NUL, utf16: false }, OUTSIDE);
      }
      const directory: DirectoryEntry = { kind: "directory", name: baseName(path), path, id: OUTSIDE };
      this.directoryTimes.set(directory, mtime.getTime());
      return directory;
    } catch (error) {
      const problem = problemOf(error);
      if (problem) return problem;
      throw error;
    }
  }

  private async childrenOutside(directory: DirectoryEntry): Promise<Entry[]> {
    const children: Entry[] = [];
    for (const name of (await this.fs.readdir(directory.path)).sort(comparePaths)) {
      const path = joinPath(directory.path, name);
      const child = await this.entryAt(path);
      if (typeof child === "string") continue;
      // A link to a directory could lead a walk in a circle.
      if (child.kind === "directory" && !isDocument(child) && (await this.fs.lstat(path)).isSymbolicLink) continue;
      children.push(child.name === name ? child : { ...child, name });
    }
    return children;
  }

  private async readOutside(file: FileEntry): Promise<Block[]> {
    const content = asBuffer(await this.fs.readFileBuffer(file.path));
    Object.assign(file, factsOf(content));
    return wholeFile(fromBuffer(content));
  }
}

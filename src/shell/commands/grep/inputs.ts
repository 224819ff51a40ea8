import { LRUCache } from "lru-cache";
import type { Candidate, Cost, ScanQuery } from "../../../backend/backend.js";
import { wholeFile } from "../../../backend/blocks.js";
import { type Bytes, toBytes, toText } from "../../../bytes.js";
import { GrepfsError, invalid } from "../../../errors.js";
import { scanQuery, search } from "../../../search/search.js";
import type { Receiver, SearchOptions } from "../../../search/types.js";
import { ANYONE } from "../../../tree/access.js";
import { type DirectoryEntry, type Entry, type FileEntry, NO_NUL } from "../../../tree/entry.js";
import { joinPath } from "../../../tree/paths.js";
import { toEntry } from "../../../tree/tree.js";
import type { View } from "../../../tree/view.js";
import { isDocument } from "../../files.js";
import { PROBLEMS, type Problem } from "../../fs/errno.js";
import type { Invocation } from "../../invocation.js";
import { quote } from "../../syntax.js";
import { type Visitor, walk } from "../../walk.js";

/** Chooses among what lies under a directory. */
export interface Filter {
  /** Filters with the same key choose the same documents. */
  readonly key: string;
  /** Gives a visitor for `walk`, which says "skip" to leave out a file or a directory. */
  start(root: DirectoryEntry): Visitor | Promise<Visitor>;
}

/** The files under one directory, whose names are made only when printed, or a run of files that came one by one. */
interface Group {
  readonly first: number;
  readonly files: readonly FileEntry[];
  readonly names?: readonly string[];
  /** Without `names`, a file's name is this, and then its path from `cut` on. */
  readonly lead: string;
  readonly cut: number;
  readonly named: boolean;
}

/** A short command line can name one big folder so often that the list would not fit in memory. */
const MAX_REPEATED_FILES = 1_000_000;
/** xargs may pass thousands. */
const MAX_REPORTED_ARGUMENTS = 100;

export function isStdin(operand: string): boolean {
  return operand === "-" || operand === "/dev/stdin";
}

/** As far as is known without reading it. */
export function hasNulBefore(entry: Entry, offset: number): boolean {
  return entry.kind === "file" && entry.nulAt !== NO_NUL && entry.nulAt < offset;
}

/** What one grep or rg reads: any number of operands as one list, so that they share one scan. */
export class Inputs {
  count = 0;
  private groups: Group[] = [];
  /** Content that is in no file, such as stdin. */
  private readonly inMemory = new Map<FileEntry, Bytes>();
  /** What is left of it, once asked for. */
  private stdin: { readonly content: Bytes | undefined } | undefined;
  private place = 0;
  /** The last group, while more files can join it. */
  private run: { files: FileEntry[]; names: string[]; named: boolean } | undefined;
  private readonly costBefore: Cost;

  constructor(private readonly call: Invocation) {
    this.costBefore = { ...call.files.documents.cost };
  }

  get files(): readonly FileEntry[] {
    if (this.groups.length === 1) return this.groups[0].files;
    const all: FileEntry[] = [];
    for (const { files } of this.groups) for (const file of files) all.push(file);
    return all;
  }

  /** The text of a file that an option names, such as `-f`. */
  async readText(path: string, tailOf: (problem: Problem) => string = () => ""): Promise<string> {
    if (isStdin(path)) return toText(this.takeStdin());
    const entry = await this.call.files.lookup(path);
    if (typeof entry === "string") throw invalid(`${path}: ${entry}${tailOf(entry)}`);
    if (entry.kind === "directory") throw invalid(`${path}: ${PROBLEMS.EISDIR}${tailOf(PROBLEMS.EISDIR)}`);
    return toText((await this.call.files.contents([entry]))[0]);
  }

  /** Whether something is piped in, and no option has read it. */
  hasStdin(): boolean {
    this.stdin ??= { content: this.call.plumbing.stdin() };
    return this.stdin.content !== undefined;
  }

  addFile(file: FileEntry, name: string, named = true): void {
    if (this.run?.named !== named) {
      this.run = { files: [], names: [], named };
      this.groups.push({ first: this.count, ...this.run, lead: "", cut: 0 });
    }
    this.run.files.push(file);
    this.run.names.push(name);
    this.count++;
  }

  addStdin(name: string): void {
    this.addContent(this.takeStdin(), name);
  }

  addContent(content: Bytes, name: string): void {
    const facts = { size: content.length, nulAt: content.indexOf("\0"), utf16: /^(?:\xff\xfe|\xfe\xff)/.test(content) };
    const file = toEntry({ path: "/dev/stdin", access: ANYONE, mtime: 0, ...facts }, -1);
    this.inMemory.set(file, content);
    this.addFile(file, name);
  }

  /** Adds the files under `root`, with `path` before their names. */
  async addDirectory(root: DirectoryEntry, path: string, filter: Filter | undefined): Promise<void> {
    if (!isDocument(root)) return this.walk(root, path, filter, (file, name) => this.addFile(file, name, false));
    const { view } = this.call.files.documents;
    const key = `${root.path}\0${path}\0${filter?.key}`;
    let files = filter ? listsOf(view).get(key) : view.filesUnder(root);
    if (!files) {
      const chosen: FileEntry[] = [];
      await this.walk(root, path, filter, (file) => chosen.push(file));
      listsOf(view).set(key, chosen);
      files = chosen;
    }
    this.add(files, path && joinPath(path, ""), joinPath(root.path, "").length);
  }

  /** Keeps only the files at these places, in this order. */
  rearrange(places: readonly number[]): void {
    const all = this.files.map((file, index) => ({ file, name: this.textName(index), named: this.isNamed(index) }));
    this.groups = [];
    this.run = undefined;
    this.count = this.place = 0;
    for (const place of places) this.addFile(all[place].file, all[place].name, all[place].named);
  }

  fileAt(index: number): FileEntry {
    const { files, first } = this.groupOf(index);
    return files[index - first];
  }

  nameOf(index: number): Bytes {
    return toBytes(this.textName(index));
  }

  /** Whether an operand names the file itself, and not a directory above it. */
  isNamed(index: number): boolean {
    return this.groupOf(index).named;
  }

  isInMemory(index: number): boolean {
    return this.inMemory.has(this.fileAt(index));
  }

  /** Runs the search, and reports its plan and cost to the operator. */
  async search(options: SearchOptions, receiver: Receiver): Promise<void> {
    const { name, args, host, files, deadline } = this.call;
    const scan = (all: readonly FileEntry[], query: ScanQuery) =>
      this.inMemory.size === 0 ? files.scan(all, query) : this.scanWithMemory(all, query);
    try {
      await search(this.files, scan, options, receiver, deadline);
    } finally {
      const cost = { ...files.documents.cost };
      for (const key of Object.keys(cost) as (keyof Cost)[]) cost[key] -= this.costBefore[key];
      const words = args.slice(0, MAX_REPORTED_ARGUMENTS).map((arg) => (/^[\w./=:-]+$/.test(arg) ? arg : quote(arg)));
      if (args.length > words.length) words.push("...");
      host.run.searched?.([name, ...words].join(" "), scanQuery(options).plan, cost);
    }
  }

  private textName(index: number): string {
    const { first, files, names, lead, cut } = this.groupOf(index);
    return names?.[index - first] ?? lead + files[index - first].path.slice(cut);
  }

  private takeStdin(): Bytes {
    const content = this.stdin ? this.stdin.content : this.call.plumbing.stdin();
    this.stdin = { content: undefined };
    return content ?? "";
  }

  private add(files: readonly FileEntry[], lead: string, cut: number): void {
    this.run = undefined;
    if (files.length > 0) this.groups.push({ first: this.count, files, lead, cut, named: false });
    this.count += files.length;
    if (this.count > this.call.files.documents.view.files.length + MAX_REPEATED_FILES) {
      throw new GrepfsError(
        "limit_exceeded",
        `the paths repeat over ${MAX_REPEATED_FILES} files: give each folder once`,
      );
    }
  }

  /** Callers ask in order, so this rarely moves far. */
  private groupOf(index: number): Group {
    const { groups } = this;
    while (groups[this.place].first > index) this.place--;
    while (groups[this.place].first + groups[this.place].files.length <= index) this.place++;
    return groups[this.place];
  }

  private async walk(
    root: DirectoryEntry,
    rootPath: string,
    filter: Filter | undefined,
    found: (file: FileEntry, path: string) => void,
  ): Promise<void> {
    const visitor = await filter?.start(root);
    await walk(this.call.files, root, rootPath, {
      enter: (entry, path, depth) => {
        this.call.deadline.check();
        const verdict = visitor?.enter(entry, path, depth);
        if (entry.kind === "file" && verdict === undefined) found(entry, path);
        return verdict;
      },
      leave: visitor?.leave?.bind(visitor),
    });
  }

  private async *scanWithMemory(all: readonly FileEntry[], query: ScanQuery): AsyncIterable<Candidate[]> {
    const places: number[] = [];
    const waiting: Candidate[] = [];
    all.forEach((file, index) => {
      const content = this.inMemory.get(file);
      if (content === undefined) places.push(index);
      else if (content !== "") waiting.push({ index, blocks: wholeFile(content) });
    });
    const stored = places.map((place) => all[place]);
    for await (const batch of stored.length > 0 ? this.call.files.scan(stored, query) : []) {
      yield batch.flatMap((candidate) => {
        const index = places[candidate.index];
        const earlier = waiting.splice(0, waiting.findLastIndex((other) => other.index < index) + 1);
        return [...earlier, { ...candidate, index }];
      });
    }
    yield waiting;
  }
}

/** Room for a few lists of all of a view's files, or many shorter ones. */
const LISTS_PER_VIEW = 4;
const listsByView = new WeakMap<View, LRUCache<string, readonly FileEntry[]>>();

function listsOf(view: View): LRUCache<string, readonly FileEntry[]> {
  let lists = listsByView.get(view);
  if (!lists) {
    const maxSize = LISTS_PER_VIEW * (view.files.length + 250);
    lists = new LRUCache({ maxSize, sizeCalculation: (files, key) => files.length + (key.length >> 2) + 20 });
    listsByView.set(view, lists);
  }
  return lists;
}

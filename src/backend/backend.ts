import type { Bytes } from "../bytes.js";
import type { FileEntry, FileInfo } from "../tree/entry.js";
import type { Tree } from "../tree/tree.js";
import type { Plan } from "./plan.js";
import type { DraftEmbedding, RankedLine, RankQuery } from "./ranking.js";
import type { Upkeep } from "./upkeep.js";

/** The documents of one workspace. A failure is always thrown, as a `GrepfsError`. */
export interface Backend {
  /** Files on this machine that hold the store, which indexing must leave out. */
  readonly localFiles?: readonly string[];
  /** The newest snapshot. The answer may be reused for a short, documented time. */
  current(cost: Cost): Promise<Snapshot>;
  /** Starts the next snapshot: empty for "replace", holding the current files for "amend". */
  draft(mode: "replace" | "amend", embedding?: DraftEmbedding): Promise<Draft>;
  readonly upkeep: Upkeep;
  close(): Promise<void>;
}

/** One version of the documents. It knows nothing of callers: pass it only files from their `View`. */
export interface Snapshot {
  readonly id: string;
  readonly tree: Tree;
  /** For each file, consecutive blocks that cover `span` or else the whole file. Fetches in one batch. */
  read(files: readonly FileEntry[], span: Span | undefined, cost: Cost): Promise<Block[][]>;
  /** The files that may match, in the order given, in batches of bounded size. The rest have no matching line. */
  scan(files: readonly FileEntry[], query: ScanQuery, cost: Cost): AsyncIterable<Candidate[]>;
  /** Fills in every `UNKNOWN_SIZE` among these files. */
  measure(files: readonly FileEntry[], cost: Cost): Promise<void>;
  /** The passages that best answer a query, best first. Files outside `files` affect neither the choice nor a score. */
  rank(files: readonly FileEntry[], query: RankQuery, cost: Cost, content?: ContentSource): Promise<RankedLine[]>;
  /** `rank` goes by meaning: there are vectors, and this process has their model. */
  readonly isSemantic: boolean;
  preloadIndex?(): Promise<void>;
}

/** What ranking reads files through: the snapshot itself, or one that wraps it. */
export type ContentSource = Pick<Snapshot, "read" | "scan">;

/** Whole lines of one file. Only the file's last block can lack a final newline; an empty file has no block. */
export interface Block {
  readonly text: Bytes;
  /** Bytes of the file before this block. */
  readonly offset: number;
  /** Lines of the file before this block. */
  readonly line: number;
  readonly ascii: boolean;
}

/** A range counted from 0, with `end` left out. A negative `start` counts back from the end of the file. */
export interface Span {
  readonly unit: "bytes" | "lines";
  readonly start: number;
  readonly end: number;
}

export interface ScanQuery {
  readonly plan: Plan;
  /** "line": one line meets the whole plan. "file": its leaves may lie on different lines, and files come whole. */
  readonly scope: "line" | "file";
  /** Lines of context that must come with each block that may match. */
  readonly before?: number;
  readonly after?: number;
  /** The search transcodes UTF-16 files, so they come whole, whatever the plan. */
  readonly decodesUtf16?: boolean;
  /** The reader will probably stop early, so the first batches should be small. */
  readonly stopsEarly?: boolean;
}

export function hasContext({ before, after }: ScanQuery): boolean {
  return Boolean(before || after);
}

export interface Candidate {
  /** The file's place in the list given to `scan`. */
  readonly index: number;
  /** The blocks that may match, in file order. */
  readonly blocks: readonly Block[];
  /** When context was asked for: those blocks and their neighbours, in file order. */
  readonly withContext?: readonly Block[];
}

/** Work done for a request. It reflects hidden files too, so it is for operators and never reaches a shell's output. */
export interface Cost {
  blocksConsidered: number;
  blocksRead: number;
  /** Bytes that came from the store. */
  bytesFetched: number;
  roundTrips: number;
}

export function noCost(): Cost {
  return { blocksConsidered: 0, blocksRead: 0, bytesFetched: 0, roundTrips: 0 };
}

export function addCost(total: Cost, cost: Cost): void {
  for (const key of Object.keys(total) as (keyof Cost)[]) total[key] += cost[key];
}

export interface NewFile extends Omit<FileInfo, "mtime"> {
  /** Without it, the file keeps its time while its content is the same, and otherwise gets the present. */
  readonly mtime?: number;
  /** A non-zero integer under 2^53 that changes whenever anything about the file may have changed. See `Draft.keep`. */
  readonly stamp?: number;
  /** For a pointer, its size if the operator knows it. */
  readonly size?: number;
}

/** JSON that ingest keeps with a snapshot, such as the access rules that later amendments must follow. */
export type Settings = Readonly<Record<string, unknown>>;

/** Sees the settings of a snapshot that was published after a draft began, before the draft replaces it. */
export type SettingsCheck = (newer: Settings) => void;

/** A snapshot being written. Readers see nothing of it until `publish`. */
export interface Draft {
  /** The snapshot that was current when the draft began. */
  readonly base: { readonly tree: Tree; readonly settings: Settings } | undefined;
  /** Carries a file over from the base without its content being read, if it was added with this stamp. */
  keep(path: string, stamp: number): FileEntry | undefined;
  /** Adds a file, or replaces the base's. A pointer has no content. Await each call before the next. */
  add(file: NewFile, content: Buffer | undefined): Promise<void>;
  remove(path: string): void;
  /** For a replacement: stores all content anew, in case the base's is damaged. Call it first. */
  forgetContent?(): void;
  /** An amendment fails with "conflict" if its base is no longer current. A replacement wins, unless `check` throws. */
  publish(settings: Settings, check?: SettingsCheck): Promise<Published>;
}

export interface Published {
  /** The base's id if nothing changed. */
  readonly snapshot: string;
  readonly files: number;
  readonly bytes: number;
  readonly added: number;
  readonly changed: number;
  readonly removed: number;
  /** Bytes written to the store. */
  readonly bytesWritten: number;
}

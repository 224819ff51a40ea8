import type { Candidate, ScanQuery } from "../backend/backend.js";
import type { ContentFacts, FileEntry } from "../tree/entry.js";
import type { Lines, Terminator } from "./lines.js";
import type { Pattern } from "./pattern/pattern.js";

/** `Snapshot.scan` with its cost bound, or the shell's `Files.scan`. */
export type Scan = (files: readonly FileEntry[], query: ScanQuery) => AsyncIterable<Candidate[]>;

export interface SearchOptions {
  readonly pattern: Pattern;
  /** Select the lines that do not match. */
  readonly invert?: boolean;
  /** Select at most this many lines in each file. */
  readonly maxCount?: number;
  /** Context that follows the last line under `maxCount` counts as selected where it matches, as in ripgrep. */
  readonly selectsInLastContext?: boolean;
  /** Lines of context. */
  readonly before?: number;
  readonly after?: number;
  /** Every line that is not selected is context. */
  readonly passthru?: boolean;
  readonly terminator?: Terminator;
  /** A NUL also ends a line, as both tools have it in binary files. */
  readonly splitsAtNul?: boolean;
  /** "auto" decodes files that have a byte order mark; a `TextDecoder` label decodes the others too. Default: none. */
  readonly encoding?: string;
  /** Byte offsets must leave out a byte order mark, which only a file's first block can tell. */
  readonly needsOffsets?: boolean;
  /** The receiver also hears of files that the index ruled out, as files with no selected line. */
  readonly everyFile?: boolean;
  /** The receiver will probably be done long before the last file. */
  readonly stopsEarly?: boolean;
}

/** What a receiver wants of one file: its lines, how many are selected, whether any is, or nothing. */
export type Interest = "lines" | "count" | "any" | "skip";

/** Hears of files in the order given. For each: `begin`, then `line` for the interest "lines", then `end`. */
export interface Receiver {
  /** `index` is the file's place in the list. `facts` describe its content after decoding. */
  begin(index: number, facts: ContentFacts): Interest;
  /**
   * A selected line or a line of context, each once and in order. Only a pattern that spans lines makes `rows` more
   * than 1, and `lines` is then the whole file. Returning false ends this file.
   */
  line(lines: Lines, row: number, selected: boolean, rows: number): boolean;
  end(selected: number): void;
  /** Read after each file. True ends the search. */
  readonly done: boolean;
}

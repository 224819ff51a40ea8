import { type Bytes, isAscii, toText } from "../bytes.js";
import type { Lines } from "../search/lines.js";
import { resumeAfter } from "../search/matches.js";
import type { Pattern } from "../search/pattern/pattern.js";
import { snippet } from "../search/snippet.js";
import type { Interest, Receiver } from "../search/types.js";
import { type ContentFacts, type FileEntry, NO_NUL } from "../tree/entry.js";
import { toCursor } from "./cursor.js";
import type { AfiMatch, SearchPage } from "./types.js";

interface Wanted {
  readonly limit: number;
  readonly context: number;
  /** Lines of the first file that earlier pages covered. */
  readonly passed: number;
}

/** Gathers one page of matches, and stops the search at the first match beyond it. */
export class PageReceiver implements Receiver {
  done = false;
  private readonly matches: AfiMatch[] = [];
  private path = "";
  private passed = 0;
  private firstOfFile = 0;
  /** By number, when context is wanted. */
  private readonly linesOfFile = new Map<number, Bytes>();

  constructor(
    private readonly files: readonly FileEntry[],
    private readonly pattern: Pattern,
    private readonly wanted: Wanted,
  ) {}

  begin(index: number, facts: ContentFacts): Interest {
    this.path = this.files[index].path;
    this.passed = index === 0 ? this.wanted.passed : 0;
    this.firstOfFile = this.matches.length;
    return facts.nulAt === NO_NUL ? "lines" : "skip";
  }

  line(lines: Lines, row: number, selected: boolean, rows: number): boolean {
    const { context } = this.wanted;
    if (selected && this.pattern.spansLines) this.addEachStart(lines, row, row + rows);
    else if (selected) this.add(lines, row, this.pattern.find(lines.content(row), 0)?.start ?? 0);
    const lastNeeded = this.done ? this.lastLineOfFile() + context : Infinity;
    for (let at = row; context > 0 && at < row + rows && lines.numberOf(at) <= lastNeeded; at++) {
      this.linesOfFile.set(lines.numberOf(at), lines.content(at));
    }
    return lines.numberOf(row + rows) <= lastNeeded;
  }

  end(): void {
    const { matches, wanted } = this;
    if (wanted.context === 0) return;
    for (let at = this.firstOfFile; at < matches.length; at++) {
      const { line } = matches[at];
      const context = { before: this.linesFrom(line - wanted.context), after: this.linesFrom(line + 1) };
      matches[at] = { ...matches[at], context };
    }
    this.linesOfFile.clear();
  }

  page(): SearchPage {
    const { matches } = this;
    return this.done ? { matches, next_cursor: toCursor(matches[matches.length - 1]) } : { matches };
  }

  /** Matches that touch come as one run of rows. Each row in which one starts is a result. */
  private addEachStart(lines: Lines, first: number, end: number): void {
    const { text, starts } = lines;
    for (let from = starts[first], row = first, added = -1; from < starts[end] && !this.done; ) {
      const match = this.pattern.find(text, from);
      if (!match || (match.start >= starts[end] && end < lines.count)) return;
      row = lines.rowAt(match.start, row);
      if (row > added) this.add(lines, row, match.start - starts[row]);
      added = row;
      from = resumeAfter(match, text);
    }
  }

  private add(lines: Lines, row: number, offset: number): void {
    const line = lines.numberOf(row);
    if (line <= this.passed) return;
    this.done = this.matches.length === this.wanted.limit;
    if (this.done) return;
    const content = lines.content(row);
    this.matches.push({ path: this.path, line, column: columnAt(content, offset), text: snippet(content, offset) });
  }

  private lastLineOfFile(): number {
    return this.matches.length > this.firstOfFile ? this.matches[this.matches.length - 1].line : -Infinity;
  }

  private linesFrom(first: number): string[] {
    const lines = Array.from({ length: this.wanted.context }, (_, at) => this.linesOfFile.get(first + at));
    return lines.filter((line) => line !== undefined).map((line) => snippet(line, 0));
  }
}

function columnAt(line: Bytes, offset: number): number {
  const before = line.slice(0, offset);
  return 1 + (isAscii(before) ? offset : toText(before).replace(/[\udc00-\udfff]/g, "").length);
}

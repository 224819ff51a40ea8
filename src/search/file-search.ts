import type { Block } from "../backend/backend.js";
import { type Lines, linesOf, type Terminator } from "./lines.js";
import { resumeAfter } from "./matches.js";
import type { Pattern } from "./pattern/pattern.js";
import type { Interest, Receiver, SearchOptions } from "./types.js";

/** Finds the selected lines and their context, in one file after another. Lines are counted from 0 here. */
export class FileSearch {
  private readonly pattern: Pattern;
  private readonly invert: boolean;
  private readonly terminator: Terminator;
  private readonly before: number;
  private readonly after: number;

  private wantsLines = false;
  private limit = 0;
  private selected = 0;
  private refused = false;
  /** The blocks that context comes from, and the one that it came from last. */
  private surroundings: readonly Block[] = [];
  private place = 0;
  private nextUnsent = 0;
  private afterEndsAt = 0;

  constructor(
    private readonly options: SearchOptions,
    private readonly receiver: Receiver,
  ) {
    this.pattern = options.pattern;
    this.invert = options.invert ?? false;
    this.terminator = options.terminator ?? "\n";
    this.before = options.before ?? 0;
    this.after = options.passthru ? Infinity : (options.after ?? 0);
  }

  /** Returns false if there is nothing to look for. */
  begin(interest: Interest, surroundings: readonly Block[]): boolean {
    const { maxCount = Infinity, passthru } = this.options;
    this.wantsLines = interest === "lines";
    this.limit = interest === "skip" ? 0 : interest === "any" ? Math.min(1, maxCount) : maxCount;
    this.selected = 0;
    this.refused = false;
    this.surroundings = surroundings;
    this.place = 0;
    this.nextUnsent = 0;
    this.afterEndsAt = passthru && this.wantsLines ? Infinity : 0;
    return this.limit > 0;
  }

  /** Returns false once the rest of the file is not needed. */
  search(block: Block): boolean {
    if (this.terminator !== "\n") return this.searchRecords(linesOf(block, this.terminator));
    if (this.pattern.spansLines) return this.searchAcrossLines(linesOf(block, "\n"));
    if (this.invert) return this.searchInverted(block);
    const at = this.pattern.findLine(block.text, 0, block.ascii);
    return at < 0 || (this.wantsLines ? this.sendMatching(block, at) : this.countMatching(block, at));
  }

  /** Sends the last context, and gives the number of selected lines. */
  end(): number {
    if (!this.refused) this.sendContext(this.nextUnsent, this.afterEndsAt);
    return this.selected;
  }

  private countMatching({ text, ascii }: Block, first: number): boolean {
    for (let at = first; at >= 0; ) {
      if (++this.selected >= this.limit) return false;
      const next = text.indexOf("\n", at) + 1;
      at = next > 0 && next < text.length ? this.pattern.findLine(text, next, ascii) : -1;
    }
    return true;
  }

  private sendMatching(block: Block, first: number): boolean {
    const lines = linesOf(block, "\n");
    for (let row = lines.rowAt(first, 0); row < lines.count; row = this.nextMatching(block, lines, row + 1)) {
      if (!this.select(lines, row, 1)) return false;
    }
    return true;
  }

  private searchInverted(block: Block): boolean {
    const lines = linesOf(block, "\n");
    for (let row = 0; row < lines.count; ) {
      const matching = this.nextMatching(block, lines, row);
      if (!this.selectEach(lines, row, matching)) return false;
      row = matching + 1;
    }
    return true;
  }

  /** The first matching row from `row` on, or the number of rows. */
  private nextMatching({ text, ascii }: Block, lines: Lines, row: number): number {
    const at = row < lines.count ? this.pattern.findLine(text, lines.starts[row], ascii) : -1;
    return at < 0 ? lines.count : lines.rowAt(at, row);
  }

  private searchRecords(lines: Lines): boolean {
    for (let row = 0; row < lines.count; row++) {
      if (this.isSelected(lines, row) && !this.select(lines, row, 1)) return false;
    }
    return true;
  }

  private searchAcrossLines(lines: Lines): boolean {
    let next = 0;
    for (const [first, end] of this.matchingRuns(lines)) {
      if (!(this.invert ? this.selectEach(lines, next, first) : this.select(lines, first, end - first))) return false;
      next = end;
    }
    return !this.invert || this.selectEach(lines, next, lines.count);
  }

  /** The rows that matches cover. Runs that touch are joined, and the limit counts matches. */
  private *matchingRuns(lines: Lines): Generator<[first: number, end: number]> {
    const { text } = lines;
    const lastStart = text.endsWith("\n") ? text.length - 1 : text.length;
    let run: [number, number] | undefined;
    for (let from = 0, found = 0; from < text.length && (this.invert || found < this.limit); found++) {
      const match = this.pattern.find(text, from);
      if (!match || match.start > lastStart) break;
      const first = lines.rowAt(match.start, run ? run[1] - 1 : 0);
      const end = lines.rowAt(match.end - 1, first) + 1;
      if (run && first <= run[1]) run[1] = end;
      else {
        if (run) yield run;
        run = [first, end];
      }
      from = this.invert ? lines.starts[end] : resumeAfter(match, text);
    }
    if (run) yield run;
  }

  private isSelected(lines: Lines, row: number): boolean {
    return (this.pattern.find(lines.content(row), 0) !== undefined) !== this.invert;
  }

  private selectEach(lines: Lines, first: number, end: number): boolean {
    for (let row = first; row < end; row++) if (!this.select(lines, row, 1)) return false;
    return true;
  }

  private select(lines: Lines, row: number, rows: number): boolean {
    if (!this.wantsLines) return ++this.selected < this.limit;
    const line = lines.before + row;
    if (this.nextUnsent < this.afterEndsAt) this.sendContext(this.nextUnsent, Math.min(this.afterEndsAt, line));
    if (this.before > 0) this.sendContext(Math.max(this.nextUnsent, line - this.before), line);
    this.refused ||= !this.receiver.line(lines, row, true, rows);
    this.nextUnsent = line + rows;
    this.afterEndsAt = this.after > 0 ? this.nextUnsent + this.after : 0;
    return ++this.selected < this.limit && !this.refused;
  }

  /** Sends the lines from `first` up to `end`, as far as the file goes. */
  private sendContext(first: number, end: number): void {
    const { surroundings, receiver } = this;
    const maySelect = this.selected >= this.limit && this.options.selectsInLastContext === true;
    for (let line = first; line < end && this.place < surroundings.length && !this.refused; ) {
      while (this.place + 1 < surroundings.length && surroundings[this.place + 1].line <= line) this.place++;
      const lines = linesOf(surroundings[this.place], this.terminator);
      const stop = Math.min(end, lines.before + lines.count);
      if (line >= stop) return;
      for (; line < stop && !this.refused; line++) {
        const row = line - lines.before;
        this.refused = !receiver.line(lines, row, maySelect && this.isSelected(lines, row), 1);
      }
      this.nextUnsent = line;
    }
  }
}

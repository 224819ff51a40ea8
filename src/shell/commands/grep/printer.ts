import type { Bytes } from "../../../bytes.js";
import type { Lines } from "../../../search/lines.js";
import { findAll } from "../../../search/matches.js";
import type { Match, Pattern } from "../../../search/pattern/pattern.js";
import type { GrepOptions } from "./options.js";
import { flatJoin, lineLabel, type Output } from "./output.js";

const Color = { match: "01;31", name: "35", number: "32", separator: "36" } as const;

/** Lays out grep's output. */
export class Printer {
  /** A line that is not UTF-8 was held back from the current file. */
  withheld = false;
  /** Some file has had a selected line, so the next group needs a separator. */
  hasGroup = false;
  private readonly isPlain: boolean;
  private readonly checksEncoding: boolean;
  private matchLead: Bytes = "";
  private contextLead: Bytes = "";
  private numberWidth = 0;
  private nextNumber = 0;

  constructor(
    private readonly options: GrepOptions,
    private readonly pattern: Pattern,
    private readonly output: Output,
  ) {
    this.isPlain = !options.color && !options.byteOffset && !options.initialTab;
    this.checksEncoding = options.binaryFiles !== "text";
  }

  printName(name: Bytes): void {
    this.output.write(this.paint(name, Color.name) + (this.options.nullAfterName ? "\0" : "\n"));
  }

  printCount(name: Bytes | undefined, count: number): void {
    this.output.write(`${this.lead(name, ":")}${count}\n`);
  }

  /** Call this before a file's first line. -T leaves room for numbers up to `size`. */
  beginLines(name: Bytes | undefined, size: number): void {
    const { initialTab, lineNumber } = this.options;
    this.matchLead = this.lead(name, ":");
    this.contextLead = this.lead(name, "-");
    this.numberWidth = initialTab ? String(size + Number(lineNumber)).length : 0;
    this.nextNumber = 0;
  }

  printLine(lines: Lines, row: number, selected: boolean): void {
    const { options } = this;
    const number = lines.numberOf(row);
    if (options.separator !== undefined && number !== this.nextNumber && this.hasGroup) {
      this.output.write(`${this.paint(options.separator, Color.separator)}\n`);
    }
    this.hasGroup = true;
    if (options.onlyMatching) this.printMatches(lines, row, selected);
    else {
      const line = lines.whole(row);
      if (!this.mayPrint(lines, line)) return;
      const head = this.head(lines, row, selected, 0, line.length > 1);
      this.output.write(head + (options.color ? this.highlight(lines.content(row), selected) : line));
    }
    this.nextNumber = number + 1;
  }

  private printMatches(lines: Lines, row: number, selected: boolean): void {
    const content = lines.content(row);
    for (const { start, end } of this.matchesIn(content, selected)) {
      if (start === end) continue;
      const match = content.slice(start, end);
      if (!this.mayPrint(lines, match)) return;
      const head = this.head(lines, row, selected, start, true);
      this.output.write(head + (this.paint(match, Color.match) + this.options.terminator));
    }
  }

  private highlight(content: Bytes, selected: boolean): Bytes {
    let painted = "";
    let at = 0;
    for (const { start, end } of this.matchesIn(content, selected)) {
      if (start === end) continue;
      painted += content.slice(at, start) + this.paint(content.slice(start, end), Color.match);
      at = end;
    }
    return painted + content.slice(at) + this.options.terminator;
  }

  /** Under -v, the matches are in the context. */
  private matchesIn(content: Bytes, selected: boolean): Match[] {
    return selected === this.options.invert ? [] : findAll(this.pattern, content);
  }

  private mayPrint(lines: Lines, part: Bytes): boolean {
    if (!this.checksEncoding || lines.isUtf8(part)) return true;
    this.withheld = true;
    return false;
  }

  private head(lines: Lines, row: number, selected: boolean, column: number, hasText: boolean): Bytes {
    const { lineNumber, byteOffset, initialTab } = this.options;
    let head = selected ? this.matchLead : this.contextLead;
    if (this.isPlain) return lineNumber ? head + lineLabel(lines.numberOf(row), selected) : head;
    if (lineNumber) head += this.field(lines.numberOf(row), selected);
    if (byteOffset) head += this.field(lines.offsetOf(row) + column, selected);
    return initialTab && hasText && head !== "" ? `${head}\t` : head;
  }

  private field(number: number, selected: boolean): Bytes {
    const digits = String(number).padStart(this.numberWidth);
    return this.paint(digits, Color.number) + this.paint(selected ? ":" : "-", Color.separator);
  }

  private lead(name: Bytes | undefined, mark: Bytes): Bytes {
    if (name === undefined) return "";
    return flatJoin(
      this.paint(name, Color.name),
      this.options.nullAfterName ? "\0" : this.paint(mark, Color.separator),
    );
  }

  private paint(text: Bytes, color: string): Bytes {
    return this.options.color ? `\x1b[${color}m\x1b[K${text}\x1b[m\x1b[K` : text;
  }
}

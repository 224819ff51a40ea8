import { type Bytes, toBytes, toText } from "../../../bytes.js";
import type { Lines } from "../../../search/lines.js";
import type { Match } from "../../../search/pattern/pattern.js";
import { flatJoin, lineLabel, type Output } from "../grep/output.js";
import { type Hit, replaceHits } from "./hits.js";
import type { RgOptions } from "./options.js";
import { Color, highlight, paint, pathLine, showPath } from "./style.js";

/** What one report from the search prints, after any replacement. */
interface Passage {
  readonly text: Bytes;
  readonly matches: readonly Match[];
  readonly selected: boolean;
  readonly number: number;
  readonly offset: number;
}

let graphemes: Intl.Segmenter | undefined;

/** Lays out rg's usual output. */
export class TextPrinter {
  /** Whether `print` must be given the matches in each line. */
  readonly needsHits: boolean;
  private readonly hasPlainHead: boolean;
  private readonly hasPlainBody: boolean;
  private matchLead: Bytes = "";
  private contextLead: Bytes = "";
  private nextNumber = 0;

  constructor(
    private readonly options: RgOptions,
    private readonly output: Output,
    private readonly spansLines: boolean,
  ) {
    const { color, column, vimgrep, onlyMatching, replacement, byteOffset, matchMark, contextMark } = options;
    this.needsHits = color || column || vimgrep || onlyMatching || replacement !== undefined;
    this.hasPlainHead = !color && !column && !byteOffset && matchMark === ":" && contextMark === "-";
    this.hasPlainBody = !color && !options.trim && options.maxColumns === Infinity && !options.crlf;
  }

  /** Call this before a file's first line. */
  beginFile(name: Bytes | undefined): void {
    const { options } = this;
    this.separateFiles();
    if (name !== undefined && options.heading) this.output.write(pathLine(options, name));
    const path = name === undefined || options.heading ? undefined : showPath(options, name);
    const lead = (mark: Bytes) => (path === undefined ? "" : flatJoin(path, options.nullAfterName ? "\0" : mark));
    this.matchLead = lead(options.matchMark);
    this.contextLead = options.before + options.after > 0 || options.passthru ? lead(options.contextMark) : "";
    this.nextNumber = 0;
  }

  separateFiles(): void {
    const { heading, separator, lineEnd } = this.options;
    const line = heading ? "" : separator;
    if (line !== undefined && this.output.bytesWritten > 0) this.output.write(line + lineEnd);
  }

  print(lines: Lines, row: number, rows: number, selected: boolean, hits: readonly Hit[]): void {
    const { separator, lineEnd, replacement } = this.options;
    const number = lines.numberOf(row);
    if (separator !== undefined && this.nextNumber > 0 && number > this.nextNumber) {
      this.output.write(separator + lineEnd);
    }
    this.nextNumber = number + rows;
    if (this.hasPlainHead && this.hasPlainBody && !this.needsHits && rows === 1) {
      this.output.write(this.plainHead(selected, number) + lines.whole(row));
      return;
    }
    const raw = lines.raw(row, rows);
    const [text, matches] = replacement !== undefined && hits.length > 0 ? replaceHits(raw, hits) : [raw, hits];
    const passage = { text, matches, selected, number, offset: lines.offsetOf(row) };
    if (this.spansLines && selected) this.printLines(passage);
    else this.printLine(passage);
  }

  private printLine(passage: Passage): void {
    const { onlyMatching, vimgrep } = this.options;
    const { text, matches, number, offset } = passage;
    const line = { start: 0, end: text.length };
    if (matches.length === 0 || !(onlyMatching || vimgrep)) {
      this.write(passage, number, matches[0]?.start, offset, this.body(passage, line, matches));
      return;
    }
    for (const match of matches) {
      const body = this.body(passage, onlyMatching ? match : line, [match]);
      this.write(passage, number, match.start, offset + match.start, body);
    }
  }

  /** Under -U, a match is printed line by line, and --vimgrep prints only its first. */
  private printLines(passage: Passage): void {
    const { onlyMatching, vimgrep, terminator } = this.options;
    const { text, matches, offset } = passage;
    let first = 0;
    for (let start = 0, number = passage.number; start < text.length; number++) {
      const line = { start, end: text.indexOf(terminator, start) + 1 || text.length };
      const content = this.withoutLineEnd(text, line);
      while (first < matches.length && matches[first].end <= start) first++;
      let end = first;
      while (end < matches.length && matches[end].start < line.end) end++;
      const inLine = matches.slice(first, end);
      if (matches.length === 0 || !(onlyMatching || vimgrep)) {
        this.write(passage, number, matches[0]?.start, offset + start, this.body(passage, line, inLine));
      }
      for (const match of onlyMatching || vimgrep ? inLine : []) {
        const part = { start: Math.max(start, match.start), end: Math.min(content.end, match.end) };
        if (onlyMatching && part.start < part.end) {
          this.write(passage, number, match.start, offset + match.start, this.body(passage, part, [match]));
        } else if (!onlyMatching && match.start >= start) {
          this.write(passage, number, match.start - start, offset + start, this.body(passage, content, [match]));
        }
      }
      start = line.end;
    }
  }

  private write({ selected }: Passage, number: number, column: number | undefined, offset: number, body: Bytes): void {
    const { options } = this;
    if (this.hasPlainHead) {
      this.output.write(this.plainHead(selected, number) + body);
      return;
    }
    const mark = selected ? options.matchMark : options.contextMark;
    let head = selected ? this.matchLead : this.contextLead;
    if (options.lineNumber) head += paint(options, String(number), Color.line) + mark;
    if (options.column && column !== undefined) head += paint(options, String(column + 1), Color.column) + mark;
    if (options.byteOffset) head += paint(options, String(offset), Color.column) + mark;
    this.output.write(head + body);
  }

  private plainHead(selected: boolean, number: number): Bytes {
    const lead = selected ? this.matchLead : this.contextLead;
    return this.options.lineNumber ? lead + lineLabel(number, selected) : lead;
  }

  /** One part of the passage, with a line end. */
  private body(passage: Passage, part: Match, matches: readonly Match[]): Bytes {
    const { options } = this;
    const { text } = passage;
    let { start, end } = part;
    while (options.trim && start < end && " \t\v\f\r".includes(text[start]) && text[start] !== options.lineEnd[0])
      start++;
    if (end - start > options.maxColumns) return this.longLine(passage, { start, end }, matches) + options.lineEnd;
    if (options.color && matches.length > 0) {
      return highlight(options, text, this.withoutLineEnd(text, { start, end }), matches) + options.lineEnd;
    }
    const line = text.slice(start, end);
    return end > start && text[end - 1] === options.terminator ? line : line + options.lineEnd;
  }

  private longLine({ text, matches: all, selected }: Passage, line: Match, matches: readonly Match[]): Bytes {
    const { preview, onlyMatching, maxColumns, color, vimgrep } = this.options;
    if (!preview) {
      if (all.length > 0 && !onlyMatching) return `[Omitted long line with ${all.length} matches]`;
      return `[Omitted long ${selected ? "matching" : "context"} line]`;
    }
    const end = line.start + bytesOfGraphemes(text.slice(line.start, line.end), maxColumns);
    const shown = this.withoutLineEnd(text, { start: line.start, end });
    const start = highlight(this.options, text, shown, matches);
    if (all.length === 0) return `${start} [... omitted end of long line]`;
    const counted = vimgrep && !color && !this.spansLines ? all : matches;
    const more = counted.filter((match) => match.start >= end && match.start < line.end).length;
    return `${start} [... ${more} more ${more === 1 ? "match" : "matches"}]`;
  }

  private withoutLineEnd(text: Bytes, { start, end }: Match): Match {
    if (end === start || text[end - 1] !== this.options.terminator) return { start, end };
    return { start, end: this.options.crlf && end > start + 1 && text[end - 2] === "\r" ? end - 2 : end - 1 };
  }
}

/** How many bytes the first `count` characters take, as a reader would count characters. */
function bytesOfGraphemes(line: Bytes, count: number): number {
  if (/^[^\x80-\xff]*$/.test(line.slice(0, count + 1))) return Math.min(count, line.length);
  graphemes ??= new Intl.Segmenter();
  let bytes = 0;
  let left = count;
  // Segmenting takes time for the whole text at each step, and hardly any character is longer than this.
  for (const { segment } of graphemes.segment(toText(line.slice(0, 32 * count)))) {
    if (left-- === 0) break;
    bytes += segment === "\ufffd" && !line.startsWith(toBytes(segment), bytes) ? 1 : Buffer.byteLength(segment);
  }
  return bytes;
}

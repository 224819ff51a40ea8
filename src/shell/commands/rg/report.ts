import type { Bytes } from "../../../bytes.js";
import type { Lines } from "../../../search/lines.js";
import type { Pattern } from "../../../search/pattern/pattern.js";
import type { Interest, Receiver } from "../../../search/types.js";
import { type ContentFacts, NO_NUL } from "../../../tree/entry.js";
import type { Inputs } from "../grep/inputs.js";
import type { Output } from "../grep/output.js";
import { BinaryDetector } from "./binary.js";
import { type Hit, HitFinder } from "./hits.js";
import { beginMessage, endMessage, lineMessage } from "./json.js";
import type { RgOptions } from "./options.js";
import { Stats } from "./stats.js";
import { pathLine, showPath } from "./style.js";
import { TextPrinter } from "./text-printer.js";

const NO_HITS: readonly Hit[] = [];

/** What follows from the operands. */
interface Circumstances {
  readonly withName: boolean;
  readonly numbersJson: boolean;
  /** ripgrep would hold each file whole, and not read it piece by piece. */
  readonly hasWholeFiles: boolean;
}

/** Decides what rg says of each file. */
export class Report implements Receiver {
  done = false;
  found = false;
  readonly total = new Stats();
  private readonly printer: TextPrinter;
  private readonly hitFinder: HitFinder;
  private readonly detector: BinaryDetector;
  private readonly printsLines: boolean;
  private readonly countsMatches: boolean;
  private readonly needsHits: boolean;
  private readonly usualInterest: Interest;

  private index = 0;
  private interest: Interest = "skip";
  private stats = new Stats();
  /** The file is dropped once it turns out binary, since no operand names it. */
  private quitsAtNul = false;
  private hasPrinted = false;
  private printedBefore = 0;
  private lastSelected = 0;

  constructor(
    private readonly options: RgOptions,
    private readonly circumstances: Circumstances,
    private readonly inputs: Inputs,
    private readonly output: Output,
    pattern: Pattern,
  ) {
    const { mode, quiet, stats, stopOnNonmatch } = options;
    this.printer = new TextPrinter(options, output, pattern.spansLines);
    this.hitFinder = new HitFinder(pattern, options);
    this.detector = new BinaryDetector(circumstances.hasWholeFiles);
    this.printsLines = !quiet && (mode === "lines" || mode === "json");
    this.countsMatches = mode === "countMatches" || (mode === "count" && pattern.spansLines);
    this.needsHits = stats || this.countsMatches || (this.printsLines && this.printer.needsHits);
    const readsLines = this.printsLines || this.needsHits || stopOnNonmatch;
    this.usualInterest = readsLines ? "lines" : mode === "count" && !quiet ? "count" : "any";
  }

  begin(index: number, { nulAt, size }: ContentFacts): Interest {
    const { binary } = this.options;
    this.output.reach(index);
    this.index = index;
    this.stats = new Stats();
    this.stats.bytesSearched = size;
    this.hasPrinted = false;
    this.printedBefore = this.output.bytesWritten;
    this.detector.begin(binary === "text" ? NO_NUL : nulAt);
    this.quitsAtNul = nulAt !== NO_NUL && binary === "auto" && !this.inputs.isNamed(index);
    this.interest = !this.quitsAtNul ? this.usualInterest : this.detector.isPending ? "lines" : "skip";
    if (this.interest === "skip") this.stats.bytesSearched = 0;
    return this.interest;
  }

  line(lines: Lines, row: number, selected: boolean, rows: number): boolean {
    const { options, stats } = this;
    const isBinary = this.detector.reach(lines, row, rows);
    if (isBinary && this.quitsAtNul) return false;
    const endsRun = options.stopOnNonmatch && stats.matchedLines > 0;
    if (endsRun && selected && lines.numberOf(row) !== this.lastSelected + 1) return false;
    const hits = this.needsHits && selected !== options.invert ? this.hitFinder.find(lines, row, rows) : NO_HITS;
    if (selected) {
      this.lastSelected = lines.numberOf(row);
      stats.matches += this.printsLines ? hits.length : Math.max(1, hits.length);
      stats.matchedLines += rows;
      if (stats.matchedLines === options.maxCount) stats.bytesSearched = lines.offsetOf(row + rows);
    }
    if (!this.printsLines) return this.usualInterest !== "any";
    if (options.mode === "json") this.printJson(lines, row, rows, selected, hits);
    else if (isBinary) return !selected;
    else {
      if (!this.hasPrinted) this.printer.beginFile(this.shownName());
      this.printer.print(lines, row, rows, selected, hits);
    }
    this.hasPrinted = true;
    return !this.output.full && (selected || !endsRun);
  }

  end(selected: number): void {
    const { options, stats, detector } = this;
    const count = this.interest === "lines" ? stats.matchedLines : selected;
    if (count === 0 || (this.usualInterest !== "any" && count < options.maxCount)) detector.reachEnd();
    const isDropped = this.quitsAtNul && detector.foundAt !== NO_NUL && !this.printsLines;
    if (this.printsLines && count > 0 && options.mode === "lines" && detector.foundAt !== NO_NUL) this.mentionBinary();
    // Only a file that was read shows its byte order mark, and the figures must not tell which files were.
    if (count === 0 && stats.bytesSearched > 0) stats.bytesSearched = this.inputs.fileAt(this.index).size;
    stats.searches = 1;
    stats.searchesWithMatch = Math.min(1, count);
    stats.bytesPrinted = this.output.bytesWritten - this.printedBefore;
    this.total.add(stats);
    if (!isDropped) {
      if (!options.quiet) this.summarise(count);
      this.found ||= count > 0 !== (options.mode === "unmatched");
    }
    this.done = this.output.full || (options.quiet && this.found && !options.stats);
  }

  private summarise(count: number): void {
    const { options, output } = this;
    const { mode } = options;
    if (mode === (count > 0 ? "matched" : "unmatched")) output.write(pathLine(options, this.name()));
    else if (mode === "json" && this.hasPrinted)
      output.write(endMessage(this.name(), this.detector.foundAt, this.stats));
    else if ((mode === "count" || mode === "countMatches") && (count > 0 || options.includeZero)) {
      const name = this.shownName();
      const lead = name === undefined ? "" : showPath(options, name) + (options.nullAfterName ? "\0" : ":");
      output.write(lead + (this.countsMatches ? this.stats.matches : count) + options.lineEnd);
    }
  }

  private printJson(lines: Lines, row: number, rows: number, selected: boolean, hits: readonly Hit[]): void {
    const name = this.name();
    if (!this.hasPrinted) this.output.write(beginMessage(name));
    this.output.write(
      lineMessage(name, lines, { row, rows, selected, numbered: this.circumstances.numbersJson }, hits),
    );
  }

  private mentionBinary(): void {
    const name = this.shownName();
    const lead = name === undefined ? "" : `${showPath(this.options, name)}: `;
    const what = this.quitsAtNul ? "WARNING: stopped searching binary file after match" : "binary file matches";
    if (!this.hasPrinted && this.options.sort.key === "none") this.printer.separateFiles();
    this.output.write(`${lead}${what} (found "\\0" byte around offset ${this.detector.foundAt})\n`);
  }

  private name(): Bytes {
    return this.inputs.nameOf(this.index);
  }

  private shownName(): Bytes | undefined {
    return this.circumstances.withName ? this.name() : undefined;
  }
}

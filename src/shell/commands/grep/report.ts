import { type Bytes, toText } from "../../../bytes.js";
import type { Lines } from "../../../search/lines.js";
import type { Pattern } from "../../../search/pattern/pattern.js";
import type { Interest, Receiver } from "../../../search/types.js";
import { type ContentFacts, NO_NUL } from "../../../tree/entry.js";
import type { Inputs } from "./inputs.js";
import type { GrepOptions } from "./options.js";
import type { Output } from "./output.js";
import { Printer } from "./printer.js";

/** GNU grep reads this much at a time, and takes a file for text until a read brings a NUL. */
export const READ_BYTES = 96 * 1024;
/** It cannot know the size of a pipe, so -T leaves room for the largest. */
const PIPE_SIZE = 2 ** 63;

/** Decides what grep says of each file. */
export class Report implements Receiver {
  done = false;
  selectedAny = false;
  private readonly printer: Printer;
  private index = 0;
  private interest: Interest = "skip";
  private size = 0;
  /** Lines that end after this offset are binary data. */
  private binaryFrom = Infinity;
  private hasLines = false;
  private hasBinaryMatch = false;

  constructor(
    private readonly options: GrepOptions,
    private readonly inputs: Inputs,
    private readonly output: Output,
    pattern: Pattern,
  ) {
    this.printer = new Printer(options, pattern, output);
  }

  begin(index: number, { nulAt, size }: ContentFacts): Interest {
    const { binaryFiles, terminator } = this.options;
    const isText = nulAt === NO_NUL || binaryFiles === "text" || terminator === "\0";
    this.binaryFrom = isText ? Infinity : nulAt - (nulAt % READ_BYTES);
    this.output.reach(index);
    this.index = index;
    this.size = size;
    this.hasLines = this.hasBinaryMatch = this.printer.withheld = false;
    this.interest = this.chooseInterest();
    return this.interest;
  }

  line(lines: Lines, row: number, selected: boolean): boolean {
    if (this.binaryFrom !== Infinity && lines.offsetOf(row + 1) > this.binaryFrom) {
      this.hasBinaryMatch = selected;
      return !selected;
    }
    if (this.options.mode !== "lines") return false;
    if (!this.hasLines) {
      this.printer.beginLines(this.shownName(), this.inputs.isInMemory(this.index) ? PIPE_SIZE : this.size);
      this.hasLines = true;
    }
    this.printer.printLine(lines, row, selected);
    return !this.output.full;
  }

  end(selected: number): void {
    const { mode, binaryFiles } = this.options;
    const count = this.hasBinaryMatch && binaryFiles === "without-match" ? selected - 1 : selected;
    this.selectedAny ||= count > 0;
    if (mode === "count") this.printer.printCount(this.shownName(), count);
    else if (mode === (count > 0 ? "matched" : "unmatched")) this.printer.printName(this.inputs.nameOf(this.index));
    else if (mode === "lines" && binaryFiles === "binary" && count > 0) this.mentionBinary();
    this.done = this.output.full || (mode === "quiet" && count > 0);
  }

  private chooseInterest(): Interest {
    const { mode, binaryFiles } = this.options;
    if (this.binaryFrom !== Infinity && binaryFiles === "without-match") {
      return this.binaryFrom === 0 || mode === "count" ? "skip" : "lines";
    }
    if (mode === "count") return "count";
    return mode === "lines" && this.binaryFrom > 0 ? "lines" : "any";
  }

  private mentionBinary(): void {
    if (this.interest === "lines" && !this.hasBinaryMatch && !this.printer.withheld) return;
    this.printer.hasGroup = true;
    this.output.warn(`${toText(this.inputs.nameOf(this.index))}: binary file matches`);
  }

  private shownName(): Bytes | undefined {
    return this.options.withName ? this.inputs.nameOf(this.index) : undefined;
  }
}

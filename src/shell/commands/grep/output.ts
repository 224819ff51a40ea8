import { type Bytes, countNewlines } from "../../../bytes.js";
import type { Problem } from "../../fs/errno.js";
import type { Invocation } from "../../invocation.js";

const CHUNK_BYTES = 16 * 1024;
const ANYTHING = /^/;
const MAX_CACHED_LABEL = 20_000;

interface BadOperand {
  readonly path: string;
  readonly problem: Problem;
  /** What the message says in place of the path, and after the problem. */
  readonly lead?: string;
  readonly tail?: string;
  /** How many files come before it. */
  readonly place: number;
}

/** Gathers a search's many small writes, keeps its messages in order with them, and knows when the reader has enough. */
export class Output {
  /** The next command of the pipeline reads no further. */
  full = false;
  private pending: Bytes = "";
  private flushed = 0;
  private linesLeft: number | undefined;
  private readonly badOperands: BadOperand[] = [];
  private nextBadOperand = 0;

  constructor(
    private readonly call: Invocation,
    private readonly hidesBadOperands: boolean,
  ) {
    this.linesLeft = call.plumbing.lineLimit;
  }

  get bytesWritten(): number {
    return this.flushed + this.pending.length;
  }

  write(bytes: Bytes): void {
    this.pending += bytes;
    if (this.pending.length > CHUNK_BYTES) this.flush();
    if (this.linesLeft === undefined) return;
    this.linesLeft -= countNewlines(bytes);
    this.full = this.linesLeft <= 0;
  }

  warn(message: string): void {
    this.flush();
    this.call.warn(message);
  }

  addBadOperand(operand: BadOperand): void {
    this.badOperands.push(operand);
  }

  /** Reports the bad operands that come before the file at `index`. */
  reach(index: number): void {
    const { badOperands } = this;
    while (this.nextBadOperand < badOperands.length && badOperands[this.nextBadOperand].place <= index) {
      const { path, problem, lead, tail } = badOperands[this.nextBadOperand++];
      this.flush();
      if (!this.hidesBadOperands) this.call.warnOfPath(path, problem, lead, tail);
    }
  }

  /** Gives the exit code. Under -q, the first match ends the search, and outweighs any error. */
  finish(found: boolean, quiet: boolean): number {
    this.flush();
    if (found && quiet) return 0;
    this.reach(Infinity);
    return this.badOperands.length > 0 ? 2 : found ? 0 : 1;
  }

  private flush(): void {
    // V8 flattens a string to run a regex on it, so the pieces die young and the collector never copies them.
    ANYTHING.test(this.pending);
    this.call.write(this.pending);
    this.flushed += this.pending.length;
    this.pending = "";
  }
}

const matchLabels: Bytes[] = [];
const contextLabels: Bytes[] = [];

/** `12:` or `12-`. Making these anew for each line would double the cost of printing it. */
export function lineLabel(number: number, selected: boolean): Bytes {
  const labels = selected ? matchLabels : contextLabels;
  if (number < labels.length) return labels[number];
  const mark = selected ? ":" : "-";
  while (labels.length <= Math.min(number, MAX_CACHED_LABEL)) labels.push(labels.length + mark);
  return number + mark;
}

/** Unlike `+`, this gives one piece of memory, which is faster to copy before each of a file's lines. */
export function flatJoin(name: Bytes, mark: Bytes): Bytes {
  return [name, mark].join("");
}

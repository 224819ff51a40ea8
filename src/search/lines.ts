import { isUtf8 } from "node:buffer";
import type { Block } from "../backend/backend.js";
import { type Bytes, toBuffer } from "../bytes.js";

/** What ends a line: NUL under `grep -z` and `rg --null-data`. */
export type Terminator = "\n" | "\0";

/** A block with the places of its lines. A row is a line's place in the block, counted from 0. */
export class Lines {
  readonly text: Bytes;
  /** Lines of the file before this block. */
  readonly before: number;
  readonly count: number;
  /** Where each row starts, and then the length of the text. */
  readonly starts: readonly number[];
  /** Rows that have a terminator: all, or all but the last. */
  private readonly terminated: number;
  private readonly offset: number;
  private validUtf8: boolean | undefined;

  constructor(
    block: Block,
    private readonly terminator: Terminator,
  ) {
    const { text } = block;
    const starts = [0];
    for (let at = text.indexOf(terminator); at >= 0; at = text.indexOf(terminator, at + 1)) starts.push(at + 1);
    this.terminated = starts.length - 1;
    if (starts[this.terminated] < text.length) starts.push(text.length);
    this.text = text;
    this.before = block.line;
    this.count = starts.length - 1;
    this.starts = starts;
    this.offset = block.offset;
    this.validUtf8 = block.ascii || undefined;
  }

  /** Counted from 1. */
  numberOf(row: number): number {
    return this.before + row + 1;
  }

  /** Bytes of the file before this row. */
  offsetOf(row: number): number {
    return this.offset + this.starts[row];
  }

  /** The row that holds the byte `at`, which is `from` or a later one. The end of the text is in the last row. */
  rowAt(at: number, from: number): number {
    const { starts } = this;
    const last = this.count - 1;
    let row = from;
    while (row < last && starts[row + 1] <= at) row++;
    return row;
  }

  /** The line without its terminator. */
  content(row: number): Bytes {
    return this.text.slice(this.starts[row], this.starts[row + 1] - (row < this.terminated ? 1 : 0));
  }

  /** Lines exactly as the file has them. */
  raw(row: number, rows: number): Bytes {
    return this.text.slice(this.starts[row], this.starts[row + rows]);
  }

  /** The line with a terminator, even if the file ends without one. */
  whole(row: number): Bytes {
    return row < this.terminated ? this.raw(row, 1) : this.raw(row, 1) + this.terminator;
  }

  /** Whether `part`, which was cut from this block between characters, is UTF-8. */
  isUtf8(part: Bytes): boolean {
    this.validUtf8 ??= isUtf8(toBuffer(this.text));
    return this.validUtf8 || isUtf8(toBuffer(part));
  }
}

let latest: { readonly block: Block; readonly lines: Lines } | undefined;

/** Context asks for the block in hand again and again. Keeping older tables would cost more than making them anew. */
export function linesOf(block: Block, terminator: Terminator): Lines {
  if (terminator !== "\n") return new Lines(block, terminator);
  if (latest?.block !== block) latest = { block, lines: new Lines(block, terminator) };
  return latest.lines;
}

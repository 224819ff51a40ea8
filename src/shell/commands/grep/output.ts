import { type Bytes, countNewlines } from "../../../bytes.js";
import type { Invocation } from "../../invocation.js";

const CHUNK_BYTES = 16 * 1024;
const MAX_CACHED_LABEL = 20_000;

/** Gathers a search's many small writes, and knows when the reader has had enough. */
export class Output {
  /** The next command of the pipeline reads no further. */
  full = false;
  private pending: Bytes = "";
  private flushed = 0;
  private linesLeft: number | undefined;

  constructor(private readonly call: Invocation) {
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

  flush(): void {
    // A search makes V8 flatten the string, so that its pieces die young and the collector never copies them.
    this.pending.indexOf("\n");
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

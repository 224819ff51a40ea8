import type { Block } from "../../../backend/backend.js";
import { joinBlocks, wholeFile } from "../../../backend/blocks.js";
import type { Bytes } from "../../../bytes.js";

/** Reads one input a line at a time. */
export class LineReader {
  /** Whether the line read last ended with the separator. */
  terminated = true;
  private readonly blocks: readonly Block[];
  private nextBlock = 0;
  private text: Bytes = "";
  private at = 0;

  constructor(
    blocks: readonly Block[],
    private readonly separator: string,
  ) {
    this.blocks = separator === "\n" ? blocks : wholeFile(joinBlocks(blocks));
  }

  get done(): boolean {
    return this.at >= this.text.length && this.nextBlock === this.blocks.length;
  }

  /** Call it only while the reader is not done. */
  next(): Bytes {
    if (this.at >= this.text.length) {
      this.text = this.blocks[this.nextBlock++].text;
      this.at = 0;
    }
    const start = this.at;
    const found = this.text.indexOf(this.separator, start);
    this.terminated = found >= 0;
    const end = found >= 0 ? found : this.text.length;
    this.at = end + 1;
    return this.text.slice(start, end);
  }
}

/** Writes lines. One that came without a separator gets it only if more output follows. */
export class LineWriter {
  private owesSeparator = false;

  constructor(
    private readonly sink: (bytes: Bytes) => void,
    private readonly separator: string,
  ) {}

  write(bytes: Bytes): void {
    this.sink(this.owesSeparator ? this.separator + bytes : bytes);
    this.owesSeparator = false;
  }

  writeLine(line: Bytes, terminated = true): void {
    this.write(terminated ? line + this.separator : line);
    this.owesSeparator = !terminated;
  }
}

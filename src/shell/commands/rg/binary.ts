import type { Lines } from "../../../search/lines.js";
import { NO_NUL } from "../../../tree/entry.js";

/** ripgrep reads this much at a time, and takes a file for text until a read brings a NUL. */
export const READ_BYTES = 64 * 1024;

/** Tells when ripgrep would find that the file in hand is binary. */
export class BinaryDetector {
  /** The NUL that it has found, or `NO_NUL`. */
  foundAt = NO_NUL;
  private nulAt = NO_NUL;

  /** With the whole file in memory, ripgrep looks only at its start and at the lines that it prints. */
  constructor(private readonly hasWholeFile: boolean) {}

  /** A NUL is still to be found. */
  get isPending(): boolean {
    return this.nulAt !== NO_NUL && this.foundAt === NO_NUL;
  }

  begin(nulAt: number): void {
    this.nulAt = nulAt;
    this.foundAt = nulAt < READ_BYTES ? nulAt : NO_NUL;
  }

  /** Whether the file is known to be binary by the time that these lines are found. */
  reach(lines: Lines, row: number, rows: number): boolean {
    if (!this.isPending) return this.foundAt !== NO_NUL;
    if (this.hasWholeFile) {
      const at = lines.raw(row, rows).indexOf("\0");
      if (at >= 0) this.foundAt = lines.offsetOf(row) + at;
    } else if (lines.offsetOf(row + rows) > this.nulAt - (this.nulAt % READ_BYTES)) this.foundAt = this.nulAt;
    return this.foundAt !== NO_NUL;
  }

  reachEnd(): void {
    if (!this.hasWholeFile) this.foundAt = this.nulAt;
  }
}

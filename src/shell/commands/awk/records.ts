import type { Bytes } from "../../../bytes.js";
import type { Runtime } from "./runtime.js";
import { findSeparator } from "./splitters.js";

/** Cuts one input into records, by whatever RS is at each read. */
export class RecordReader {
  private at = 0;

  constructor(
    private readonly text: Bytes,
    private readonly runtime: Runtime,
  ) {}

  /** Undefined at the end. */
  next(): Bytes | undefined {
    const { text, runtime } = this;
    const separator = runtime.recordSeparator;
    if (separator === "") while (text[this.at] === "\n") this.at++;
    const start = this.at;
    if (start >= text.length) return undefined;
    let end: number;
    if (separator.length === 1) {
      end = text.indexOf(separator, start);
      if (end < 0) end = text.length;
      this.at = end + 1;
    } else {
      const match = findSeparator(runtime.pattern(separator || "\n\n+|\n$"), text, start);
      end = match?.start ?? text.length;
      this.at = match?.end ?? text.length;
    }
    const terminator = text.slice(end, this.at);
    if (terminator !== runtime.special.RT.content) runtime.special.RT.set(terminator);
    return text.slice(start, end);
  }

  skipRest(): void {
    this.at = this.text.length;
  }
}

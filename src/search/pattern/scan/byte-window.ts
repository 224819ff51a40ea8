import type { Bytes } from "../../../bytes.js";
import type { Meter } from "../engine/meter.js";
import { memoize } from "../lazy.js";

const WINDOW_BYTES = 1 << 15;

/** A tight loop reads a typed array two or three times as fast as a string, which more than pays for the copy. */
export const windowBytes = Buffer.alloc(WINDOW_BYTES + 8);
let loads = 0;

/** The part of a text that is in `windowBytes`. A search comes back to one text after each matching line. */
class ByteWindow {
  start = 0;
  length = 0;
  private text: Bytes = "";
  private load = -1;

  /** Makes sure that it holds `size` bytes from `at` on, or all that are left. */
  cover(text: Bytes, at: number, size: number): void {
    const end = Math.min(at + size, text.length);
    if (this.load !== loads || text !== this.text || at < this.start || end > this.start + this.length) {
      this.start = at;
      this.length = windowBytes.write(text.slice(at, at + WINDOW_BYTES), "latin1");
      this.load = ++loads;
    }
    this.text = text;
  }
}

/** The scanners of one pattern, known by its meter, share a window so that they can take turns on a text. */
export const windowOf = memoize((_: Meter) => new ByteWindow());

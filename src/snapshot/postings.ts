import { KEY_COUNT } from "./grams.js";

export const BLOCK_BITS = 15;
export const BLOCK_MASK = (1 << BLOCK_BITS) - 1;
/** A word is 32 blocks of a bitmap. */
export const WORD_BITS = BLOCK_BITS - 5;
export const WORD_MASK = (1 << WORD_BITS) - 1;

/** Keys are spread over buckets by their top bits, so that the rest and a word's number fit one integer. */
const LOW_KEY_BITS = 16;
const BUCKETS = Math.ceil(KEY_COUNT / 2 ** LOW_KEY_BITS);
const EMPTY = new Int32Array(0);

/** Which blocks of one segment have which keys. Sorting in small, linear passes keeps the work in the CPU's cache. */
export class Postings {
  count = 0;
  private readonly buckets = new Array<Int32Array>(BUCKETS).fill(EMPTY);
  private readonly lengths = new Int32Array(BUCKETS);

  /** Words must come in order. */
  add(key: number, word: number, bits: number): void {
    const place = key >>> LOW_KEY_BITS;
    const length = this.lengths[place];
    const bucket = length < this.buckets[place].length ? this.buckets[place] : this.grow(place);
    bucket[length] = ((key & 0xffff) << WORD_BITS) | word;
    bucket[length + 1] = bits;
    this.lengths[place] = length + 2;
    this.count++;
  }

  /** In order of key, then word. A pair is a key less `firstKey` with `WORD_BITS` of word below it, then the bits. */
  *sortedRuns(): Generator<{ firstKey: number; pairs: Int32Array }> {
    const spare = new Int32Array(Math.max(...this.lengths));
    for (const [place, length] of this.lengths.entries()) {
      if (length === 0) continue;
      const pairs = this.buckets[place].subarray(0, length);
      sortByByte(pairs, spare, WORD_BITS);
      sortByByte(spare.subarray(0, length), pairs, WORD_BITS + 8);
      yield { firstKey: place << LOW_KEY_BITS, pairs };
      this.buckets[place] = EMPTY;
    }
  }

  private grow(place: number): Int32Array {
    const grown = new Int32Array(Math.max(256, 2 * this.buckets[place].length));
    grown.set(this.buckets[place]);
    this.buckets[place] = grown;
    return grown;
  }
}

const starts = new Int32Array(257);

/** One stable pass of a radix sort. */
function sortByByte(from: Int32Array, to: Int32Array, shift: number): void {
  starts.fill(0);
  for (let i = 0; i < from.length; i += 2) starts[((from[i] >> shift) & 0xff) + 1] += 2;
  for (let byte = 1; byte < 256; byte++) starts[byte] += starts[byte - 1];
  for (let i = 0; i < from.length; i += 2) {
    const byte = (from[i] >> shift) & 0xff;
    const at = starts[byte];
    starts[byte] = at + 2;
    to[at] = from[i];
    to[at + 1] = from[i + 1];
  }
}

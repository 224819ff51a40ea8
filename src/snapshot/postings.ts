import { KEY_COUNT } from "./grams.js";

export const BLOCK_BITS = 14;
export const BLOCK_MASK = (1 << BLOCK_BITS) - 1;

/** Keys are spread over buckets by their top bits, so that the rest and a block number fit one integer. */
const LOW_KEY_BITS = 16;
const BUCKETS = Math.ceil(KEY_COUNT / 2 ** LOW_KEY_BITS);
const EMPTY = new Int32Array(0);

/** The pairs of key and block in one segment. Sorting them in small, linear passes keeps the work in the CPU's cache. */
export class Postings {
  count = 0;
  private readonly buckets = new Array<Int32Array>(BUCKETS).fill(EMPTY);
  private readonly lengths = new Int32Array(BUCKETS);

  /** Blocks must come in order. */
  add(keys: Uint32Array, block: number): void {
    const { buckets, lengths } = this;
    for (let i = 0; i < keys.length; i++) {
      const place = keys[i] >>> LOW_KEY_BITS;
      const length = lengths[place]++;
      if (length === buckets[place].length) this.grow(place);
      buckets[place][length] = ((keys[i] & 0xffff) << BLOCK_BITS) | block;
    }
    this.count += keys.length;
  }

  /** In order of key, then block. Each number is a key less `firstKey`, then `BLOCK_BITS` of block. */
  *sortedRuns(): Generator<{ firstKey: number; sorted: Int32Array }> {
    const spare = new Int32Array(Math.max(...this.lengths));
    for (const [place, length] of this.lengths.entries()) {
      if (length === 0) continue;
      const bucket = this.buckets[place].subarray(0, length);
      sortByByte(bucket, spare, BLOCK_BITS);
      sortByByte(spare.subarray(0, length), bucket, BLOCK_BITS + 8);
      yield { firstKey: place << LOW_KEY_BITS, sorted: bucket };
      this.buckets[place] = EMPTY;
    }
  }

  private grow(place: number): void {
    const grown = new Int32Array(Math.max(256, 2 * this.buckets[place].length));
    grown.set(this.buckets[place]);
    this.buckets[place] = grown;
  }
}

/** One stable pass of a radix sort. */
function sortByByte(from: Int32Array, to: Int32Array, shift: number): void {
  const starts = new Int32Array(257);
  for (let i = 0; i < from.length; i++) starts[((from[i] >> shift) & 0xff) + 1]++;
  for (let byte = 1; byte < 256; byte++) starts[byte] += starts[byte - 1];
  for (let i = 0; i < from.length; i++) to[starts[(from[i] >> shift) & 0xff]++] = from[i];
}

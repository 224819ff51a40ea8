import { type Bytes, toBuffer } from "../../../bytes.js";
import type { Deadline } from "../../../deadline.js";

/** Byte strings in one buffer: the nth runs from `starts[n]` up to `ends[n]`. */
export interface Ranges {
  readonly bytes: Buffer;
  readonly starts: Uint32Array;
  readonly ends: Uint32Array;
}

/** Below this, counting 257 buckets costs more than comparing. */
const MIN_TO_DISTRIBUTE = 24;
const ITEMS_BETWEEN_PAUSES = 100_000;

export function rangesOf(strings: readonly Bytes[]): Ranges {
  const offsets = new Uint32Array(strings.length + 1);
  for (let index = 0; index < strings.length; index++) offsets[index + 1] = offsets[index] + strings[index].length;
  return { bytes: toBuffer(strings.join("")), starts: offsets.subarray(0, -1), ends: offsets.subarray(1) };
}

/** Compares two of the strings, which are known to share their first `depth` bytes. */
export function compareRanges({ bytes, starts, ends }: Ranges, a: number, b: number, depth = 0): number {
  const endA = ends[a];
  const endB = ends[b];
  let atA = starts[a] + depth;
  let atB = starts[b] + depth;
  for (; atA < endA && atB < endB; atA++, atB++) if (bytes[atA] !== bytes[atB]) return bytes[atA] - bytes[atB];
  return endA - atA - (endB - atB);
}

/**
 * Sorts `order`, a list of indexes into `ranges`, by their bytes, keeping equal strings in place. It looks at each byte
 * about once, where `Array.prototype.sort` calls into the runtime for every pair, and cannot be interrupted.
 */
export async function radixSort(order: Uint32Array, ranges: Ranges, deadline: Deadline): Promise<void> {
  const sorter = new Sorter(order, ranges);
  while (sorter.advance()) await deadline.pause();
}

class Sorter {
  /** Runs of `order` still to sort, as triples: start, end, and the number of bytes that their strings share. */
  private readonly pending: number[];
  private readonly spare: Uint32Array;
  /** By place in `order`: the next byte plus one, or 0 where the string has ended. */
  private readonly buckets: Uint16Array;
  private readonly bounds = new Uint32Array(257);

  constructor(
    private readonly order: Uint32Array,
    private readonly ranges: Ranges,
  ) {
    this.pending = [0, order.length, 0];
    this.spare = new Uint32Array(order.length);
    this.buckets = new Uint16Array(order.length);
  }

  /** Does a share of the work, and tells whether any is left. */
  advance(): boolean {
    const { pending } = this;
    for (let done = 0; done < ITEMS_BETWEEN_PAUSES && pending.length > 0; ) {
      const depth = pending.pop() as number;
      const end = pending.pop() as number;
      const start = pending.pop() as number;
      if (end - start < MIN_TO_DISTRIBUTE) this.insertEach(start, end, depth);
      else this.distribute(start, end, this.sharedLength(start, end, depth));
      done += end - start;
    }
    return pending.length > 0;
  }

  private insertEach(start: number, end: number, depth: number): void {
    const { order, ranges } = this;
    for (let next = start + 1; next < end; next++) {
      const item = order[next];
      let at = next;
      for (; at > start && compareRanges(ranges, order[at - 1], item, depth) > 0; at--) order[at] = order[at - 1];
      order[at] = item;
    }
  }

  private sharedLength(start: number, end: number, depth: number): number {
    const { order } = this;
    const { bytes, starts, ends } = this.ranges;
    const first = starts[order[start]];
    let shared = ends[order[start]] - first;
    for (let at = start + 1; at < end && shared > depth; at++) {
      const other = starts[order[at]];
      const most = Math.min(shared, ends[order[at]] - other);
      for (shared = depth; shared < most && bytes[first + shared] === bytes[other + shared]; ) shared++;
    }
    return shared;
  }

  private distribute(start: number, end: number, depth: number): void {
    const { order, spare, buckets, bounds } = this;
    const { bytes, starts, ends } = this.ranges;
    bounds.fill(0);
    for (let at = start; at < end; at++) {
      const item = order[at];
      const offset = starts[item] + depth;
      const bucket = offset < ends[item] ? bytes[offset] + 1 : 0;
      buckets[at] = bucket;
      spare[at] = item;
      bounds[bucket]++;
    }
    for (let bucket = 0, from = start; from < end; bucket++) {
      const size = bounds[bucket];
      if (bucket > 0 && size > 1) this.pending.push(from, from + size, depth + 1);
      bounds[bucket] = from;
      from += size;
    }
    for (let at = start; at < end; at++) order[bounds[buckets[at]]++] = spare[at];
  }
}

import type { FileEntry } from "../tree/entry.js";
import type { Manifest } from "./manifest.js";
import { BLOCK_BITS } from "./postings.js";

/** Where the blocks of a list of files are, in flat arrays: reading each file's entry would take longer than a search. */
export class FileList {
  readonly firsts: Int32Array;
  readonly ends: Int32Array;
  readonly blockCount: number = 0;
  /** The places of the segments that hold any of them. */
  readonly segments = new Set<number>();
  /** The places in the list of the files that start with a UTF-16 byte order mark. */
  readonly utf16: number[] = [];

  constructor(files: readonly FileEntry[], { firstBlocks, blockCounts }: Manifest) {
    this.firsts = new Int32Array(files.length);
    this.ends = new Int32Array(files.length);
    for (let index = 0, noted = -1; index < files.length; index++) {
      const { id, utf16 } = files[index];
      const first = firstBlocks[id];
      const end = first + blockCounts[id];
      this.firsts[index] = first;
      this.ends[index] = end;
      this.blockCount += end - first;
      if (utf16) this.utf16.push(index);
      for (let place = first >> BLOCK_BITS; first < end && place <= (end - 1) >> BLOCK_BITS; place++) {
        if (place !== noted) this.segments.add(place);
        noted = place;
      }
    }
  }

  /** The first file from `index` on that has a block among `bits`, or the length of the list. */
  nextAmong(bits: Int32Array, index: number): number {
    const { firsts, ends } = this;
    let next = index;
    while (next < firsts.length && nextSetBit(bits, firsts[next], ends[next]) === ends[next]) next++;
    return next;
  }

  include(bits: Int32Array, index: number): void {
    for (let block = this.firsts[index]; block < this.ends[index]; block++) bits[block >> 5] |= 1 << block;
  }

  /** Adds all blocks of each file that has any. */
  spread(bits: Int32Array): void {
    const { length } = this.firsts;
    for (let index = this.nextAmong(bits, 0); index < length; index = this.nextAmong(bits, index + 1)) {
      this.include(bits, index);
    }
  }
}

/** The first set bit from `from` up to `end`, or `end`. */
export function nextSetBit(bits: Int32Array, from: number, end: number): number {
  for (let at = from; at < end; at = (at | 31) + 1) {
    const word = bits[at >> 5] >> at;
    if (word !== 0) return Math.min(end, at + 31 - Math.clz32(word & -word));
  }
  return end;
}

const lists = new WeakMap<readonly FileEntry[], FileList>();

/** A view's lists last, and belong to one snapshot, so their arrays are made once. */
export function listOf(files: readonly FileEntry[], manifest: Manifest): FileList {
  let list = lists.get(files);
  if (list?.firsts.length !== files.length) {
    list = new FileList(files, manifest);
    lists.set(files, list);
  }
  return list;
}

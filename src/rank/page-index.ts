import { endianness } from "node:os";
import type { Sized } from "../backend/cache.js";
import { type Bytes, toBuffer } from "../bytes.js";
import type { Deadline } from "../deadline.js";
import { formatOf, Outline } from "./passages.js";
import { termsOf } from "./terms.js";

/*
 * A posting is 64 bits: 44 of a term's hash, 12 of a passage's place in its run, and 8 of the term's weighted count
 * there. A run is sorted postings, and is short enough to sort without holding up the event loop.
 */
const [LOW, HIGH] = endianness() === "LE" ? [0, 1] : [1, 0];
const TERM_MASK = ~0xfffff;
const MAX_COUNT = 0xff;
/** In place of a passage: the file's title, description and path. */
const ABOUT = 0xfff;
const RUN_POSTINGS = 32 * 1024;

const HEADING_WEIGHT = 2;
const TITLE_WEIGHT = 3;
const PATH_WEIGHT = 2;
const ARRAY_OVERHEAD = 200;

interface Run {
  readonly firstPassage: number;
  readonly postings: Int32Array;
  /** Where each range of hashes starts. A query visits every file, and a binary search would miss the CPU's cache at each step. */
  readonly buckets: Int32Array;
}

/** A term's hash, as it stands in a posting. */
type TermKey = readonly [high: number, low: number];

export function keyOf(term: string): TermKey {
  let [high, low] = [0x811c9dc5, 0x243f6a88];
  for (let at = 0; at < term.length; at++) {
    high = Math.imul(high ^ term.charCodeAt(at), 0x9e3779b1);
    high ^= high >>> 15;
    low = Math.imul(low + high, 0x85ebca6b);
  }
  return [high, low & TERM_MASK];
}

/** Pairs of a passage and a count. A query can find a million, which a plain array would make mostly garbage of. */
export class Findings {
  pairs = new Int32Array(16 * 1024);
  length = 0;

  add(passage: number, count: number): void {
    if (this.length === this.pairs.length) {
      const larger = new Int32Array(4 * this.length);
      larger.set(this.pairs);
      this.pairs = larger;
    }
    this.pairs[this.length++] = passage;
    this.pairs[this.length++] = count;
  }
}

/** The words of one file. It owes nothing to other files, so it outlasts their changes and tells nothing of them. */
export class PageIndex {
  private constructor(
    private readonly runs: readonly Run[],
    /** By passage. */
    readonly starts: Uint32Array,
    readonly ends: Uint32Array,
    readonly size: number,
  ) {}

  static async build(path: string, text: Bytes, deadline: Deadline): Promise<Sized<PageIndex>> {
    const outline = new Outline(text, formatOf(path));
    const runs: Run[] = [];
    const [starts, ends]: number[][] = [[], []];
    let firstPassage = 0;
    for (const { start, end, headings } of outline.passages()) {
      const place = starts.length - firstPassage;
      addWords(toBuffer(text.slice(start, end)), place, 1);
      for (const [at, heading] of headings.entries()) {
        addWords(toBuffer(heading), place, at === headings.length - 1 ? HEADING_WEIGHT : 1);
      }
      starts.push(start);
      ends.push(end);
      if (pendingCount < RUN_POSTINGS && place + 1 < ABOUT) continue;
      runs.push(takeRun(firstPassage));
      firstPassage = starts.length;
      await deadline.pause();
    }
    if (starts.length > 0) {
      addWords(toBuffer(outline.title), ABOUT, TITLE_WEIGHT);
      addWords(toBuffer(outline.description), ABOUT, 1);
      addWords(Buffer.from(path.replace(/\.\w+$/, "")), ABOUT, PATH_WEIGHT);
      runs.push(takeRun(firstPassage));
    }
    const held = runs.reduce(
      (sum, { postings }) => sum + postings.buffer.byteLength + ARRAY_OVERHEAD,
      8 * starts.length,
    );
    const value = new PageIndex(runs, Uint32Array.from(starts), Uint32Array.from(ends), text.length);
    return { value, bytes: held + 2 * ARRAY_OVERHEAD };
  }

  /** Adds a passage and a count to `found` for each that has the term. Gives its count in the title and the like. */
  find([high, low]: TermKey, found: Findings): number {
    let about = 0;
    for (const { firstPassage, postings, buckets } of this.runs) {
      let at = buckets[bucketOf(high, buckets.length)];
      while (at < postings.length && postings[at + HIGH] < high) at += 2;
      for (; at < postings.length && postings[at + HIGH] === high; at += 2) {
        const rest = postings[at + LOW];
        if ((rest & TERM_MASK) !== low) continue;
        const place = (rest >> 8) & ABOUT;
        if (place === ABOUT) about = rest & MAX_COUNT;
        else found.add(firstPassage + place, rest & MAX_COUNT);
      }
    }
    return about;
  }
}

/** The run being built. It is empty whenever `build` waits, so builds can share it. */
const pending = new Int32Array(4 * RUN_POSTINGS);
let pendingCount = 0;

const IN_WORD = Uint8Array.from({ length: 256 }, (_, byte) => Number(/[\w\x80-\xff]/.test(String.fromCharCode(byte))));

/** Splitting and stemming cost far more than reading, so recent words are remembered by two hashes of their bytes. */
const REMEMBERED_BITS = 16;
const MAX_REMEMBERED_BYTES = 40;
const rememberedHashes = new Int32Array(2 << REMEMBERED_BITS);
const rememberedKeys = new Array<number[] | undefined>(1 << REMEMBERED_BITS).fill(undefined);

function addWords(text: Buffer, place: number, weight: number): void {
  const tail = (place << 8) | weight;
  const end = text.length;
  for (let at = 0; at < end; at++) {
    if (!IN_WORD[text[at]]) continue;
    const from = at;
    let first = 0;
    let second = 0;
    for (; at < end && IN_WORD[text[at]]; at++) {
      first = Math.imul(first ^ text[at], 0x9e3779b1);
      second = Math.imul(second + (first ^ (first >>> 15)), 0x85ebca6b);
    }
    const slot = first >>> (32 - REMEMBERED_BITS);
    let keys = rememberedKeys[slot];
    if (!keys || rememberedHashes[2 * slot] !== first || rememberedHashes[2 * slot + 1] !== second) {
      keys = [];
      for (const term of termsOf(text.toString("utf8", from, at))) keys.push(...keyOf(term));
      if (at - from <= MAX_REMEMBERED_BYTES) {
        rememberedKeys[slot] = keys;
        rememberedHashes[2 * slot] = first;
        rememberedHashes[2 * slot + 1] = second;
      }
    }
    for (let key = 0; key < keys.length; key += 2, pendingCount++) {
      pending[2 * pendingCount + HIGH] = keys[key];
      pending[2 * pendingCount + LOW] = keys[key + 1] | tail;
    }
  }
}

/** Sorts the pending postings, and sums those of one term and passage. */
function takeRun(firstPassage: number): Run {
  new BigInt64Array(pending.buffer, 0, pendingCount).sort();
  let last = -2;
  for (let at = 0; at < 2 * pendingCount; at += 2) {
    const [high, low] = [pending[at + HIGH], pending[at + LOW]];
    if (last >= 0 && high === pending[last + HIGH] && low >> 8 === pending[last + LOW] >> 8) {
      pending[last + LOW] += Math.min(low & MAX_COUNT, MAX_COUNT - (pending[last + LOW] & MAX_COUNT));
    } else {
      last += 2;
      pending[last + HIGH] = high;
      pending[last + LOW] = low;
    }
  }
  pendingCount = 0;
  const length = last + 2;
  const memory = new Int32Array(length + 1 + (length >> 3));
  memory.set(pending.subarray(0, length));
  const buckets = memory.subarray(length).fill(length);
  for (let at = 0, next = 0; at < length; at += 2) {
    for (const bucket = bucketOf(memory[at + HIGH], buckets.length); next <= bucket; next++) buckets[next] = at;
  }
  return { firstPassage, postings: memory.subarray(0, length), buckets };
}

function bucketOf(high: number, count: number): number {
  return (((high >> 16) + 0x8000) * count) >>> 16;
}

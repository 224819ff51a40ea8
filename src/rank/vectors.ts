import type { Cost } from "../backend/backend.js";
import type { Deadline } from "../deadline.js";
import type { FileEntry } from "../tree/entry.js";
import { bestPlaces, type Evidence, type ScoredPassage } from "./evidence.js";

/** Passages are compared in batches of this many, which bounds memory. */
const BATCH_ROWS = 64 * 1024;
/** The files of a batch that are compared in full, after an estimate from the signs of their components. */
const SHORTLIST_FILES = 150;
const ESTIMATE_RANGE = 16_000;
/** Of a file's score. The mean favours a file that is about the query over a long one that touches on everything. */
const SHARES = { best: 0.45, second: 0.2, mean: 0.35 };

/** Passages with their vectors, a byte a component. */
export class VectorRows {
  private knownSigns: Int32Array | undefined;

  constructor(
    readonly dimensions: number,
    readonly starts: Uint32Array,
    readonly ends: Uint32Array,
    /** By row: what makes it a unit vector. */
    readonly scales: Float32Array,
    readonly components: Int8Array,
  ) {}

  /** A bit a component. */
  get signs(): Int32Array {
    if (this.knownSigns) return this.knownSigns;
    const { dimensions, starts, components } = this;
    const width = Math.ceil(dimensions / 32);
    const signs = new Int32Array(starts.length * width);
    for (let row = 0, at = 0; row < starts.length; row++) {
      for (let bit = 0; bit < dimensions; bit++)
        signs[row * width + (bit >> 5)] |= (-components[at++] >>> 31) << (bit & 31);
    }
    this.knownSigns = signs;
    return signs;
  }

  cosine(row: number, query: Float32Array): number {
    const { components, dimensions } = this;
    const from = row * dimensions;
    let sum = 0;
    let at = 0;
    for (; at + 4 <= dimensions; at += 4) {
      sum +=
        query[at] * components[from + at] +
        query[at + 1] * components[from + at + 1] +
        (query[at + 2] * components[from + at + 2] + query[at + 3] * components[from + at + 3]);
    }
    for (; at < dimensions; at++) sum += query[at] * components[from + at];
    return sum * this.scales[row];
  }
}

export function quantize(vector: Float32Array): { scale: number; components: Int8Array } {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  const components = new Int8Array(vector.map((value) => Math.round((127 * value) / largest)));
  return { scale: 1 / lengthOf(components), components };
}

function lengthOf(vector: Float32Array | Int8Array): number {
  let sum = 0;
  for (let at = 0; at < vector.length; at++) sum += vector[at] * vector[at];
  return Math.sqrt(sum) || 1;
}

/** The rows of one file. */
export interface FileVectors {
  readonly rows: VectorRows;
  readonly first: number;
  readonly count: number;
}

/** A snapshot's vectors. */
export interface VectorSource {
  /** False where the operator turned vectors off, or the model would give noise for this query. */
  appliesTo(query: string): boolean;
  embedQuery(text: string, timeoutMs: number): Promise<Float32Array>;
  countOf(file: FileEntry): number;
  /** In one batch. Each file has a passage or more. */
  load(files: readonly FileEntry[], cost: Cost): Promise<FileVectors[]>;
}

/** Files, by their places, that are compared in full whatever their estimate, and that are not compared at all. */
interface Choice {
  readonly favoured?: ReadonlySet<number>;
  readonly passedOver?: ReadonlySet<number>;
}

/** By cosine similarity. */
export async function scoreVectors(
  source: VectorSource,
  files: readonly FileEntry[],
  vector: Float32Array,
  { favoured, passedOver }: Choice,
  deadline: Deadline,
  cost: Cost,
): Promise<Evidence> {
  const length = lengthOf(vector);
  const query = vector.map((value) => value / length);
  const table = estimateTable(query);
  const scores = new Float64Array(files.length);
  const passages = new Map<number, ScoredPassage[]>();
  for (let next = 0; next < files.length; ) {
    const places: number[] = [];
    for (let rowCount = 0; next < files.length && rowCount < BATCH_ROWS; next++) {
      const count = passedOver?.has(next) ? 0 : source.countOf(files[next]);
      if (count > 0) places.push(next);
      rowCount += count;
    }
    const batch = await source.load(
      places.map((place) => files[place]),
      cost,
    );
    const shortlist = await shortlistOf(batch, table, deadline);
    for (const [at, place] of places.entries()) {
      if (!shortlist.has(at) && !favoured?.has(place)) continue;
      const scored = await compare(batch[at], query, deadline);
      passages.set(place, scored);
      scores[place] = fileScoreOf(scored, batch[at].count);
    }
  }
  return { scores, passagesOf: (place) => passages.get(place) ?? [] };
}

async function shortlistOf(batch: readonly FileVectors[], table: Int16Array, deadline: Deadline): Promise<Set<number>> {
  if (batch.length <= SHORTLIST_FILES) return new Set(batch.keys());
  const estimates = new Float64Array(batch.length);
  for (let at = 0; at < batch.length; at++) {
    estimates[at] = 2 * ESTIMATE_RANGE + estimate(batch[at], table);
    if (batch[at].rows !== batch[at + 1]?.rows) await deadline.pause();
  }
  return new Set(bestPlaces(estimates, SHORTLIST_FILES));
}

/** The passages that point the query's way at all. */
async function compare(
  { rows, first, count }: FileVectors,
  query: Float32Array,
  deadline: Deadline,
): Promise<ScoredPassage[]> {
  const scored: ScoredPassage[] = [];
  for (let row = first; row < first + count; row++) {
    if ((row - first) % 1024 === 0) await deadline.pause();
    const score = Math.min(1, rows.cosine(row, query));
    if (score > 0) scored.push({ start: rows.starts[row], end: rows.ends[row], score });
  }
  return scored;
}

function fileScoreOf(passages: readonly ScoredPassage[], count: number): number {
  let [best, second, sum] = [0, 0, 0];
  for (const { score } of passages) {
    second = Math.max(second, Math.min(best, score));
    best = Math.max(best, score);
    sum += score;
  }
  return SHARES.best * best + SHARES.second * (count === 1 ? best : second) + (SHARES.mean * sum) / count;
}

/** For each byte of signs and each of its values: the sum of the query's components at the bits that are set. */
function estimateTable(query: Float32Array): Int16Array {
  const width = 4 * Math.ceil(query.length / 32);
  const scale = ESTIMATE_RANGE / (query.reduce((sum, value) => sum + Math.abs(value), 0) || 1);
  const table = new Int16Array(width * 256);
  for (let at = 0; at < 8 * width; at++) {
    const [base, bit, value] = [(at >> 3) * 256, 1 << (at & 7), Math.round((query[at] ?? 0) * scale)];
    for (let lower = 0; lower < bit; lower++) table[base + bit + lower] = table[base + lower] + value;
  }
  return table;
}

/** Of a file's best passage, with the mean of them all as in `fileScoreOf`. */
function estimate({ rows, first, count }: FileVectors, table: Int16Array): number {
  const { signs } = rows;
  let best = -Infinity;
  let total = 0;
  for (let row = 0, at = first * (table.length >> 10); row < count; row++) {
    let sum = 0;
    for (let base = 0; base < table.length; base += 1024) {
      const word = signs[at++];
      sum =
        (sum +
          table[base | (word & 255)] +
          table[base | 256 | ((word >> 8) & 255)] +
          table[base | 512 | ((word >> 16) & 255)] +
          table[base | 768 | (word >>> 24)]) |
        0;
    }
    best = Math.max(best, sum);
    total += sum;
  }
  return (1 - SHARES.mean) * best + (SHARES.mean * total) / count;
}

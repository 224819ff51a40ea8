import type { Cost } from "../backend/backend.js";
import type { Deadline } from "../deadline.js";
import type { FileEntry } from "../tree/entry.js";
import type { Evidence, ScoredPassage } from "./evidence.js";

/** Passages are compared in batches of this many, which bounds memory. */
const BATCH_ROWS = 64 * 1024;
/** Those of a batch that are compared in full, after an estimate from the signs of their components. */
const SHORTLIST_ROWS = 1500;
const ESTIMATE_RANGE = 16_000;

/** Passages with their vectors, a byte a component. */
export class VectorRows {
  private knownSigns: Uint8Array | undefined;

  constructor(
    readonly dimensions: number,
    readonly starts: Uint32Array,
    readonly ends: Uint32Array,
    /** By row: what makes it a unit vector. */
    readonly scales: Float32Array,
    readonly components: Int8Array,
  ) {}

  /** A bit a component. */
  get signs(): Uint8Array {
    if (this.knownSigns) return this.knownSigns;
    const { dimensions, starts, components } = this;
    const width = Math.ceil(dimensions / 8);
    const signs = new Uint8Array(starts.length * width);
    for (let row = 0, at = 0; row < starts.length; row++) {
      for (let bit = 0; bit < dimensions; bit++)
        signs[row * width + (bit >> 3)] |= (-components[at++] >>> 31) << (bit & 7);
    }
    this.knownSigns = signs;
    return signs;
  }

  cosine(row: number, query: Float32Array): number {
    const { components, dimensions } = this;
    let sum = 0;
    for (let at = 0, from = row * dimensions; at < dimensions; at++) sum += query[at] * components[from + at];
    return sum * this.scales[row];
  }
}

export function quantize(vector: Float32Array): { scale: number; components: Int8Array } {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  const components = new Int8Array(vector.map((value) => Math.round((127 * value) / largest)));
  return { scale: 1 / lengthOf(components), components };
}

function lengthOf(vector: Iterable<number>): number {
  return Math.hypot(...vector) || 1;
}

/** The rows of one file. */
export interface FileVectors {
  readonly rows: VectorRows;
  readonly first: number;
  readonly count: number;
}

/** A snapshot's vectors. */
export interface VectorSource {
  embedQuery(text: string, timeoutMs: number): Promise<Float32Array>;
  countOf(file: FileEntry): number;
  /** In one batch. Each file has a passage or more. */
  load(files: readonly FileEntry[], cost: Cost): Promise<FileVectors[]>;
}

/** Cosine similarity. Every passage of the files at `favoured` is compared in full. */
export async function scoreVectors(
  source: VectorSource,
  files: readonly FileEntry[],
  vector: Float32Array,
  favoured: ReadonlySet<number>,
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
    let rowCount = 0;
    for (; next < files.length && rowCount < BATCH_ROWS; next++) {
      const count = source.countOf(files[next]);
      if (count > 0) places.push(next);
      rowCount += count;
    }
    const batch = await source.load(
      places.map((place) => files[place]),
      cost,
    );
    const estimates = new Int16Array(rowCount);
    for (let at = 0, filled = 0; at < batch.length; filled += batch[at++].count) {
      estimate(batch[at], table, estimates, filled);
      if (batch[at].rows !== batch[at + 1]?.rows) await deadline.pause();
    }
    const least = estimates.toSorted().at(-SHORTLIST_ROWS) ?? -Infinity;
    for (let at = 0, passed = 0; at < batch.length; passed += batch[at++].count) {
      const { rows, first, count } = batch[at];
      const needed = favoured.has(places[at]) ? -Infinity : least;
      const scored: ScoredPassage[] = [];
      for (let row = first; row < first + count; row++) {
        if (estimates[passed + row - first] < needed) continue;
        const score = Math.min(1, rows.cosine(row, query));
        if (score > 0) scored.push({ start: rows.starts[row], end: rows.ends[row], score });
        if ((row - first) % 4096 === 4095) await deadline.pause();
      }
      if (scored.length > 0) {
        passages.set(places[at], scored);
        scores[places[at]] = fileScoreOf(scored);
      }
      if (at % 64 === 63) await deadline.pause();
    }
  }
  return { scores, passagesOf: (place) => passages.get(place) ?? [] };
}

function fileScoreOf(passages: ScoredPassage[]): number {
  const [best, second = best] = passages.sort((a, b) => b.score - a.score);
  return (best.score + second.score) / 2;
}

/** For each byte of signs and each of its values: the sum of the query's components at the bits that are set. */
function estimateTable(query: Float32Array): Int16Array {
  const width = Math.ceil(query.length / 8);
  const scale = ESTIMATE_RANGE / (query.reduce((sum, value) => sum + Math.abs(value), 0) || 1);
  const table = new Int16Array(width * 256);
  for (let at = 0; at < 8 * width; at++) {
    const [base, bit, value] = [(at >> 3) * 256, 1 << (at & 7), Math.round((query[at] ?? 0) * scale)];
    for (let lower = 0; lower < bit; lower++) table[base + bit + lower] = table[base + lower] + value;
  }
  return table;
}

function estimate({ rows, first, count }: FileVectors, table: Int16Array, estimates: Int16Array, from: number): void {
  const { signs } = rows;
  for (let row = 0, at = first * (table.length >> 8); row < count; row++) {
    let sum = 0;
    for (let base = 0; base < table.length; base += 256) sum += table[base + signs[at++]];
    estimates[from + row] = sum;
  }
}

import type { Cost } from "../backend/backend.js";
import type { Sized } from "../backend/cache.js";
import { type Bytes, fromBuffer, toBuffer } from "../bytes.js";
import { type Embedders, readsScriptOf } from "../rank/embed/embedders.js";
import { type FileVectors, VectorRows, type VectorSource } from "../rank/vectors.js";
import type { Store } from "../stores/store.js";
import type { FileEntry } from "../tree/entry.js";
import { HASH_BYTES, type PackPlace, type VectorMap } from "./manifest.js";
import { objectKeys } from "./objects.js";
import { expect, joinSections, SectionReader } from "./sections.js";
import { loadPieces, Piece } from "./segment.js";

/** One passage, as a writer handles it. */
export interface VectorRow {
  readonly start: number;
  readonly end: number;
  /** Of the text that was embedded. */
  readonly hash: Bytes;
  readonly scale: number;
  readonly components: Int8Array;
}

export function encodeVectorPack(rows: readonly VectorRow[]): Buffer {
  return joinSections([
    Uint32Array.from(rows, ({ start }) => start),
    Uint32Array.from(rows, ({ end }) => end),
    Float32Array.from(rows, ({ scale }) => scale),
    Buffer.concat(rows.map(({ components }) => new Uint8Array(components))),
    toBuffer(rows.map(({ hash }) => hash).join("")),
  ]);
}

export class VectorPack extends Piece<{ rows: VectorRows; hashes: Bytes }> {
  constructor(
    readonly place: PackPlace,
    private readonly dimensions: number,
  ) {
    super();
  }

  keys(): string[] {
    return objectKeys(this.place.group, this.place.first, this.place.objects);
  }

  decode(content: Buffer): Sized<{ rows: VectorRows; hashes: Bytes }> {
    const count = this.place.rows;
    const sections = new SectionReader(content);
    const rows = new VectorRows(
      this.dimensions,
      sections.column(Uint32Array, count),
      sections.column(Uint32Array, count),
      sections.column(Float32Array, count),
      sections.column(Int8Array, count * this.dimensions),
    );
    const hashes = fromBuffer(sections.column(Uint8Array, count * HASH_BYTES));
    return { value: { rows, hashes }, bytes: content.length + Math.ceil((count * this.dimensions) / 8) };
  }
}

/** The vectors of one snapshot. */
export class StoredVectors implements VectorSource {
  readonly packs: readonly VectorPack[];

  /** Packs that `earlier` has too are reused, with whatever is cached of them. */
  constructor(
    private readonly store: Store,
    readonly map: VectorMap,
    private readonly embedders: Embedders,
    earlier: StoredVectors | undefined,
  ) {
    const nameOf = ({ group, first }: PackPlace) => `${group}/${first}`;
    const known = new Map(earlier?.packs.map((pack) => [nameOf(pack.place), pack]));
    this.packs = map.packs.map((place) => known.get(nameOf(place)) ?? new VectorPack(place, map.dimensions));
    map.rowCounts.forEach((count, id) => {
      expect(count === 0 || map.firstRows[id] + count <= map.packs[map.packOf[id]]?.rows);
    });
  }

  appliesTo(query: string): boolean {
    return !this.embedders.isOff && readsScriptOf(this.map.model, query);
  }

  get canEmbed(): boolean {
    return this.embedders.canRun(this.map.model);
  }

  async embedQuery(text: string, timeoutMs: number): Promise<Float32Array> {
    const { model, dimensions } = this.map;
    const [embedder, signal] = [this.embedders.matching(model), AbortSignal.timeout(timeoutMs)];
    await embedder.verify(this.map, signal);
    return (await embedder.embed([text], dimensions, signal))[0];
  }

  countOf({ id }: FileEntry): number {
    return this.map.rowCounts[id];
  }

  async load(files: readonly FileEntry[], cost: Cost): Promise<(FileVectors & { hashes: Bytes })[]> {
    const { packOf, firstRows, rowCounts } = this.map;
    const places = new Map<VectorPack, number>();
    for (const { id } of files)
      if (!places.has(this.packs[packOf[id]])) places.set(this.packs[packOf[id]], places.size);
    const loaded = await loadPieces(this.store, [...places.keys()], cost);
    return files.map(({ id }) => {
      const { rows, hashes } = loaded[places.get(this.packs[packOf[id]]) as number];
      return { rows, hashes, first: firstRows[id], count: rowCounts[id] };
    });
  }

  async rowsOf(file: FileEntry, cost: Cost): Promise<VectorRow[]> {
    if (this.countOf(file) === 0) return [];
    const [{ rows, hashes, first, count }] = await this.load([file], cost);
    const { starts, ends, scales, components, dimensions } = rows;
    return Array.from({ length: count }, (_, at) => first + at).map((row) => ({
      start: starts[row],
      end: ends[row],
      hash: hashes.slice(row * HASH_BYTES, (row + 1) * HASH_BYTES),
      scale: scales[row],
      components: components.subarray(row * dimensions, (row + 1) * dimensions),
    }));
  }

  evict(kept?: StoredVectors): void {
    const shared = new Set(kept?.packs);
    for (const pack of this.packs) if (!shared.has(pack)) pack.evict();
  }
}

import { LRUCache } from "lru-cache";
import {
  type Block,
  type Candidate,
  type ContentSource,
  type Cost,
  hasContext,
  noCost,
  type ScanQuery,
  type Snapshot,
  type Span,
} from "../backend/backend.js";
import { Slot } from "../backend/cache.js";
import type { Plan } from "../backend/plan.js";
import type { RankedLine, RankQuery } from "../backend/ranking.js";
import type { Ranker } from "../rank/ranker.js";
import { firstWhere } from "../snapshot/sorted.js";
import { batchesOf } from "../stores/batches.js";
import { type FileEntry, factsOf, UNKNOWN_SIZE } from "../tree/entry.js";
import type { Tree } from "../tree/tree.js";
import type { Catalog, Content, Piece } from "./catalog.js";
import type { Similarity } from "./existing/similarity.js";
import { filtersOf } from "./filter.js";
import { type Records, wasRefused } from "./records.js";
import type { SharedCache } from "./shared-cache.js";
import { type Sieve, sieveOf, sign } from "./sieve.js";

/** So few pieces are cheaper to fetch than to filter, which reads the whole collection on the server. */
const MIN_PIECES_TO_FILTER = 32;
/** These bound the memory of a scan, and the pieces that it fetches at once. */
const BATCH_PIECES = 2048;
const FIRST_EARLY_BATCH_PIECES = 64;
const MAX_REMEMBERED_FILTERS = 1000;

/** The pieces that a filter let through. */
interface Hits {
  has(piece: Piece): boolean;
}

const EVERY_PIECE: Hits = { has: () => true };

/** A file of a scan, before its pieces are loaded. */
interface Wanted {
  readonly index: number;
  readonly pieces: readonly Piece[];
  /** Those pieces, and the neighbours that hold their context. */
  readonly needed: readonly Piece[];
  readonly sieve: Sieve | undefined;
}

/** Cached content is narrowed here, and the rest by Chroma's filters, which return no text. */
export class ChromaSnapshot implements Snapshot {
  readonly id: string;
  readonly tree: Tree;
  private readonly filtered = new LRUCache<string, Slot<Hits>>({ max: MAX_REMEMBERED_FILTERS });
  private ranker: Ranker | undefined;

  constructor(
    readonly catalog: Catalog,
    private readonly records: Records,
    private readonly shared: SharedCache,
    private readonly similarity: Similarity | undefined,
  ) {
    this.id = catalog.id;
    this.tree = catalog.tree;
  }

  get isSemantic(): boolean {
    return this.similarity?.embedder.isReady() ?? false;
  }

  async rank(
    files: readonly FileEntry[],
    query: RankQuery,
    cost: Cost,
    content: ContentSource = this,
  ): Promise<RankedLine[]> {
    if (this.similarity) return this.similarity.rank(files, query, cost, content);
    const { Ranker } = await import("../rank/ranker.js");
    this.ranker ??= new Ranker((file) => [this.catalog.pieces[file.id][0] ?? file, ""]);
    return this.ranker.rank(files, query, cost, content);
  }

  async measure(files: readonly FileEntry[], cost: Cost): Promise<void> {
    const unmeasured = files.filter((file) => file.size === UNKNOWN_SIZE && !file.pointer);
    for (const batch of batchesOf(unmeasured, BATCH_PIECES)) await this.read(batch, undefined, cost);
  }

  async preloadIndex(): Promise<void> {
    for (const { value } of this.catalog.pieces.flat()) if (value) value.signatures ??= sign(value.blocks);
  }

  async read(files: readonly FileEntry[], span: Span | undefined, cost: Cost): Promise<Block[][]> {
    const pieces = files.map((file) => covering(this.catalog.pieces[file.id], span, file.size));
    const contents = await this.load(files, pieces, cost);
    return contents.map(blocksOf);
  }

  async *scan(files: readonly FileEntry[], query: ScanQuery, cost: Cost): AsyncIterable<Candidate[]> {
    const sieve = sieveOf(query.plan);
    let hits: Hits | undefined;
    let limit = query.stopsEarly ? FIRST_EARLY_BATCH_PIECES : BATCH_PIECES;
    for (let index = 0; index < files.length; limit = Math.min(4 * limit, BATCH_PIECES)) {
      const wanted: Wanted[] = [];
      for (let count = 0; index < files.length && count < limit; index++) {
        const all = this.catalog.pieces[files[index].id];
        cost.blocksConsidered += all.length;
        const isTranscoded = files[index].utf16 && query.decodesUtf16;
        let pieces = isTranscoded ? all : select(all, query.scope, sieve, hits);
        while (!pieces) {
          hits = this.lacksMany(files.slice(index)) ? await this.filter(query.plan, cost) : EVERY_PIECE;
          pieces = select(all, query.scope, sieve, hits);
        }
        if (pieces.length === 0) continue;
        const needed = hasContext(query) ? withNeighbours(all, pieces, query) : pieces;
        wanted.push({ index, pieces, needed, sieve: isTranscoded || query.scope === "file" ? undefined : sieve });
        count += needed.length;
      }
      const contents = await this.load(
        wanted.map(({ index }) => files[index]),
        wanted.map(({ needed }) => needed),
        cost,
      );
      const batch = wanted.map((file, at) => toCandidate(file, contents[at], query)).filter(({ blocks }) => blocks[0]);
      if (batch.length > 0) yield batch;
    }
  }

  evict(kept?: Catalog): void {
    const shared = new Set(kept?.pieces.flat());
    for (const piece of this.catalog.pieces.flat()) if (!shared.has(piece)) piece.evict();
    for (const slot of this.filtered.values()) slot.evict();
  }

  private lacksMany(files: readonly FileEntry[]): boolean {
    let lacking = 0;
    for (const { id } of files) {
      for (const piece of this.catalog.pieces[id]) if (!piece.value && ++lacking >= MIN_PIECES_TO_FILTER) return true;
    }
    return false;
  }

  private async filter(plan: Plan, cost: Cost): Promise<Hits> {
    const { catalog, records } = this;
    const filters = filtersOf(plan, catalog.cutsLines);
    if (!filters) return EVERY_PIECE;
    const key = JSON.stringify(filters);
    const slot = this.filtered.get(key) ?? new Slot<Hits>();
    this.filtered.set(key, slot);
    try {
      const [hits] = await Slot.load([slot], async () => {
        const [rows, hasLosses] = await Promise.all([
          records.inParallel(filters, cost, (whereDocument, cost) =>
            records.all({ whereDocument, include: catalog.include }, cost),
          ),
          // It runs beside the filters, so it adds no round trip.
          catalog.hasLosses(noCost()),
        ]);
        if (hasLosses) return [{ value: EVERY_PIECE, bytes: 0 }];
        const value = new Set(rows.flat().map((row) => catalog.pieceOf(row)));
        return [{ value, bytes: 32 * value.size }];
      });
      return hits;
    } catch (error) {
      if (wasRefused(error)) return EVERY_PIECE;
      throw error;
    }
  }

  /** The contents of each file's pieces, fetched in one batch. */
  private async load(files: readonly FileEntry[], wanted: (readonly Piece[])[], cost: Cost): Promise<Content[][]> {
    const { catalog, shared } = this;
    const pieces = wanted.flat();
    cost.blocksRead += pieces.length;
    const contents = await Slot.load(pieces, async (places) => {
      const missing = places.map((place) => pieces[place]);
      const fetched = await shared.through(
        missing.map(({ key }) => `${catalog.sharing.scope}/${key}`),
        catalog.sharing.lifeMs,
        cost,
        (lacking) =>
          catalog.fetch(
            lacking.map((at) => missing[at]),
            cost,
          ),
      );
      const owners = wanted.flatMap((list, at) => list.map(() => files[at]));
      return fetched.map((bytes, at) => {
        const file = owners[places[at]];
        // Reading a whole file tells what another writer's tree does not.
        if (catalog.pieces[file.id].length === 1 && Buffer.isBuffer(bytes)) Object.assign(file, factsOf(bytes));
        return missing[at].decode(bytes);
      });
    });
    const damaged = contents.findIndex(({ damage }) => damage);
    if (damaged >= 0) {
      for (const [at, { damage }] of contents.entries()) if (damage) pieces[at].evict();
      throw contents[damaged].damage;
    }
    let next = 0;
    return wanted.map((list) => list.map(() => contents[next++]));
  }
}

function blocksOf(contents: readonly Content[]): Block[] {
  return contents.flatMap(({ blocks }) => blocks);
}

/** The pieces of one file that may hold a match. Undefined if one is not cached and there are no `hits` yet. */
function select(
  all: readonly Piece[],
  scope: ScanQuery["scope"],
  sieve: Sieve | undefined,
  hits: Hits | undefined,
): readonly Piece[] | undefined {
  const isTakenWhole = scope === "file" && all.length > 1;
  const pieces: Piece[] = [];
  for (const piece of all) {
    if (hits && !hits.has(piece)) continue;
    const content = piece.value;
    if (!content && !hits) return undefined;
    if (sieve && content && !content.damage && !isTakenWhole) {
      content.signatures ??= sign(content.blocks);
      if (!sieve(content.signatures, 0, content.blocks.length)) continue;
    }
    pieces.push(piece);
  }
  return isTakenWhole && pieces.length > 0 ? all : pieces;
}

function toCandidate({ index, pieces, needed, sieve }: Wanted, contents: Content[], query: ScanQuery): Candidate {
  const blocks: Block[] = [];
  for (let at = 0, next = 0; at < needed.length; at++) {
    if (needed[at] !== pieces[next]) continue;
    next++;
    const { signatures } = contents[at];
    contents[at].blocks.forEach((block, place) => {
      if (!sieve || !signatures || sieve(signatures, place, place + 1)) blocks.push(block);
    });
  }
  return { index, blocks, withContext: hasContext(query) ? blocksOf(contents) : undefined };
}

function withNeighbours(
  all: readonly Piece[],
  pieces: readonly Piece[],
  { before = 0, after = 0 }: ScanQuery,
): Piece[] {
  const needed: Piece[] = [];
  let next = 0;
  for (const { line } of pieces) {
    const endLine = all[firstWhere(0, all.length, (at) => all[at].line > line)]?.line ?? Infinity;
    next = Math.max(next, firstWhere(0, all.length, (at) => all[at].line > line - before) - 1);
    while (next < all.length && all[next].line < endLine + after) needed.push(all[next++]);
  }
  return needed;
}

function covering(all: readonly Piece[], span: Span | undefined, size: number): readonly Piece[] {
  if (!span || all.length <= 1) return all;
  const startOf = (at: number) => (span.unit === "bytes" ? all[at].offset : all[at].line);
  // The last piece has one line or more, so this may only start too early.
  const length = span.unit === "bytes" ? size : startOf(all.length - 1) + 1;
  const start = span.start < 0 ? length + span.start : span.start;
  const first = firstWhere(1, all.length, (at) => startOf(at) > start) - 1;
  return all.slice(
    first,
    firstWhere(first, all.length, (at) => startOf(at) >= span.end),
  );
}

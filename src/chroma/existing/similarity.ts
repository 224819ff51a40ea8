import type { ContentSource, Cost } from "../../backend/backend.js";
import { joinBlocks } from "../../backend/blocks.js";
import type { RankedLine, RankQuery } from "../../backend/ranking.js";
import { toBytes } from "../../bytes.js";
import { Deadline } from "../../deadline.js";
import { GrepfsError } from "../../errors.js";
import { bestLine } from "../../rank/best-line.js";
import { Embedder, type Embedders, LOCAL_MODEL } from "../../rank/embed/embedders.js";
import { queryTermsOf } from "../../rank/terms.js";
import type { FileEntry } from "../../tree/entry.js";
import type { ChromaCollection } from "../collection.js";
import { MAX_RECORDS, type NearRow, type Records } from "../records.js";
import type { ExistingCatalog } from "./existing-catalog.js";

/** Enough that the best files are among them, though some have many near chunks. */
const CHUNKS_FOR_EACH_RESULT = 10;
const MIN_CHUNKS = 100;
const MAX_LINE_BYTES = 1000;
/** Python's client records its default function even where the writer brought vectors of another model. */
const DEFAULT_DIMENSIONS = 384;

interface Configuration {
  readonly hnsw?: { readonly space?: string } | null;
  readonly spann?: { readonly space?: string } | null;
  readonly embedding_function?: { readonly name?: string } | null;
}

type Generate = (texts: string[]) => Promise<number[][]>;

/** The model for a collection's queries: the operator's, a client's own, or Chroma's default if it records that. */
export function embedderFor(collection: ChromaCollection, embedders: Embedders): Embedder | undefined {
  if (embedders.isOff || embedders.configured) return embedders.configured;
  const own = collection.embeddingFunction as { generate: Generate; generateForQueries?: Generate } | undefined;
  if (own) return new Embedder("of the collection", (texts) => own.generateForQueries?.(texts) ?? own.generate(texts));
  const name = (collection.configuration as Configuration | undefined)?.embedding_function?.name;
  const isDefault =
    (name === "default" || name === "onnx_mini_lm_l6_v2") && collection.dimension === DEFAULT_DIMENSIONS;
  return isDefault && embedders.canRun(LOCAL_MODEL) ? embedders.matching(LOCAL_MODEL) : undefined;
}

/** Ranks by Chroma's similarity query, on the vectors that the collection already has. */
export class Similarity {
  constructor(
    private readonly catalog: ExistingCatalog,
    private readonly records: Records,
    readonly embedder: Embedder,
  ) {}

  async rank(files: readonly FileEntry[], query: RankQuery, cost: Cost, content: ContentSource): Promise<RankedLine[]> {
    const deadline = new Deadline(query.timeoutMs);
    const weights = new Map(queryTermsOf(query.text).map(({ text, weight }) => [text, weight]));
    const places = new Map(files.map(({ id }, place) => [this.catalog.pieces[id][0], place]));
    const placeOf = (row: NearRow) => {
      const piece = this.catalog.pieceOf(row);
      return piece && places.get(piece);
    };
    const count = Math.min(Math.max(CHUNKS_FOR_EACH_RESULT * query.limit, MIN_CHUNKS), MAX_RECORDS - 1);
    const nearest = await this.nearest(files, query, count, (row) => placeOf(row) !== undefined, cost);
    const hits = nearest
      .map((row) => ({ row, index: placeOf(row) as number }))
      .sort(
        (a, b) => a.row.distance - b.row.distance || a.index - b.index || (a.row.document < b.row.document ? -1 : 1),
      )
      .slice(0, count)
      .filter(({ index }, at, all) => !query.distinctFiles || all.findIndex((hit) => hit.index === index) === at);

    const lines = new Map<string, RankedLine>();
    // Chunks that overlap may come to the same line, and then more are read.
    while (hits.length > 0 && lines.size < query.limit) {
      const batch = hits.splice(0, query.limit - lines.size);
      const pages = await content.read(
        batch.map(({ index }) => files[index]),
        undefined,
        cost,
      );
      for (const [at, { row, index }] of batch.entries()) {
        const chunk = toBytes(row.document);
        const page = joinBlocks(pages[at]);
        const start = page.indexOf(chunk);
        if (start < 0) {
          throw new GrepfsError(
            "store_failed",
            `${files[index].path} changed since it was read: try again in a minute`,
          );
        }
        // A chunk may start or end in the middle of a line.
        const lead = page.slice(Math.max(0, start - MAX_LINE_BYTES), start);
        const tail = page.slice(start + chunk.length - 1, start + chunk.length + MAX_LINE_BYTES).indexOf("\n");
        const range = {
          start: start - lead.length + lead.lastIndexOf("\n") + 1,
          end: start + chunk.length + Math.max(0, tail),
        };
        const line = bestLine(pages[at], range, weights);
        const key = `${index}:${line.line}`;
        if (!lines.has(key)) lines.set(key, { index, score: this.scoreOf(row.distance), ...line });
        await deadline.pause();
      }
    }
    return [...lines.values()];
  }

  /** Chroma chooses among the chunks of these files alone. */
  private async nearest(
    files: readonly FileEntry[],
    query: RankQuery,
    count: number,
    isWanted: (row: NearRow) => boolean,
    cost: Cost,
  ): Promise<NearRow[]> {
    const { catalog, records } = this;
    const dimensions = records.collection.dimension ?? 0;
    const [vector] = await this.embedder.embed([query.text], dimensions, AbortSignal.timeout(query.timeoutMs));
    if (files.length === catalog.tree.files.length) {
      // The one more is for the tree's record. Chunks of pages that the tree leaves out could still fill the reply.
      const rows = await records.nearest([...vector], count + 1, undefined, cost);
      const wanted = rows.filter(isWanted);
      if (rows.length <= count || wanted.length >= count) return wanted;
    }
    const slugs = files.map(({ id }) => catalog.pieces[id][0].key);
    const rows = await catalog.bySlugs(slugs, cost, (where, cost) => records.nearest([...vector], count, where, cost));
    return rows.filter(isWanted);
  }

  private scoreOf(distance: number): number {
    const { configuration, metadata } = this.records.collection;
    const { hnsw, spann } = Object(configuration) as Configuration;
    const space = hnsw?.space ?? spann?.space ?? metadata?.["hnsw:space"] ?? "l2";
    return Math.min(1, Math.max(0, space === "l2" ? 1 / (1 + distance) : 1 - distance));
  }
}

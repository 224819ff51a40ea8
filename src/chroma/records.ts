import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Cost } from "../backend/backend.js";
import { GrepfsError, messageOf } from "../errors.js";
import { batchesOf } from "../stores/batches.js";
import type { ChromaCollection, GetRequest, Metadata, QueryRequest, WriteRequest } from "./collection.js";

/** Chroma Cloud's quota for the records of one reply, and of one write. */
export const MAX_RECORDS = 300;
/** Chroma Cloud allows ten, and other processes need some. */
const MAX_CONCURRENT_REQUESTS = 6;
const MAX_ATTEMPTS = 6;

export const TREE_ID = "__path_tree__";

export interface Row {
  readonly id: string;
  readonly document: string;
  readonly metadata: Metadata;
}

export interface NearRow extends Row {
  readonly distance: number;
}

export interface NewRow {
  readonly id: string;
  readonly document?: string;
  readonly metadata: WriteRequest["metadatas"][number];
}

export interface Link {
  /** Names the collection in messages. It holds no secret. */
  readonly label: string;
  readonly timeoutMs: number;
}

export function isOverQuota(error: unknown): boolean {
  return /quota exceeded|HTTP 413/i.test(messageOf(error));
}

/** Whether the server answered, but would not do this. */
export function wasRefused(error: unknown): boolean {
  const { cause } = error as Error;
  return cause instanceof Error && /^Chroma(?!Connection)/.test(cause.name);
}

/** Runs one request under the timeout, waits out rate limits, and names the collection in errors. */
export async function call<Reply>(link: Link, send: () => Promise<Reply>, leftMs = link.timeoutMs): Promise<Reply> {
  const { label, timeoutMs } = link;
  for (let attempt = 1; ; attempt++) {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer within ${timeoutMs} ms`)), leftMs);
    });
    try {
      return await (leftMs > 0 ? Promise.race([send(), late]) : late);
    } catch (cause) {
      if (cause instanceof GrepfsError) throw cause;
      if (attempt === MAX_ATTEMPTS || !/^HTTP 429|rate limit/i.test(messageOf(cause))) {
        const reason = messageOf(cause) || (cause as NodeJS.ErrnoException).code;
        throw new GrepfsError("store_failed", `the store ${label} failed: ${reason}`, { cause });
      }
    } finally {
      clearTimeout(timer);
    }
    await sleep(25 * 2 ** attempt * (0.5 + Math.random()));
  }
}

/** A collection's records, within Chroma Cloud's quotas. No reply that a quota cut short passes for a whole one. */
export class Records {
  private readonly limit = pLimit(MAX_CONCURRENT_REQUESTS);
  /** The longest reply so far. A shorter one cannot have been cut. */
  private longest = 0;
  private probe: Promise<unknown> | undefined;

  constructor(
    readonly collection: ChromaCollection,
    readonly link: Link,
  ) {}

  count(): Promise<number> {
    return this.send(() => this.collection.count());
  }

  /** The records nearest to a vector, by the collection's own distance. */
  async nearest(vector: number[], nResults: number, where: Metadata | undefined, cost: Cost): Promise<NearRow[]> {
    cost.roundTrips++;
    const request: QueryRequest = {
      queryEmbeddings: [vector],
      nResults,
      where,
      include: ["documents", "metadatas", "distances"],
    };
    const { ids, documents, metadatas, distances } = await this.send(() => this.collection.query(request));
    return ids[0].map((id, at) => {
      const document = documents?.[0][at] ?? "";
      cost.bytesFetched += id.length + Buffer.byteLength(document);
      return { id, document, metadata: metadatas?.[0][at] ?? {}, distance: distances?.[0][at] ?? Infinity };
    });
  }

  /** One reply, which may be cut. */
  async page(request: GetRequest, cost: Cost): Promise<Row[]> {
    cost.roundTrips++;
    const { ids, documents, metadatas } = await this.send(() => this.collection.get(request));
    this.longest = Math.max(this.longest, ids.length);
    return ids.map((id, at) => {
      const row = { id, document: documents?.[at] ?? "", metadata: metadatas?.[at] ?? {} };
      cost.bytesFetched += id.length + Buffer.byteLength(row.document);
      if (metadatas?.[at]) cost.bytesFetched += JSON.stringify(row.metadata).length;
      return row;
    });
  }

  /** Every record that meets the request. Pages overlap by one record, which shows if a delete has shifted them. */
  async all(request: GetRequest, cost: Cost): Promise<Row[]> {
    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
      const [rows] = await Promise.all([this.page(request, cost), this.learnReplyLength(cost)]);
      let page = rows;
      while (page.length > 0 && page.length >= this.longest) {
        const last = rows[rows.length - 1];
        page = await this.page({ ...request, offset: rows.length - 1 }, cost);
        if (page[0]?.id !== last.id) break;
        for (const row of page.slice(1)) rows.push(row);
        if (page.length === 1) break;
      }
      if (page.at(-1)?.id === rows.at(-1)?.id) return rows;
    }
    throw new GrepfsError("store_failed", `${this.link.label} keeps changing while it is read: try again`);
  }

  /** Those of the documents that exist, by id. */
  async documents(ids: readonly string[], cost: Cost): Promise<Map<string, string>> {
    const found = new Map<string, string>();
    await this.inParallel(batchesOf(ids, MAX_RECORDS), cost, async (missing, cost) => {
      while (missing.length > 0) {
        const rows = await this.page({ ids: missing, include: ["documents"] }, cost);
        if (rows.length === 0) return;
        for (const { id, document } of rows) found.set(id, document);
        missing = missing.filter((id) => !found.has(id));
      }
    });
    return found;
  }

  /** Requests that run side by side count as the round trips of the longest. A failure drops those still waiting. */
  async inParallel<Item, Result>(
    items: readonly Item[],
    cost: Cost,
    run: (item: Item, cost: Cost) => Promise<Result>,
  ): Promise<Result[]> {
    const lanes = Array.from({ length: MAX_CONCURRENT_REQUESTS }, () => ({ ...cost, bytesFetched: 0, roundTrips: 0 }));
    const results: Result[] = [];
    let next = 0;
    const work = async (lane: Cost) => {
      for (let at = next++; at < items.length; at = next++) results[at] = await run(items[at], lane);
    };
    try {
      await Promise.all(lanes.map(work));
      return results;
    } finally {
      next = items.length;
      for (const lane of lanes) cost.bytesFetched += lane.bytesFetched;
      cost.roundTrips += Math.max(...lanes.map((lane) => lane.roundTrips));
    }
  }

  /** One request, which Chroma applies as a whole. Chroma demands a vector with each document, so it gets one number. */
  async write(action: "add" | "update" | "upsert", rows: readonly NewRow[]): Promise<void> {
    const content = action !== "update" && {
      documents: rows.map((row) => row.document ?? ""),
      embeddings: rows.map(() => [Math.random()]),
    };
    const request: WriteRequest = {
      ids: rows.map(({ id }) => id),
      metadatas: rows.map((row) => row.metadata),
      ...content,
    };
    await this.send(() => this.collection[action](request));
  }

  async delete(rows: readonly Pick<Row, "id">[]): Promise<void> {
    for (const batch of batchesOf(rows, MAX_RECORDS)) {
      await this.send(() => this.collection.delete({ ids: batch.map(({ id }) => id) }));
    }
  }

  /** Runs beside the first listing, so that a short reply is known to be whole with no further round trip. */
  private learnReplyLength(cost: Cost): Promise<unknown> {
    const beside = { ...cost, bytesFetched: 0 };
    this.probe ??= this.page({ include: [], limit: MAX_RECORDS }, beside).then(
      () => (cost.bytesFetched += beside.bytesFetched),
      // Then each listing goes on until it finds nothing new.
      () => {},
    );
    return this.probe;
  }

  /** A request that outlasts its time in the queue is not sent, so a store that hangs fails them all soon. */
  private send<Reply>(request: () => Promise<Reply>): Promise<Reply> {
    const queuedAt = performance.now();
    return this.limit(() =>
      call(this.link, request, Math.max(0, this.link.timeoutMs - (performance.now() - queuedAt))),
    );
  }
}

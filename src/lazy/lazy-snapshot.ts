import type { Block, Candidate, Cost, ScanQuery, Snapshot, Span } from "../backend/backend.js";
import type { RankedLine, RankQuery } from "../backend/ranking.js";
import { type FileEntry, UNKNOWN_SIZE } from "../tree/entry.js";
import type { Tree } from "../tree/tree.js";

/** Gives a pointer's whole content, and fills in its `ContentFacts`. */
type Load = (file: FileEntry, cost: Cost) => Promise<Block[]>;

const isStored = (file: FileEntry) => !file.pointer;

/** A snapshot whose pointers read like its other files. No index covers them, so every search that includes one reads it. */
export class LazySnapshot implements Snapshot {
  readonly id: string;
  readonly tree: Tree;

  constructor(
    private readonly stored: Snapshot,
    private readonly load: Load,
    private readonly concurrency: number,
  ) {
    this.id = stored.id;
    this.tree = stored.tree;
  }

  get isSemantic(): boolean {
    return this.stored.isSemantic;
  }

  /** Pointers have no vectors, so they rank by keywords alone. */
  rank(files: readonly FileEntry[], query: RankQuery, cost: Cost): Promise<RankedLine[]> {
    return this.stored.rank(files, query, cost, this);
  }

  async read(files: readonly FileEntry[], span: Span | undefined, cost: Cost): Promise<Block[][]> {
    const [stored, fetched] = await Promise.all([
      this.stored.read(files.filter(isStored), span, cost),
      this.each(
        files.filter((file) => file.pointer),
        (file) => this.load(file, cost),
      ),
    ]);
    let [nextStored, nextFetched] = [0, 0];
    return files.map((file) => (isStored(file) ? stored[nextStored++] : fetched[nextFetched++]));
  }

  async measure(files: readonly FileEntry[], cost: Cost): Promise<void> {
    const unmeasured = files.filter((file) => file.pointer && file.size === UNKNOWN_SIZE);
    await Promise.all([
      this.stored.measure(files.filter(isStored), cost),
      this.each(unmeasured, async (file) => void (await this.load(file, cost))),
    ]);
  }

  async *scan(files: readonly FileEntry[], query: ScanQuery, cost: Cost): AsyncIterable<Candidate[]> {
    const storedAt: number[] = [];
    const pointersAt: number[] = [];
    for (let index = 0; index < files.length; index++) (isStored(files[index]) ? storedAt : pointersAt).push(index);
    for await (const batch of this.stored.scan(files.filter(isStored), query, cost)) {
      const found = batch.map((candidate) => ({ ...candidate, index: storedAt[candidate.index] }));
      const earlier = takeBefore(pointersAt, found.at(-1)?.index ?? 0, (index) => index);
      yield* this.merge(found, earlier, files, cost);
    }
    yield* this.merge([], pointersAt, files, cost);
  }

  /** Yields in file order, holding only a few pointers at a time, and fetching none before the reader gets near it. */
  private async *merge(
    found: Candidate[],
    pointersAt: number[],
    files: readonly FileEntry[],
    cost: Cost,
  ): AsyncIterable<Candidate[]> {
    while (pointersAt.length > 0) {
      const before = takeBefore(found, pointersAt[0], ({ index }) => index);
      if (before.length > 0) yield before;
      const fetched = await this.each(pointersAt.splice(0, 2 * this.concurrency), async (index): Promise<Candidate> => {
        const blocks = await this.load(files[index], cost);
        return { index, blocks, withContext: blocks };
      });
      const between = takeBefore(found, fetched[fetched.length - 1].index, ({ index }) => index);
      yield [...fetched.filter(({ blocks }) => blocks.length > 0), ...between].sort((a, b) => a.index - b.index);
    }
    if (found.length > 0) yield found;
  }

  /** Starts no more after a failure, and never queues so many that other callers would wait behind them all. */
  private async each<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
    const results: Result[] = [];
    let next = 0;
    const drain = async () => {
      try {
        for (let index = next++; index < items.length; index = next++) results[index] = await work(items[index]);
      } finally {
        next = items.length;
      }
    };
    await Promise.all(items.slice(0, this.concurrency).map(drain));
    return results;
  }
}

/** Removes and gives the leading items of a sorted list. */
function takeBefore<Item>(items: Item[], end: number, indexOf: (item: Item) => number): Item[] {
  const count = items.findIndex((item) => indexOf(item) >= end);
  return items.splice(0, count < 0 ? items.length : count);
}

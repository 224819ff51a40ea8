import {
  addCost,
  type Block,
  type Candidate,
  type Cost,
  type ScanQuery,
  type Snapshot,
  type Span,
} from "../backend/backend.js";
import type { RankedLine, RankQuery } from "../backend/ranking.js";
import { type FileEntry, UNKNOWN_SIZE } from "../tree/entry.js";
import type { Tree } from "../tree/tree.js";
import type { Answer, Question } from "./protocol.js";
import type { CandidateOutline } from "./snapshot-server.js";

export type Ask = (question: Question) => Promise<Answer & { readonly items: unknown[] }>;

/** The main thread's snapshot, as a worker reaches it. */
export class RemoteSnapshot implements Snapshot {
  private scans = 0;

  constructor(
    readonly id: string,
    readonly tree: Tree,
    readonly isSemantic: boolean,
    private readonly askMain: Ask,
  ) {}

  async read(files: readonly FileEntry[], span: Span | undefined, cost: Cost): Promise<Block[][]> {
    if (files.length === 0) return [];
    const { value, take } = await this.ask({ ask: "read", files: idsOf(files), span }, cost);
    return (value as number[]).map(take);
  }

  async *scan(files: readonly FileEntry[], query: ScanQuery, cost: Cost): AsyncIterable<Candidate[]> {
    const scan = this.scans++;
    let batch = await this.ask({ ask: "scan", scan, start: { files: idsOf(files), query } }, cost);
    for (; batch.value; batch = await this.ask({ ask: "scan", scan }, cost)) {
      yield (batch.value as CandidateOutline[]).map(([index, blockCount, matching]) => {
        const blocks = batch.take(blockCount);
        return matching ? { index, blocks: matching.map((at) => blocks[at]), withContext: blocks } : { index, blocks };
      });
    }
  }

  async measure(files: readonly FileEntry[], cost: Cost): Promise<void> {
    const unmeasured = files.filter(({ size }) => size === UNKNOWN_SIZE);
    if (unmeasured.length > 0) await this.ask({ ask: "measure", files: idsOf(unmeasured) }, cost);
  }

  async rank(files: readonly FileEntry[], query: RankQuery, cost: Cost): Promise<RankedLine[]> {
    return (await this.ask({ ask: "rank", files: idsOf(files), query }, cost)).value as RankedLine[];
  }

  private async ask(question: Question, total: Cost): Promise<{ value: unknown; take(count: number): Block[] }> {
    const { value, cost, facts, items } = await this.askMain(question);
    addCost(total, cost);
    for (let at = 0; at < facts.length; at += 4) {
      Object.assign(this.tree.files[facts[at]], {
        size: facts[at + 1],
        nulAt: facts[at + 2],
        utf16: facts[at + 3] === 1,
      });
    }
    let taken = 0;
    const take = (count: number) => {
      taken += count;
      return items.slice(taken - count, taken) as Block[];
    };
    return { value, take };
  }
}

function idsOf(files: readonly FileEntry[]): Uint32Array {
  return new Uint32Array(files.map(({ id }) => id));
}

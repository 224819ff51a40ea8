import { setImmediate } from "node:timers/promises";
import { addCost, type Block, type Candidate, type Cost, noCost, type Snapshot } from "../backend/backend.js";
import type { FileEntry } from "../tree/entry.js";
import { type Question, type ToWorker, toFailure } from "./protocol.js";

const PART_BYTES = 2 * 1024 * 1024;
/** Copying a small object to another thread takes about as long as copying this many bytes. */
const ITEM_BYTES = 1024;

/** A candidate without its blocks: how many of the answer's blocks are its own, and which of those may match. */
export type CandidateOutline = [index: number, blockCount: number, matching: number[] | undefined];

interface Reply {
  readonly value?: unknown;
  readonly items?: readonly (Block | FileEntry)[];
  readonly files?: readonly FileEntry[];
}

/** Answers one job's questions, on the main thread. */
export class SnapshotServer {
  private readonly scans = new Map<number, { files: FileEntry[]; cost: Cost; batches: AsyncIterator<Candidate[]> }>();
  private isClosed = false;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly total: Cost,
    private readonly send: (message: ToWorker) => void,
  ) {}

  async answer(question: number, asked: Question): Promise<void> {
    try {
      const cost = noCost();
      const { value, items = [], files = [] } = await this.reply(asked, cost);
      addCost(this.total, cost);
      await this.sendParts(question, items);
      const facts = Int32Array.from(files.flatMap(({ id, size, nulAt, utf16 }) => [id, size, nulAt, Number(utf16)]));
      this.send({ kind: "answer", question, answer: { value, cost, facts } });
    } catch (error) {
      this.send({ kind: "answer", question, failure: toFailure(error) });
    }
  }

  close(): void {
    this.isClosed = true;
  }

  private async reply(question: Question, cost: Cost): Promise<Reply> {
    const { snapshot } = this;
    if (question.ask === "files") return { items: snapshot.tree.files };
    if (question.ask === "scan") return this.nextBatch(question, cost);
    const files = this.filesOf(question.files);
    if (question.ask === "measure") return snapshot.measure(files, cost).then(() => ({ files }));
    if (question.ask === "rank") return { value: await snapshot.rank(files, question.query, cost) };
    const contents = await snapshot.read(files, question.span, cost);
    return { value: contents.map(({ length }) => length), items: contents.flat(), files };
  }

  private async nextBatch({ scan: id, start }: Question & { ask: "scan" }, cost: Cost): Promise<Reply> {
    if (start) {
      const [files, own] = [this.filesOf(start.files), noCost()];
      this.scans.set(id, {
        files,
        cost: own,
        batches: this.snapshot.scan(files, start.query, own)[Symbol.asyncIterator](),
      });
    }
    const scan = this.scans.get(id);
    const next = await scan?.batches.next();
    if (!scan || !next) return {};
    addCost(cost, scan.cost);
    Object.assign(scan.cost, noCost());
    if (next.done) {
      this.scans.delete(id);
      return {};
    }
    return {
      value: next.value.map(outline),
      items: next.value.flatMap(({ blocks, withContext }) => withContext ?? blocks),
      files: next.value.map(({ index }) => scan.files[index]),
    };
  }

  private filesOf(ids: Uint32Array): FileEntry[] {
    return Array.from(ids, (id) => this.snapshot.tree.files[id]);
  }

  private async sendParts(question: number, items: NonNullable<Reply["items"]>): Promise<void> {
    for (let start = 0, end = 0; start < items.length && !this.isClosed; start = end) {
      if (start > 0) await setImmediate();
      for (let bytes = 0; end < items.length && bytes < PART_BYTES; end++) {
        const item = items[end];
        bytes += ITEM_BYTES + ("text" in item ? item.text.length : 0);
      }
      this.send({ kind: "part", question, items: items.slice(start, end) });
    }
  }
}

function outline({ index, blocks, withContext }: Candidate): CandidateOutline {
  if (!withContext) return [index, blocks.length, undefined];
  const matching = new Set(blocks);
  return [index, withContext.length, withContext.flatMap((block, at) => (matching.has(block) ? [at] : []))];
}

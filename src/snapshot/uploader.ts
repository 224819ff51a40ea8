import type { ZlibOptions } from "node:zlib";
import { GrepfsError } from "../errors.js";
import { MAX_OBJECT_BYTES, type StoredObject, type TokenDocument } from "../stores/store.js";
import { compressAll, type Uncompressed } from "./compressor.js";
import type { Head, HeadRecord } from "./head.js";
import { ask, newGroupId, objectKeys, partsFor } from "./objects.js";

const BATCH_BYTES = 2 * 1024 * 1024;
/** Each write waits for a disk or a network, so several batches go in one. */
const PUT_BYTES = 4 * 1024 * 1024;
/** Batches are compressed and stored while the next is filled. */
const MAX_BATCHES_IN_FLIGHT = 4;
/** A growing group claims object numbers ahead, to keep head writes rare. */
const CLAIM_AHEAD = 2048;

interface Written {
  objects: number;
  bytes: number;
  claimed: number;
}

interface Queued extends Uncompressed {
  readonly group: Written;
  readonly key: string;
}

/** Compresses and stores one draft's objects. The head learns of each before it is stored, so none can be orphaned. */
export class Uploader {
  private readonly groups = new Map<string, Written>();
  private queue: Queued[] = [];
  private documents: TokenDocument[] = [];
  private readonly unstored: StoredObject[] = [];
  private queuedBytes = 0;
  private readonly inFlight: Promise<void>[] = [];
  private lastBatch = Promise.resolve();

  constructor(private readonly record: HeadRecord) {}

  get bytesWritten(): number {
    return [...this.groups.values()].reduce((sum, { bytes }) => sum + bytes, 0);
  }

  get takesTokens(): boolean {
    return this.record.store.search !== undefined;
  }

  newGroup(): string {
    const id = newGroupId();
    this.groups.set(id, { objects: 0, bytes: 0, claimed: 0 });
    return id;
  }

  /** Queues a copy of `content` as objects numbered from `first`, and gives the next free number. */
  add(id: string, first: number, content: Uint8Array, options: ZlibOptions): number {
    const group = this.groups.get(id) as Written;
    const keys = objectKeys(id, first, partsFor(content.length));
    keys.forEach((key, part) => {
      const bytes = new Uint8Array(content.subarray(part * MAX_OBJECT_BYTES, (part + 1) * MAX_OBJECT_BYTES));
      this.queue.push({ group, key, bytes, options });
    });
    group.objects = Math.max(group.objects, first + keys.length);
    this.queuedBytes += content.length;
    return first + keys.length;
  }

  /** A document takes a number in its group as an object does, so it is claimed and collected with the rest. */
  addTokens(document: TokenDocument): void {
    const group = this.groups.get(document.group) as Written;
    group.objects = Math.max(group.objects, document.number + 1);
    group.bytes += document.tokens.length;
    this.documents.push(document);
    this.queuedBytes += document.tokens.length;
  }

  /** Holds the producer back while too much is waiting. */
  async keepPace(): Promise<void> {
    if (this.queuedBytes < BATCH_BYTES) return;
    this.sendBatch(false);
    while (this.inFlight.length > MAX_BATCHES_IN_FLIGHT) await this.inFlight.shift();
  }

  async finish(): Promise<void> {
    this.sendBatch(true);
    await this.lastBatch;
    const { store } = this.record;
    await ask(store, async () => store.search?.settle());
  }

  /** Replaces the claims in the head by the true sizes. */
  settle(head: Head): void {
    for (const [id, { objects, bytes }] of this.groups)
      if (head.groups[id]) Object.assign(head.groups[id], { objects, bytes });
  }

  private sendBatch(isLast: boolean): void {
    const { queue: batch, documents } = this;
    const { store } = this.record;
    this.queue = [];
    this.documents = [];
    this.queuedBytes = 0;
    this.lastBatch = Promise.all([compressAll(batch), this.lastBatch]).then(async ([values]) => {
      for (const [index, { group, key }] of batch.entries()) {
        group.bytes += values[index].length;
        this.unstored.push({ key, value: values[index] });
      }
      await this.claim(isLast ? 0 : CLAIM_AHEAD);
      if (isLast || this.unstored.reduce((bytes, { value }) => bytes + value.length, 0) >= PUT_BYTES) {
        await ask(store, () => store.put(this.unstored.splice(0)));
      }
      if (documents.length > 0) await ask(store, async () => store.search?.put(documents));
    });
    // The failure reaches whoever awaits next. If the source fails first, nobody will.
    this.lastBatch.catch(() => {});
    this.inFlight.push(this.lastBatch);
  }

  private async claim(ahead: number): Promise<void> {
    const claims = [...this.groups].map(([id, group]) => {
      return { id, group, objects: group.objects > group.claimed ? group.objects + ahead : group.claimed };
    });
    if (claims.every(({ group, objects }) => objects === group.claimed)) return;
    await this.record.update((head) => {
      for (const { id, group, objects } of claims) {
        if (group.claimed > 0 && head.groups[id]?.state !== "writing") {
          throw new GrepfsError("conflict", "this run's data was collected before it was published: run it again");
        }
        if (objects > 0) head.groups[id] = { objects, bytes: group.bytes, state: "writing", since: Date.now() };
      }
    });
    for (const { group, objects } of claims) group.claimed = objects;
  }
}

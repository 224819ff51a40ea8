import type { ZlibOptions } from "node:zlib";
import { GrepfsError } from "../errors.js";
import { MAX_OBJECT_BYTES, type StoredObject } from "../stores/store.js";
import type { Head, HeadRecord } from "./head.js";
import { ask, compress, newGroupId, objectKeys, partsFor } from "./objects.js";

const BATCH_BYTES = 4 * 1024 * 1024;
/** One batch is compressed while another is stored and a third is filled. */
const MAX_BATCHES_IN_FLIGHT = 2;
/** A growing group claims object numbers ahead, to keep head writes rare. */
const CLAIM_AHEAD = 2048;

interface Written {
  objects: number;
  bytes: number;
  claimed: number;
}

interface Queued {
  readonly group: Written;
  readonly key: string;
  readonly value: Promise<Buffer>;
}

/** Compresses and stores one draft's objects. The head learns of each before it is stored, so none can be orphaned. */
export class Uploader {
  private readonly groups = new Map<string, Written>();
  private queue: Queued[] = [];
  private queuedBytes = 0;
  private readonly inFlight: Promise<void>[] = [];
  private lastBatch = Promise.resolve();

  constructor(private readonly record: HeadRecord) {}

  get bytesWritten(): number {
    return [...this.groups.values()].reduce((sum, { bytes }) => sum + bytes, 0);
  }

  newGroup(): string {
    const id = newGroupId();
    this.groups.set(id, { objects: 0, bytes: 0, claimed: 0 });
    return id;
  }

  /** Queues `content` as objects numbered from `first`, and gives the next free number. */
  add(id: string, first: number, content: Uint8Array, options: ZlibOptions): number {
    const group = this.groups.get(id) as Written;
    const keys = objectKeys(id, first, partsFor(content.length));
    keys.forEach((key, part) => {
      const value = compress(content.subarray(part * MAX_OBJECT_BYTES, (part + 1) * MAX_OBJECT_BYTES), options);
      this.queue.push({ group, key, value });
    });
    group.objects = Math.max(group.objects, first + keys.length);
    this.queuedBytes += content.length;
    return first + keys.length;
  }

  /** Holds the producer back while too much is waiting. */
  async keepPace(): Promise<void> {
    if (this.queuedBytes < BATCH_BYTES) return;
    this.sendBatch(CLAIM_AHEAD);
    while (this.inFlight.length > MAX_BATCHES_IN_FLIGHT) await this.inFlight.shift();
  }

  async finish(): Promise<void> {
    this.sendBatch(0);
    await this.lastBatch;
  }

  /** Replaces the claims in the head by the true sizes. */
  settle(head: Head): void {
    for (const [id, { objects, bytes }] of this.groups)
      if (head.groups[id]) Object.assign(head.groups[id], { objects, bytes });
  }

  private sendBatch(claimAhead: number): void {
    const batch = this.queue;
    this.queue = [];
    this.queuedBytes = 0;
    this.lastBatch = this.lastBatch.then(async () => {
      await this.claim(claimAhead);
      const objects: StoredObject[] = [];
      for (const { group, key, value } of batch) {
        objects.push({ key, value: await value });
        group.bytes += objects[objects.length - 1].value.length;
      }
      await ask(this.record.store, () => this.record.store.put(objects));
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

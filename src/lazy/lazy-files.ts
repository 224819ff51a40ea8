import type { Block, Cost, Snapshot } from "../backend/backend.js";
import { wholeFile } from "../backend/blocks.js";
import { type Sized, Slot } from "../backend/cache.js";
import { fromBuffer } from "../bytes.js";
import { type ContentFacts, type FileEntry, factsOf, type Pointer } from "../tree/entry.js";
import { LazySnapshot } from "./lazy-snapshot.js";
import type { LazyOptions } from "./options.js";

interface Content {
  readonly blocks: Block[];
  readonly facts: ContentFacts;
}

/** Fetches and caches one workspace's pointers, for all its sessions and from one snapshot to the next. */
export class LazyFiles {
  private readonly wrapped = new WeakMap<Snapshot, Snapshot>();
  private slots = new Map<string, Slot<Content>>();
  private running = 0;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly settings: Required<LazyOptions>) {}

  /** A snapshot without pointers comes back as it is. */
  wrap(snapshot: Snapshot): Snapshot {
    let wrapped = this.wrapped.get(snapshot);
    if (wrapped) return wrapped;
    const pointers = snapshot.tree.files.filter((file) => file.pointer);
    this.keepOnly(pointers);
    const { concurrency } = this.settings;
    wrapped =
      pointers.length === 0 ? snapshot : new LazySnapshot(snapshot, (file, cost) => this.load(file, cost), concurrency);
    this.wrapped.set(snapshot, wrapped);
    return wrapped;
  }

  close(): void {
    this.keepOnly([]);
  }

  private keepOnly(files: readonly FileEntry[]): void {
    const earlier = this.slots;
    this.slots = new Map(files.map(identityOf).map((key) => [key, earlier.get(key) ?? new Slot()]));
    for (const [key, slot] of earlier) if (!this.slots.has(key)) slot.evict();
  }

  /** Files load one by one: in a shared batch, one caller would get the failure of a file that only another can see. */
  private async load(file: FileEntry, cost: Cost): Promise<Block[]> {
    const slot = this.slots.get(identityOf(file)) ?? new Slot<Content>();
    const [{ blocks, facts }] = await Slot.load([slot], async () => [await this.fetch(file, cost)]);
    Object.assign(file, facts);
    return blocks;
  }

  private async fetch({ path, pointer }: FileEntry, cost: Cost): Promise<Sized<Content>> {
    const { fetchPointer } = await import("./fetch-pointer.js");
    const content = await this.inTurn(() => fetchPointer(path, pointer as Pointer, this.settings));
    cost.roundTrips++;
    cost.bytesFetched += content.length;
    return { value: { blocks: wholeFile(fromBuffer(content)), facts: factsOf(content) }, bytes: content.length };
  }

  private async inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.running < this.settings.concurrency) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.running--;
    }
  }
}

/** A new time is how an operator says that the content behind a pointer has changed. */
function identityOf({ path, pointer, mtime }: FileEntry): string {
  return JSON.stringify([path, pointer, mtime]);
}

import type { Block, ContentSource, Cost } from "../backend/backend.js";
import { joinBlocks } from "../backend/blocks.js";
import { Slot } from "../backend/cache.js";
import { ALL, type Plan } from "../backend/plan.js";
import { Deadline } from "../deadline.js";
import type { FileEntry } from "../tree/entry.js";
import { PageIndex } from "./page-index.js";
import { planOf, type QueryTerm } from "./terms.js";

/** Names a file's content across snapshots: an object that lives as long as the content, and a key within it. */
export type Identify = (file: FileEntry) => readonly [owner: object, key: string];

const slotsByOwner = new WeakMap<object, Map<string, Slot<PageIndex>>>();

/** The keyword indexes of one snapshot's files. Each is built when a query first may match it, and kept in the cache. */
export class Pages {
  private readonly slots = new Map<FileEntry, Slot<PageIndex>>();

  constructor(private readonly identify: Identify) {}

  /** By place in `files`. A file with no index has none of the terms. */
  async load(
    files: readonly FileEntry[],
    terms: readonly QueryTerm[],
    content: ContentSource,
    deadline: Deadline,
    cost: Cost,
  ): Promise<(PageIndex | undefined)[]> {
    const pages: (PageIndex | undefined)[] = [];
    const [named, others]: number[][] = [[], []];
    for (const file of files) {
      const place = pages.push(this.slotOf(file).value) - 1;
      if (place % 1024 === 1023) await deadline.pause();
      if (pages[place] || file.nulAt >= 0) continue;
      const path = file.path.toLowerCase();
      (terms.some(({ text }) => path.includes(text)) ? named : others).push(place);
    }
    const build = async (place: number, blocks: readonly Block[]) => {
      const file = files[place];
      // Another caller may come to share this build, so it does not stop at this one's deadline.
      const fetch = async () => [await PageIndex.build(file.path, joinBlocks(blocks), new Deadline(Infinity))];
      [pages[place]] = await Slot.load([this.slotOf(file)], fetch);
      await deadline.pause();
    };
    const buildAll = async (places: readonly number[], plan: Plan) => {
      if (places.length === 0) return;
      const wanted = places.map((place) => files[place]);
      for await (const batch of content.scan(wanted, { plan, scope: "file" }, cost)) {
        for (const { index, blocks } of batch) await build(places[index], blocks);
      }
    };
    await Promise.all([buildAll(others, planOf(terms)), buildAll(named, ALL)]);
    return pages;
  }

  private slotOf(file: FileEntry): Slot<PageIndex> {
    let slot = this.slots.get(file);
    if (slot) return slot;
    const [owner, key] = file.pointer || file.size === 0 ? [file, ""] : this.identify(file);
    const shared = slotsByOwner.get(owner) ?? new Map<string, Slot<PageIndex>>();
    slot = shared.get(key + file.path) ?? new Slot();
    slotsByOwner.set(owner, shared.set(key + file.path, slot));
    this.slots.set(file, slot);
    return slot;
  }
}

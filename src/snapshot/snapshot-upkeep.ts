import type { Draft } from "../backend/backend.js";
import type { Collected, CollectOptions, SnapshotInfo, Storage, Upkeep } from "../backend/upkeep.js";
import { GrepfsError } from "../errors.js";
import type { HeadRecord, SnapshotRef } from "./head.js";
import { collect, makeCurrent } from "./lifecycle.js";
import { ask } from "./objects.js";

export interface UpkeepOptions {
  readonly record: HeadRecord;
  readonly graceMs: number;
  startCompaction(): Promise<Draft>;
  headChanged(): void;
}

export class SnapshotUpkeep implements Upkeep {
  constructor(private readonly options: UpkeepOptions) {}

  workspaces(): Promise<string[]> {
    const { store } = this.options.record;
    return ask(store, () => store.workspaces());
  }

  async storage(): Promise<Storage> {
    const { current, previous, groups } = await this.options.record.read();
    let [storedBytes, unusedBytes] = [0, 0];
    for (const { bytes, state } of Object.values(groups)) {
      storedBytes += bytes;
      if (state !== "live") unusedBytes += bytes;
    }
    return { current: describeSnapshot(current), previous: describeSnapshot(previous), storedBytes, unusedBytes };
  }

  async rollback(): Promise<string> {
    const { record, headChanged } = this.options;
    const { previous } = await record.read();
    if (!previous) {
      throw new GrepfsError(
        "invalid_input",
        `the workspace "${record.workspace}" has no earlier snapshot to return to`,
      );
    }
    await record.update((head) => makeCurrent(head, previous));
    headChanged();
    return previous.id;
  }

  async collect({ graceMs = this.options.graceMs, compact }: CollectOptions): Promise<Collected> {
    const draft = compact ? await this.options.startCompaction() : undefined;
    if (draft?.base) await draft.publish(draft.base.settings);
    return collect(this.options.record, graceMs, false);
  }

  async remove(): Promise<Collected> {
    const { record, headChanged } = this.options;
    await record.update((head) => {
      head.current = undefined;
      head.previous = undefined;
      for (const group of Object.values(head.groups)) group.state = "doomed";
    });
    headChanged();
    return collect(record, this.options.graceMs, false);
  }
}

export function describeSnapshot(ref: Pick<SnapshotRef, "id" | "publishedAt"> | undefined): SnapshotInfo | undefined {
  return ref && { id: ref.id, publishedAt: new Date(ref.publishedAt).toISOString() };
}

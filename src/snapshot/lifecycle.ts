import type { Collected } from "../backend/upkeep.js";
import { GrepfsError } from "../errors.js";
import { groupsOf, type Head, type HeadRecord, type SnapshotRef } from "./head.js";
import { ask, objectKeys } from "./objects.js";

/** Long enough for any running script, and for replicas that lag. */
export const DEFAULT_GRACE_MS = 10 * 60_000;

/** A writer shows no sign of life while its source is slow, so it gets this many grace periods. */
const WRITER_GRACE_PERIODS = 6;

/** Points the head at `next`, and starts the grace period of what it no longer uses. */
export function makeCurrent(head: Head, next: SnapshotRef): void {
  if (head.current?.id === next.id) return;
  const used = new Set(groupsOf(next));
  if ([...used].some((id) => !head.groups[id] || head.groups[id].state === "doomed")) {
    throw new GrepfsError("conflict", "data that this run relied on was collected meanwhile: run it again");
  }
  const since = Date.now();
  for (const [id, group] of Object.entries(head.groups)) {
    if (used.has(id)) Object.assign(group, { state: "live", since: 0 });
    else if (group.state === "live") Object.assign(group, { state: "idle", since });
  }
  head.previous = head.current;
  head.current = next;
}

/**
 * Deletes what has been out of use for `graceMs`, and what killed writers left. Groups are first marked in the head,
 * which a publisher checks in its own compare-and-set, so no snapshot can come to rely on one that is being deleted.
 */
export async function collect(record: HeadRecord, graceMs: number, keepPrevious: boolean): Promise<Collected> {
  const doomed = await record.update((head) => {
    const now = Date.now();
    if (head.previous && !keepPrevious && head.groups[head.previous.id].since + graceMs <= now)
      head.previous = undefined;
    const kept = new Set(groupsOf(head.previous));
    for (const [id, group] of Object.entries(head.groups)) {
      const grace = group.state === "writing" ? WRITER_GRACE_PERIODS * graceMs : graceMs;
      if (group.state !== "live" && !kept.has(id) && group.since + grace <= now) group.state = "doomed";
    }
    return Object.entries(head.groups).filter(([, group]) => group.state === "doomed");
  });
  const collected = { objects: 0, bytes: 0 };
  if (doomed.length === 0) return collected;
  for (const [id, { objects, bytes }] of doomed) {
    await ask(record.store, () => record.store.delete(objectKeys(id, 0, objects)));
    collected.objects += objects;
    collected.bytes += bytes;
  }
  await record.update((head) => {
    for (const [id] of doomed) delete head.groups[id];
  });
  return collected;
}

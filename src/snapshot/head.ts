import { setTimeout as sleep } from "node:timers/promises";
import { GrepfsError } from "../errors.js";
import type { Store } from "../stores/store.js";
import { ask, damaged } from "./objects.js";
import { isRecord, isTime } from "./sections.js";

export const FORMAT = 1;

export interface SnapshotRef {
  /** The group that holds its manifest. */
  readonly id: string;
  /** The first objects of that group, which readers need. Only writers read the rest. */
  readonly treeObjects: number;
  readonly segments: readonly string[];
  /** The groups that hold its vectors. */
  readonly vectors?: readonly string[];
  readonly publishedAt: number;
}

export interface Group {
  /** While the group is being written, an upper bound. */
  objects: number;
  bytes: number;
  /** "idle" is not part of the current snapshot. Nothing may use a "doomed" group again. */
  state: "writing" | "live" | "idle" | "doomed";
  /** When the state was set, or the writer last gave a sign of life. */
  since: number;
}

/** A workspace's one mutable record. It lists every group that has objects, so collection never scans the store. */
export interface Head {
  readonly format: typeof FORMAT;
  current?: SnapshotRef;
  /** The snapshot that `rollback` returns to. */
  previous?: SnapshotRef;
  readonly groups: Record<string, Group>;
}

export function groupsOf(snapshot: SnapshotRef | undefined): string[] {
  return snapshot ? [snapshot.id, ...snapshot.segments, ...(snapshot.vectors ?? [])] : [];
}

const MAX_SWAP_ATTEMPTS = 50;
/** Far above any real group. Readers list the keys of a group, so a damaged count must not be believed. */
const MAX_GROUP_OBJECTS = 2 ** 20;

export class HeadRecord {
  constructor(
    readonly store: Store,
    readonly workspace: string,
  ) {}

  async read(): Promise<Head> {
    return this.parse(await this.readText());
  }

  /** Applies `change` by compare-and-set. It may be called again, also on a head that it has already changed. */
  async update<Result>(change: (head: Head) => Result): Promise<Result> {
    for (let attempt = 0; attempt < MAX_SWAP_ATTEMPTS; attempt++) {
      const before = await this.readText();
      const head = this.parse(before);
      const result = change(head);
      const after = Object.keys(head.groups).length > 0 ? JSON.stringify(head) : undefined;
      if (after === before || (await ask(this.store, () => this.store.swapHead(this.workspace, before, after))))
        return result;
      await sleep(Math.random() * attempt * 5);
    }
    throw new GrepfsError("conflict", `too many writers are changing the workspace "${this.workspace}": try again`);
  }

  private readText(): Promise<string | undefined> {
    return ask(this.store, () => this.store.readHead(this.workspace));
  }

  private parse(text: string | undefined): Head {
    if (text === undefined) return { format: FORMAT, groups: {} };
    const where = `the workspace "${this.workspace}" in ${this.store.label}`;
    let head: Head | null;
    try {
      head = JSON.parse(text);
    } catch (cause) {
      throw damaged(`${where} has a damaged head`, cause);
    }
    if (head?.format !== FORMAT) {
      throw new GrepfsError(
        "unsupported_format",
        `${where} has format version ${head?.format}, and this grepfs reads version ${FORMAT}: upgrade grepfs, or use another store`,
      );
    }
    const { groups, current, previous } = head;
    if (!areSound(groups) || ![current, previous].every((ref) => ref === undefined || isSound(ref, groups)))
      throw damaged(`${where} has a damaged head`);
    return head;
  }
}

function areSound(groups: Head["groups"]): boolean {
  return isRecord(groups) && Object.values(groups).every((group) => isCount(group?.objects, MAX_GROUP_OBJECTS));
}

function isCount(value: number, most: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= most;
}

function isSound(ref: SnapshotRef, groups: Head["groups"]): boolean {
  return (
    Array.isArray(ref?.segments) &&
    Array.isArray(ref.vectors ?? []) &&
    groupsOf(ref).every((id) => typeof id === "string" && Object.hasOwn(groups, id)) &&
    isCount(ref.treeObjects, groups[ref.id].objects) &&
    isTime(ref.publishedAt)
  );
}

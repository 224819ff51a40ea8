/** What an operator can do with the data behind a workspace. */
export interface Upkeep {
  /** The names of all workspaces in the same store. */
  workspaces(): Promise<string[]>;
  storage(): Promise<Storage>;
  /** Swaps the current snapshot and the one before it. Resolves to the id that is now current. */
  rollback(): Promise<string>;
  collect(options: CollectOptions): Promise<Collected>;
  remove(): Promise<Collected>;
}

export interface SnapshotInfo {
  readonly id: string;
  /** RFC 3339. */
  readonly publishedAt: string;
}

export interface Storage {
  readonly current: SnapshotInfo | undefined;
  /** What `rollback` returns to. */
  readonly previous: SnapshotInfo | undefined;
  readonly storedBytes: number;
  /** The part of `storedBytes` that the current snapshot does not need. */
  readonly unusedBytes: number;
}

export interface CollectOptions {
  /** Data that has been out of use for less than this stays. Default: the workspace's `graceMs`. */
  readonly graceMs?: number;
  /** First rewrites every segment that holds content of removed or changed files, so that this can go too. */
  readonly compact?: boolean;
}

export interface Collected {
  readonly objects: number;
  readonly bytes: number;
}

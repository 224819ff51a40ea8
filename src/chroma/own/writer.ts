import { noCost, type SettingsCheck } from "../../backend/backend.js";
import type { Collected } from "../../backend/upkeep.js";
import { GrepfsError } from "../../errors.js";
import { type NewRow, type Records, TREE_ID } from "../records.js";
import { ChromaDraft } from "./chroma-draft.js";
import { fetchManifest, type Head, isKept, type Manifest, readHead, toManifest, type Version } from "./layout.js";
import { type Contents, deleteRows, idleRows, Publisher, sizeOf } from "./publisher.js";
import { Turn } from "./turn.js";

export interface WriterOptions {
  readonly records: Records;
  readonly workspace: string;
  readonly graceMs: number;
  headChanged(): void;
}

/** Everything that changes a collection which grepfs created. */
export class Writer {
  private readonly records: Records;

  constructor(private readonly options: WriterOptions) {
    this.records = options.records;
  }

  async draft(mode: "replace" | "amend"): Promise<ChromaDraft> {
    const head = await this.head();
    return new ChromaDraft(this, mode, head && (await this.manifest(head.current)));
  }

  stage(rows: readonly NewRow[]): Promise<void> {
    return this.records.write("add", rows);
  }

  /** For a draft that changed nothing: whether its base is still current. It finishes a killed writer's work. */
  confirm(base: Manifest): Promise<boolean> {
    return this.inTurn(base, async (publisher, head) => {
      await publisher.tidy(this.options.graceMs);
      return head?.current.id === base.version.id;
    });
  }

  publish(next: Contents, base: Manifest | undefined, mode: "replace" | "amend", check?: SettingsCheck): Promise<void> {
    return this.inTurn(base, (publisher, head, current) => {
      if (current && current !== base) check?.(current.settings);
      if (mode === "replace" || head?.current.id === base?.version.id) return this.swap(publisher, next, head);
      throw new GrepfsError("conflict", "another writer published first: run it again");
    });
  }

  rollback(): Promise<string> {
    return this.inTurn(undefined, async (publisher, head) => {
      const previous = await this.previous(head);
      if (!previous)
        throw new GrepfsError("invalid_input", `${this.records.link.label} has no earlier snapshot to return to`);
      await this.swap(publisher, await this.manifest(previous), head);
      return previous.id;
    });
  }

  collect(graceMs = this.options.graceMs): Promise<Collected> {
    return this.inTurn(undefined, (publisher) => publisher.tidy(graceMs));
  }

  /** Works on a damaged collection too. The empty collection stays. */
  async remove(): Promise<Collected> {
    await this.head().catch((error: GrepfsError) => {
      if (error.code !== "corrupt_store") throw error;
    });
    return Turn.run(this.records, async () => {
      await this.records.delete([{ id: TREE_ID }]);
      this.options.headChanged();
      const rows = await this.records.all({ where: { grepfs_idle: { $gte: 0 } }, include: ["metadatas"] }, noCost());
      await deleteRows(this.records, rows);
      return sizeOf(rows);
    });
  }

  async usage(): Promise<{ current?: Version; previous?: Version; storedBytes: number; unusedBytes: number }> {
    const head = await this.head();
    const unusedBytes = sizeOf(await idleRows(this.records)).bytes;
    const files = head ? (await this.manifest(head.current)).files : [];
    const storedBytes = files.reduce((sum, { info }) => sum + (info.pointer ? 0 : info.size), unusedBytes);
    return { current: head?.current, previous: await this.previous(head), storedBytes, unusedBytes };
  }

  private async swap(publisher: Publisher, next: Contents, head: Head | undefined): Promise<void> {
    const { workspace, graceMs, headChanged } = this.options;
    await publisher.makeCurrent(next, { workspace, current: next.version, previous: head?.current });
    headChanged();
    await publisher.tidy(graceMs);
  }

  /** `known` saves reading the current manifest, if it is that one. */
  private inTurn<Result>(
    known: Manifest | undefined,
    work: (publisher: Publisher, head: Head | undefined, current: Manifest | undefined) => Promise<Result>,
  ): Promise<Result> {
    return Turn.run(this.records, async (turn) => {
      const head = await this.head();
      const current = head && (head.current.id === known?.version.id ? known : await this.manifest(head.current));
      return work(new Publisher(this.records, turn, current), head, current);
    });
  }

  /** Undefined once it has been collected. */
  private async previous(head: Head | undefined): Promise<Version | undefined> {
    return head?.previous && (await isKept(this.records, head.previous, noCost())) ? head.previous : undefined;
  }

  private head(): Promise<Head | undefined> {
    return readHead(this.records, this.options.workspace, noCost());
  }

  private async manifest(version: Version): Promise<Manifest> {
    return toManifest(version, await fetchManifest(this.records, version, noCost()));
  }
}

import { noCost } from "../../backend/backend.js";
import type { Collected } from "../../backend/upkeep.js";
import { GrepfsError } from "../../errors.js";
import { batchesOf } from "../../stores/batches.js";
import { accessKey } from "../../tree/access.js";
import { MAX_RECORDS, type NewRow, type Records, type Row } from "../records.js";
import { chunksIn, groupOf, type Head, type Manifest, numberOf, recordIds } from "./layout.js";
import { slugOf, writeHead } from "./path-tree.js";
import type { Turn } from "./turn.js";

/*
 * A record's `grepfs_idle` is 0 while it is current, and else the second since which it has not been needed. It is set
 * before a record can fall out of use and cleared last, so the records that have it are all that a killed writer can
 * have left wrong, and the next writer puts them right.
 */

export type Contents = Pick<Manifest, "version" | "files">;

/** A writer shows no sign of life while its source is slow, so what it has sent counts as needed for this long. */
const WRITING_MS = 60 * 60_000;

function inSeconds(time: number): number {
  return Math.floor(time / 1000);
}

function pageFields(slug: string): NewRow["metadata"] {
  return { page: slug, page_slug: slug };
}

/** A record that no reader sees yet. */
export function stagedRow(id: string, document: string): NewRow {
  const sizes = { chunk_index: numberOf(id), grepfs_bytes: Buffer.byteLength(document) };
  return { id, document, metadata: { ...pageFields(""), ...sizes, grepfs_idle: inSeconds(Date.now() + WRITING_MS) } };
}

export function idleRows(records: Records): Promise<Row[]> {
  return records.all({ where: { grepfs_idle: { $gt: 0 } }, include: ["metadatas"] }, noCost());
}

/** The first part of a manifest has the shortest id, and goes first, so that a late reader sees what is happening. */
export function deleteRows(records: Records, rows: readonly Row[]): Promise<void> {
  return records.delete(rows.toSorted((a, b) => a.id.length - b.id.length));
}

export function sizeOf(rows: readonly Row[]): Collected {
  return { objects: rows.length, bytes: rows.reduce((sum, row) => sum + Number(row.metadata.grepfs_bytes ?? 0), 0) };
}

/** The records of one extent, or of the manifest, whose slug is empty. */
interface Group {
  readonly count: number;
  readonly slug: string;
  readonly access: string;
}

function groupsOf(contents: Contents | undefined): Map<string, Group> {
  const groups = new Map<string, Group>();
  if (contents) groups.set(contents.version.id, { count: contents.version.parts, slug: "", access: "" });
  for (const { path, info, extent } of contents?.files ?? []) {
    groups.set(extent.id, { count: chunksIn(extent), slug: slugOf(path), access: accessKey(info.access) });
  }
  return groups;
}

/** Changes what is current, during one turn. */
export class Publisher {
  constructor(
    private readonly records: Records,
    private readonly turn: Turn,
    private current: Contents | undefined,
  ) {}

  async makeCurrent(next: Contents, head: Head): Promise<void> {
    const [before, after] = [groupsOf(this.current), groupsOf(next)];
    const idle = await idleRows(this.records);
    const present = new Set(idle.map(({ id }) => id));
    for (const [id, { count }] of after) {
      if (before.has(id) || recordIds(id, 0, count).every((record) => present.has(record))) continue;
      throw new GrepfsError("conflict", "data that this run relied on was collected meanwhile: run it again");
    }
    // An old page must not be read under a new tree that opens it to more callers, so that one goes first.
    const accessBySlug = new Map([...after.values()].map(({ slug, access }) => [slug, access]));
    const leaving = [...before].flatMap(([id, { count, slug, access }]) => {
      const page = accessBySlug.get(slug) === access ? slug : "";
      const metadata = { ...pageFields(page), grepfs_idle: inSeconds(Date.now()) };
      return after.has(id) ? [] : [recordIds(id, 0, count).map((id) => ({ id, metadata }))];
    });
    const strays = idle.filter(({ id, metadata }) => metadata.page !== "" && !before.has(groupOf(id)));
    await this.update([...leaving, ...strays.map(({ id }) => [{ id, metadata: pageFields("") }])]);
    await this.turn.confirm();
    await writeHead(
      this.records,
      head,
      next.files.map(({ info }) => info),
    );
    this.current = next;
  }

  /** Shows other readers the current pages, and deletes what has been idle for `graceMs`. */
  async tidy(graceMs: number): Promise<Collected> {
    const groups = groupsOf(this.current);
    const changesBySlug = new Map<unknown, NewRow[]>();
    const change = (slug: unknown, row: NewRow) => changesBySlug.get(slug)?.push(row) ?? changesBySlug.set(slug, [row]);
    const idle = await idleRows(this.records);
    const unused = idle.filter(({ id }) => !groups.has(groupOf(id)));
    for (const { id, metadata } of unused)
      if (metadata.page !== "") change(metadata.page, { id, metadata: pageFields("") });
    for (const { id } of idle) {
      const slug = groups.get(groupOf(id))?.slug;
      if (slug !== undefined) change(slug, { id, metadata: { ...pageFields(slug), grepfs_idle: 0 } });
    }
    await this.update([...changesBySlug.values()]);
    const expired = unused.filter(({ metadata }) => Number(metadata.grepfs_idle) <= inSeconds(Date.now() - graceMs));
    await this.turn.confirm();
    await deleteRows(this.records, expired);
    return sizeOf(expired);
  }

  /** Each list goes in one write if it fits, so that a page's old chunks give way to its new ones at once. */
  private async update(lists: readonly NewRow[][]): Promise<void> {
    for (const together of batchesOf(lists, MAX_RECORDS, (rows) => rows.length)) {
      for (const rows of batchesOf(together.flat(), MAX_RECORDS)) {
        await this.turn.confirm();
        await this.records.write("update", rows);
      }
    }
  }
}

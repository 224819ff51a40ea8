import { crc32 } from "node:zlib";
import type { NewFile, Published, Settings, SettingsCheck } from "../../backend/backend.js";
import { countLines, endOfBlock } from "../../backend/blocks.js";
import { DraftFiles } from "../../snapshot/draft-files.js";
import { newGroupId } from "../../snapshot/objects.js";
import { CHUNK_BYTES } from "../catalog.js";
import { MAX_RECORDS, type NewRow } from "../records.js";
import { toChunks } from "./chunks.js";
import { type Extent, type Manifest, toParts } from "./layout.js";
import { stagedRow } from "./publisher.js";
import type { Writer } from "./writer.js";

/** Sends the chunks of changed files as they come. They belong to no page until `publish`. */
export class ChromaDraft extends DraftFiles {
  private readonly extents = new Map<string, Extent>();
  private readonly id = newGroupId();
  private extentCount = 0;
  private rows: NewRow[] = [];
  /** One write is under way while the next is filled. */
  private sending: Promise<void> = Promise.resolve();
  private bytesWritten = 0;

  constructor(
    private readonly writer: Writer,
    private readonly mode: "replace" | "amend",
    readonly base: Manifest | undefined,
  ) {
    super(base?.files ?? [], mode === "amend");
  }

  async add(file: NewFile, content: Buffer | undefined): Promise<void> {
    const { path, hash } = this.note(file, content);
    if (this.before.get(path)?.hash === hash) this.extents.delete(path);
    else this.extents.set(path, await this.write(content ?? Buffer.alloc(0)));
  }

  async publish(settings: Settings, check?: SettingsCheck): Promise<Published> {
    const { base, writer } = this;
    const { files, counts, isSame } = this.review(settings);
    if (base && isSame && (await writer.confirm(base)))
      return { ...counts, snapshot: base.version.id, bytesWritten: 0 };
    const kept = new Map(base?.files.map(({ path, extent }) => [path, extent]));
    const stored = files.map((file) => ({
      ...file,
      extent: (this.extents.get(file.path) ?? kept.get(file.path)) as Extent,
    }));
    const parts = toParts(stored, settings);
    for (const [at, part] of parts.entries()) await this.stage(`${this.id}:${at}`, part);
    await this.flush();
    await this.sending;
    const version = { id: this.id, parts: parts.length, publishedAt: Date.now() };
    await writer.publish({ version, files: stored }, base, this.mode, check);
    return { ...counts, snapshot: this.id, bytesWritten: this.bytesWritten };
  }

  private async write(content: Buffer): Promise<Extent> {
    const id = `${this.id}-${this.extentCount++}`;
    const blocks: number[] = [];
    for (let offset = 0, chunks = 0; offset < content.length; ) {
      const block = content.subarray(offset, endOfBlock(content, offset, CHUNK_BYTES));
      blocks.push(block.length, countLines(block), crc32(block));
      for (const chunk of toChunks(block)) await this.stage(`${id}:${chunks++}`, chunk);
      offset += block.length;
    }
    return { id, blocks: Uint32Array.from(blocks) };
  }

  private async stage(id: string, document: string): Promise<void> {
    this.bytesWritten += Buffer.byteLength(document);
    if (this.rows.push(stagedRow(id, document)) === MAX_RECORDS) await this.flush();
  }

  private async flush(): Promise<void> {
    await this.sending;
    const { rows } = this;
    if (rows.length === 0) return;
    this.rows = [];
    this.sending = this.writer.stage(rows);
    // The next flush reports a failure, unless the draft is dropped first.
    this.sending.catch(() => {});
  }
}

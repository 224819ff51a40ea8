import { InMemoryFs } from "just-bash";
import { type Bytes, fromBuffer, toBuffer } from "../../bytes.js";
import type { Dirent, Inode } from "./document-fs.js";
import { fsError } from "./errno.js";

export const SCRATCH = "/tmp";

/** Empty files take memory too. */
const MAX_ENTRIES = 10_000;

/** A session's private files. Most sessions write none, and then it holds nothing. */
export class Scratch {
  private created: InMemoryFs | undefined;
  /** Never less than the number of entries, which is counted only when this reaches the limit. */
  private entriesAtMost = 0;

  constructor(private readonly maxBytes: number) {}

  get fs(): InMemoryFs {
    if (!this.created) {
      this.created = new InMemoryFs({}, { maxTotalBytes: this.maxBytes });
      this.created.mkdirSync(SCRATCH);
    }
    return this.created;
  }

  async fsWithRoomFor(path: string): Promise<InMemoryFs> {
    if (await this.fs.exists(path)) return this.fs;
    if (this.entriesAtMost >= MAX_ENTRIES) this.entriesAtMost = this.fs.getAllPaths().length;
    if (this.entriesAtMost++ >= MAX_ENTRIES) throw fsError("ENOSPC", "open", path);
    return this.fs;
  }

  async find(path: string): Promise<Inode | undefined> {
    const fs = this.created;
    if (!(await fs?.exists(path)) || !fs) return undefined;
    const found = await fs.stat(path);
    const stat = async () => found;
    if (found.isDirectory) return { kind: "directory", stat, list: () => this.list(path) };
    return { kind: "file", stat, read: async () => fromBuffer(await fs.readFileBuffer(path)) };
  }

  async list(path: string): Promise<Dirent[]> {
    return this.created?.readdirWithFileTypes(path) ?? [];
  }

  async write(path: string, content: Bytes, append: boolean): Promise<void> {
    if ((await this.find(path))?.kind === "directory") throw fsError("EISDIR", "open", path);
    // A copy of its own, so that a small file does not pin Node's shared buffer pool.
    const bytes = new Uint8Array(toBuffer(content));
    await (append ? this.fs.appendFile(path, bytes) : this.fs.writeFile(path, bytes));
  }
}

import { deserialize, serialize } from "node:v8";
import type { InMemoryFs } from "just-bash";
import { type Bytes, fromBuffer, toBuffer } from "../../bytes.js";
import { MAX_SCRATCH_ENTRIES } from "../../limits.js";
import type { Dirent, Inode } from "./document-fs.js";
import { fsError } from "./errno.js";

export const SCRATCH = "/tmp";

/** Scratch files at rest, in memory that passes between threads without a copy. */
export type ScratchImage = Uint8Array<SharedArrayBuffer>;

/** A directory has no content. */
type Saved = [path: string, mode: number, mtime: Date, content: Uint8Array | undefined];

/** A session's private files. Most sessions write none, and then it holds nothing. */
export class Scratch {
  private opened: InMemoryFs | undefined;
  /** Never less than the number of entries, which is counted only when this reaches the limit. */
  private entriesAtMost = 0;

  constructor(
    private readonly maxBytes: number,
    private saved?: ScratchImage,
  ) {}

  async open(): Promise<InMemoryFs> {
    if (this.opened) return this.opened;
    const { InMemoryFs } = await import("just-bash");
    const fs = new InMemoryFs({}, { maxTotalBytes: this.maxBytes });
    fs.mkdirSync(SCRATCH);
    for (const [path, mode, mtime, content] of this.saved ? (deserialize(this.saved) as Saved[]) : []) {
      if (content) fs.writeFileSync(path, new Uint8Array(content), undefined, { mode, mtime });
      else fs.mkdirSync(path, { recursive: true });
      this.entriesAtMost++;
    }
    this.opened ??= fs;
    return this.opened;
  }

  get savedBytes(): number {
    return this.saved?.length ?? 0;
  }

  async image(): Promise<ScratchImage | undefined> {
    const fs = this.opened;
    if (!fs) return this.saved;
    const entries: Saved[] = [];
    for (const path of fs.getAllPaths().filter((path) => path.startsWith(`${SCRATCH}/`))) {
      const { isFile, mode, mtime } = await fs.stat(path);
      entries.push([path, mode, mtime, isFile ? await fs.readFileBuffer(path) : undefined]);
    }
    if (entries.length === 0) return undefined;
    const serialized = serialize(entries);
    const image = new Uint8Array(new SharedArrayBuffer(serialized.length));
    image.set(serialized);
    return image;
  }

  restore(image: ScratchImage | undefined): void {
    this.saved = image;
    this.opened = undefined;
    this.entriesAtMost = 0;
  }

  async fsWithRoomFor(path: string): Promise<InMemoryFs> {
    const fs = await this.open();
    if (await fs.exists(path)) return fs;
    if (this.entriesAtMost >= MAX_SCRATCH_ENTRIES) this.entriesAtMost = fs.getAllPaths().length;
    if (this.entriesAtMost++ >= MAX_SCRATCH_ENTRIES) throw fsError("ENOSPC", "open", path);
    return fs;
  }

  async find(path: string): Promise<Inode | undefined> {
    const fs = this.isUnused ? undefined : await this.open();
    if (!fs || !(await fs.exists(path))) return undefined;
    const found = await fs.stat(path);
    const stat = async () => found;
    if (found.isDirectory) return { kind: "directory", stat, list: () => this.list(path) };
    return { kind: "file", stat, read: async () => fromBuffer(await fs.readFileBuffer(path)) };
  }

  async list(path: string): Promise<Dirent[]> {
    return this.isUnused ? [] : (await this.open()).readdirWithFileTypes(path);
  }

  async write(path: string, content: Bytes, append: boolean): Promise<void> {
    const fs = await this.open();
    if ((await this.find(path))?.kind === "directory") throw fsError("EISDIR", "open", path);
    // A copy of its own, so that a small file does not pin Node's shared buffer pool.
    const bytes = new Uint8Array(toBuffer(content));
    await (append ? fs.appendFile(path, bytes) : fs.writeFile(path, bytes));
  }

  private get isUnused(): boolean {
    return !this.opened && !this.saved;
  }
}

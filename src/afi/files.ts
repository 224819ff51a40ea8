import type { Block } from "../backend/backend.js";
import { wholeFile } from "../backend/blocks.js";
import type { Bytes } from "../bytes.js";
import type { Deadline } from "../deadline.js";
import type { Documents } from "../shell/documents.js";
import { compileGlob } from "../shell/glob.js";
import { firstWhere } from "../snapshot/sorted.js";
import type { Entry } from "../tree/entry.js";
import { comparePaths, parentPath } from "../tree/paths.js";
import { invalid } from "./arguments.js";
import { type Position, toCursor } from "./cursor.js";
import { afiEntry, contentTypeOf, describeEntry } from "./entries.js";
import { lookup } from "./lookup.js";
import { MANIFEST_PATH } from "./manifest.js";
import type { AfiEntry, ListPage, ReadResult } from "./types.js";

/** stat, list and read on one snapshot. Paths are normalised and numbers are checked. */
export class AfiFiles {
  constructor(
    private readonly documents: Documents,
    private readonly manifest: () => Bytes,
    private readonly deadline: Deadline,
  ) {}

  async stat(path: string): Promise<AfiEntry> {
    if (path === MANIFEST_PATH) return afiEntry(path, "file", this.manifest().length, 0);
    if (this.holdsOnlyManifest(path)) return afiEntry(path, "directory", 0, 0);
    return (await this.describe([lookup(this.documents.view, path)]))[0];
  }

  async list(path: string, glob: string, limit: number, after: Position | undefined): Promise<ListPage> {
    const { view } = this.documents;
    const matches = compileGlob(glob);
    if (this.holdsOnlyManifest(path)) {
      return { entries: matches("manifest.json") ? [await this.stat(MANIFEST_PATH)] : [] };
    }
    const directory = path === MANIFEST_PATH ? undefined : lookup(view, path);
    if (directory?.kind !== "directory") throw invalid("this is a file: use read or stat");
    const children = view.children(directory);
    const found: Entry[] = [];
    let at = after ? firstWhere(0, children.length, (index) => comparePaths(children[index].path, after.path) > 0) : 0;
    for (; at < children.length && found.length <= limit; at++) {
      if (matches(children[at].name)) found.push(children[at]);
      if (at % 256 === 0) await this.deadline.pause();
    }
    const entries = await this.describe(found.slice(0, limit));
    if (found.length <= limit) return { entries };
    return { entries, next_cursor: toCursor({ path: entries[limit - 1].path, line: 0 }) };
  }

  async read(path: string, start: number, length: number): Promise<ReadResult> {
    const { blocks, size } = await this.blocksOf(path, start, start + length);
    const bytes = Buffer.alloc(Math.max(0, Math.min(length, size - start)));
    for (const { text, offset } of blocks) {
      const at = Math.max(0, offset - start);
      if (at < bytes.length) bytes.write(text.slice(Math.max(0, start - offset)), at, "latin1");
    }
    return { bytes, content_type: contentTypeOf(path), eof: start + bytes.length >= size, "x-size": size };
  }

  private async blocksOf(path: string, start: number, end: number): Promise<{ blocks: Block[]; size: number }> {
    if (path === MANIFEST_PATH) {
      const text = this.manifest();
      return { blocks: wholeFile(text), size: text.length };
    }
    const { snapshot, view, cost } = this.documents;
    const file = this.holdsOnlyManifest(path) ? undefined : lookup(view, path);
    if (file?.kind !== "file") throw invalid("this is a directory: use list or stat");
    const [blocks] = await snapshot.read([file], { unit: "bytes", start, end }, cost);
    await snapshot.measure([file], cost);
    return { blocks, size: file.size };
  }

  private async describe(entries: readonly Entry[]): Promise<AfiEntry[]> {
    const { snapshot, view, cost } = this.documents;
    const files = entries.filter((entry) => entry.kind === "file");
    await snapshot.measure(files, cost);
    return entries.map((entry) => describeEntry(entry, view));
  }

  private holdsOnlyManifest(path: string): boolean {
    return path === parentPath(MANIFEST_PATH) && !this.documents.view.lookup(path);
  }
}

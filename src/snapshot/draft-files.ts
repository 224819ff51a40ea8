import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Draft, NewFile, Published, Settings } from "../backend/backend.js";
import type { Bytes } from "../bytes.js";
import { accessKey } from "../tree/access.js";
import { type ContentFacts, type FileEntry, type FileInfo, factsOf, NO_NUL, UNKNOWN_SIZE } from "../tree/entry.js";
import { sortForTree } from "../tree/tree.js";
import { type Fingerprint, HASH_BYTES } from "./manifest.js";

export interface DraftFile extends Fingerprint {
  readonly path: string;
  readonly info: FileInfo & ContentFacts;
}

/** Which files a draft holds, and how they differ from its base's. A subclass stores their content. */
export abstract class DraftFiles implements Draft {
  abstract readonly base: Draft["base"];
  protected readonly before: ReadonlyMap<string, DraftFile>;
  private readonly files: Map<string, DraftFile>;

  constructor(before: readonly DraftFile[], keepsAll: boolean) {
    this.before = new Map(before.map((file) => [file.path, file]));
    this.files = new Map(keepsAll ? this.before : undefined);
  }

  abstract add(file: NewFile, content: Buffer | undefined): Promise<void>;
  abstract publish(settings: Settings): Promise<Published>;

  keep(path: string, stamp: number): FileEntry | undefined {
    const file = this.before.get(path);
    if (stamp === 0 || file?.stamp !== stamp) return undefined;
    this.files.set(path, file);
    return file.info as FileEntry;
  }

  remove(path: string): void {
    this.files.delete(path);
  }

  protected note({ stamp = 0, size = UNKNOWN_SIZE, ...file }: NewFile, content: Buffer | undefined): DraftFile {
    const { path } = file;
    const hash = content ? hashOf(content, "content") : hashOf(JSON.stringify(file.pointer), "pointer");
    const earlier = this.before.get(path);
    const mtime = file.mtime ?? (earlier?.hash === hash ? earlier.info.mtime : Date.now());
    const facts = content ? factsOf(content) : { size, nulAt: NO_NUL, utf16: false };
    const noted = { path, hash, stamp, info: { ...file, ...facts, mtime } };
    this.files.set(path, noted);
    return noted;
  }

  /** The files in walk order, and what publishing them would change. */
  protected review(settings: Settings) {
    const files = sortForTree([...this.files.values()]);
    const counts = this.countChanges(files);
    const isSame = counts.added + counts.changed + counts.removed === 0 && isSameJson(settings, this.base?.settings);
    return { files, counts, isSame };
  }

  private countChanges(files: readonly DraftFile[]): Omit<Published, "snapshot" | "bytesWritten"> {
    let [bytes, added, changed] = [0, 0, 0];
    for (const file of files) {
      const earlier = this.before.get(file.path);
      bytes += Math.max(0, file.info.size);
      if (!earlier) added++;
      else if (earlier !== file && !isSameFile(earlier, file)) changed++;
    }
    return { files: files.length, bytes, added, changed, removed: this.before.size - (files.length - added) };
  }
}

/** The kind keeps a pointer from sharing a hash with a file that holds the same text. */
function hashOf(data: Buffer | string, kind: "content" | "pointer"): Bytes {
  return createHash("sha256").update(kind).update(data).digest().toString("latin1", 0, HASH_BYTES);
}

function isSameFile(a: DraftFile, b: DraftFile): boolean {
  const summary = ({ hash, info }: DraftFile) => [
    hash,
    info.mtime,
    info.size,
    info.url,
    !info.executable,
    accessKey(info.access),
  ];
  return isDeepStrictEqual(summary(a), summary(b));
}

function isSameJson(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

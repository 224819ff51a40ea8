import { type FileEntry, UNKNOWN_SIZE } from "../../../tree/entry.js";

const FIRST_BATCH_BYTES = 1 << 20;
const BATCH_BYTES = 16 << 20;
/** What a file counts for at least, and when its size is unknown. */
const SMALL_FILE_BYTES = 4096;

/**
 * For work done one file at a time, which would cost a round trip to the store each. When the work reaches a file, that
 * file and those planned after it are loaded together. Batches start small, since the work may stop early.
 */
export class Lookahead {
  private readonly planned: readonly FileEntry[];
  private readonly waiting: Map<FileEntry, number>;
  private batchBytes = FIRST_BATCH_BYTES;

  constructor(
    planned: Iterable<FileEntry>,
    private readonly load: (files: FileEntry[]) => Promise<unknown>,
  ) {
    this.planned = [...new Set(planned)];
    this.waiting = new Map(this.planned.map((file, place) => [file, place]));
  }

  async reach(file: FileEntry): Promise<void> {
    let place = this.waiting.get(file);
    if (place === undefined) return;
    const batch: FileEntry[] = [];
    for (let bytes = 0; place < this.planned.length && bytes < this.batchBytes; place++) {
      const next = this.planned[place];
      if (!this.waiting.delete(next)) continue;
      batch.push(next);
      bytes += next.size === UNKNOWN_SIZE ? SMALL_FILE_BYTES : Math.max(next.size, SMALL_FILE_BYTES);
    }
    this.batchBytes = Math.min(4 * this.batchBytes, BATCH_BYTES);
    await this.load(batch);
  }
}

/** A pointer is fetched by itself anyway, and a command may want only a few lines of a huge file. */
export function isWorthPrefetching(file: FileEntry): boolean {
  return !file.pointer && file.size <= FIRST_BATCH_BYTES;
}

import type { Block, Candidate, ScanQuery } from "../backend/backend.js";
import { joinBlocks, wholeFile } from "../backend/blocks.js";
import { ALL } from "../backend/plan.js";
import type { Deadline } from "../deadline.js";
import { type FileEntry, NO_NUL } from "../tree/entry.js";
import { decode, inPieces, splitAtNul } from "./content.js";
import { FileSearch } from "./file-search.js";
import type { Receiver, Scan, SearchOptions } from "./types.js";

const SLICE_MS = 10;
/** Reading the clock after every block would show in a fast scan. */
const BYTES_BETWEEN_CLOCKS = 64 * 1024;

/** Searches `files` in order, and tells `receiver` what it finds. A failure of the store or the deadline is thrown. */
export async function search(
  files: readonly FileEntry[],
  scan: Scan,
  options: SearchOptions,
  receiver: Receiver,
  deadline: Deadline,
): Promise<void> {
  const progress = new Progress(files, options, receiver);
  for await (const batch of scan(files, scanQuery(options))) {
    progress.take(batch);
    while (options.pattern.guard(deadline, () => progress.work())) await deadline.pause();
    if (receiver.done) return;
    await deadline.pause();
  }
  progress.passOver(files.length);
}

/** What a search asks of the index. */
export function scanQuery(options: SearchOptions): ScanQuery {
  const { pattern, invert, passthru, encoding, needsOffsets, before, after, stopsEarly } = options;
  // The index knows where a match may be, in the bytes as they are stored. These searches need the other lines too.
  const readsAll = invert || passthru || (encoding !== undefined && encoding !== "auto");
  const plan = readsAll ? ALL : pattern.plan;
  const decodesUtf16 = encoding !== undefined;
  if (joinsBlocks(options) || (needsOffsets && decodesUtf16)) return { plan, scope: "file", decodesUtf16, stopsEarly };
  return { plan, scope: "line", before, after, decodesUtf16, stopsEarly };
}

function joinsBlocks({ pattern, terminator }: SearchOptions): boolean {
  return pattern.spansLines || terminator === "\0";
}

/** How far a search has come, so that it can pause between any two blocks. */
class Progress {
  private readonly fileSearch: FileSearch;
  private readonly joinsBlocks: boolean;
  private batch: readonly Candidate[] = [];
  private nextCandidate = 0;
  private nextFile = 0;
  /** Of the file in hand, if there is one. */
  private blocks: readonly Block[] | undefined;
  private nextBlock = 0;
  private splitsAtNul = false;

  constructor(
    private readonly files: readonly FileEntry[],
    private readonly options: SearchOptions,
    private readonly receiver: Receiver,
  ) {
    this.fileSearch = new FileSearch(options, receiver);
    this.joinsBlocks = joinsBlocks(options);
  }

  take(batch: readonly Candidate[]): void {
    this.batch = batch;
    this.nextCandidate = 0;
  }

  /** Works for one slice of time. Returns true if some of the batch is left. */
  work(): boolean {
    const { fileSearch, receiver } = this;
    const sliceEndsAt = performance.now() + SLICE_MS;
    let bytes = 0;
    while (this.blocks || this.openNext()) {
      const blocks = this.blocks as readonly Block[];
      while (this.nextBlock < blocks.length) {
        const block = blocks[this.nextBlock++];
        if (!fileSearch.search(this.splitsAtNul ? splitAtNul(block) : block)) this.nextBlock = blocks.length;
        bytes += block.text.length;
        if (bytes < BYTES_BETWEEN_CLOCKS) continue;
        if (performance.now() > sliceEndsAt) return true;
        bytes = 0;
      }
      this.blocks = undefined;
      receiver.end(fileSearch.end());
    }
    return false;
  }

  /** Reports the files before `end` that the scan left out. They have no selected line. */
  passOver(end: number): void {
    const { files, receiver } = this;
    for (let index = this.nextFile; this.options.everyFile && index < end && !receiver.done; index++) {
      receiver.begin(index, files[index]);
      receiver.end(0);
    }
    this.nextFile = end + 1;
  }

  private openNext(): boolean {
    if (this.nextCandidate === this.batch.length) return false;
    const { options, receiver } = this;
    const candidate = this.batch[this.nextCandidate++];
    this.passOver(candidate.index);
    if (receiver.done) return false;
    const file = this.files[candidate.index];
    const decoded = options.encoding === undefined ? undefined : decode(candidate, file, options.encoding);
    const facts = decoded?.facts ?? file;
    const content = decoded ?? candidate;
    const blocks = this.joinsBlocks ? wholeFile(joinBlocks(content.blocks)) : inPieces(content.blocks);
    const { withContext } = content;
    const hasNeighbours = !this.joinsBlocks && withContext !== undefined && withContext.length > content.blocks.length;
    const surroundings = hasNeighbours ? withContext : blocks;
    const wanted = this.fileSearch.begin(receiver.begin(candidate.index, facts), surroundings);
    this.blocks = blocks;
    this.nextBlock = wanted ? 0 : blocks.length;
    this.splitsAtNul = facts.nulAt !== NO_NUL && options.splitsAtNul === true;
    return true;
  }
}

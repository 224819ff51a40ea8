import { constants } from "node:zlib";
import { countLines, endOfBlock } from "../backend/blocks.js";
import { collectKeys } from "./block-keys.js";
import { Postings } from "./postings.js";
import { encodeTable, SEGMENT_BLOCKS } from "./segment.js";
import { encodeShards } from "./shard.js";
import { tokensOfBlock } from "./token-search.js";
import type { Uploader } from "./uploader.js";

/** Half of this narrows a search little further, and costs a tenth more time and space to index. */
const BLOCK_BYTES = 2048;
/** Large enough to compress well, and small enough that a rare word's hits cost little to fetch. */
const PACK_BYTES = 24 * 1024;
/** Bounds the memory of a segment's index, at 8 to 16 bytes a key, when its lines are very long. */
const MAX_SEGMENT_KEYS = 12_000_000;

const CONTENT_COMPRESSION = { level: 2 };
/** Lists of gaps have few repeats to find. */
const SHARD_COMPRESSION = { strategy: constants.Z_RLE };

/** Where a file's blocks are. They run on into the next segment only from one that is full. */
export interface Extent {
  readonly segment: string;
  readonly firstBlock: number;
  readonly blockCount: number;
}

export const NO_BLOCKS: Extent = { segment: "", firstBlock: 0, blockCount: 0 };

/** Cuts files into blocks, and writes them and their index as segments. */
export class SegmentWriter {
  /** In the order written. */
  readonly segments: string[] = [];
  private open: OpenSegment | undefined;

  constructor(private readonly uploader: Uploader) {}

  async add(content: Buffer): Promise<Extent> {
    if (content.length === 0) return NO_BLOCKS;
    if (this.open && this.open.keyCount >= MAX_SEGMENT_KEYS) await this.finish();
    const { id: segment, blockCount: firstBlock } = this.segment();
    let blockCount = 0;
    for (let offset = 0, line = 0; offset < content.length; blockCount++) {
      const block = content.subarray(offset, endOfBlock(content, offset, BLOCK_BYTES));
      line += this.segment().add(block, offset, line);
      offset += block.length;
      if (this.segment().blockCount === SEGMENT_BLOCKS) await this.finish();
      else if (blockCount % 256 === 0) await this.uploader.keepPace();
    }
    return { segment, firstBlock, blockCount };
  }

  async finish(): Promise<void> {
    const { open } = this;
    this.open = undefined;
    await open?.finish();
  }

  private segment(): OpenSegment {
    if (!this.open) {
      this.open = new OpenSegment(this.uploader);
      this.segments.push(this.open.id);
    }
    return this.open;
  }
}

class OpenSegment {
  readonly id: string;
  /** The blocks of the current bitmap word, which are indexed together. */
  private unindexed: Buffer[] = [];
  private readonly postings = new Postings();
  private readonly sizes: number[] = [];
  private readonly lineCounts: number[] = [];
  private readonly offsets: number[] = [];
  private readonly lines: number[] = [];
  private readonly packEnds: number[] = [];
  private pack: Buffer[] = [];
  private packBytes = 0;
  private nextObject = 1;

  constructor(private readonly uploader: Uploader) {
    this.id = uploader.newGroup();
  }

  get blockCount(): number {
    return this.sizes.length;
  }

  get keyCount(): number {
    return this.postings.count;
  }

  /** Gives the block's number of lines. */
  add(block: Buffer, offset: number, line: number): number {
    if (this.packBytes + block.length > PACK_BYTES) this.closePack();
    const lineCount = countLines(block);
    this.sizes.push(block.length);
    this.lineCounts.push(lineCount);
    this.offsets.push(offset);
    this.lines.push(line);
    // A copy, because the source may reuse its buffer for the next file.
    const copy = Buffer.from(block);
    this.pack.push(copy);
    this.packBytes += block.length;
    this.unindexed.push(copy);
    if (this.blockCount % 32 === 0 || block.length > PACK_BYTES) this.indexBlocks();
    return lineCount;
  }

  async finish(): Promise<void> {
    this.closePack();
    this.indexBlocks();
    const shardKeys: number[] = [];
    for (const { firstKey, content } of encodeShards(this.postings, this.blockCount)) {
      shardKeys.push(firstKey);
      this.nextObject = this.uploader.add(this.id, this.nextObject, content, SHARD_COMPRESSION);
      await this.uploader.keepPace();
    }
    const table = encodeTable({
      sizes: Uint32Array.from(this.sizes),
      lineCounts: Uint16Array.from(this.lineCounts),
      offsets: Uint32Array.from(this.offsets),
      lines: Uint32Array.from(this.lines),
      packEnds: Uint16Array.from(this.packEnds),
      shardKeys: Uint32Array.from(shardKeys),
    });
    this.uploader.add(this.id, 0, table, CONTENT_COMPRESSION);
  }

  private indexBlocks(): void {
    const first = this.blockCount - this.unindexed.length;
    collectKeys(this.unindexed, first % 32, (key, bits) => this.postings.add(key, first >> 5, bits));
    for (const [index, block] of this.uploader.takesTokens ? this.unindexed.entries() : []) {
      this.uploader.addTokens({ group: this.id, number: first + index, tokens: tokensOfBlock(block) });
    }
    this.unindexed = [];
  }

  private closePack(): void {
    if (this.pack.length === 0) return;
    this.nextObject = this.uploader.add(this.id, this.nextObject, Buffer.concat(this.pack), CONTENT_COMPRESSION);
    this.packEnds.push(this.blockCount);
    this.pack = [];
    this.packBytes = 0;
  }
}

import { isAscii } from "node:buffer";
import type { Block, Cost } from "../backend/backend.js";
import { countLines, endOfBlock } from "../backend/blocks.js";
import { type Sized, Slot } from "../backend/cache.js";
import type { GrepfsError } from "../errors.js";
import type { Tree } from "../tree/tree.js";
import type { GetRequest } from "./collection.js";
import type { Row } from "./records.js";
import { SIGNATURE_BYTES } from "./sieve.js";

/** The size of the chunks that we write, and of the blocks that any cached page is cut into. */
export const CHUNK_BYTES = 4096;

const BLOCK_OVERHEAD = 100;

/**
 * A piece's bytes, or why it is damaged. That is not thrown, since a fetch is shared with callers who may not see the
 * piece, and must not learn of it.
 */
export type Fetched = Buffer | GrepfsError;

export interface Content {
  readonly blocks: readonly Block[];
  readonly damage: GrepfsError | undefined;
  /** Made for the first search that finds the content cached, so a single command never pays for them. */
  signatures: Int32Array | undefined;
}

/** Whole lines of one file that are fetched together: a block where grepfs wrote the collection, or else a page. */
export class Piece extends Slot<Content> {
  constructor(
    /** Unique within its catalog. */
    readonly key: string,
    /** Bytes and lines of the file before it. */
    readonly offset = 0,
    readonly line = 0,
  ) {
    super();
  }

  decode(bytes: Fetched): Sized<Content> {
    if (bytes instanceof Error) return { value: { blocks: [], damage: bytes, signatures: undefined }, bytes: 0 };
    const text = bytes.toString("latin1");
    const blocks: Block[] = [];
    for (let start = 0, line = this.line; start < bytes.length; ) {
      const block = bytes.subarray(start, endOfBlock(bytes, start, CHUNK_BYTES));
      blocks.push({
        text: text.slice(start, start + block.length),
        offset: this.offset + start,
        line,
        ascii: isAscii(block),
      });
      start += block.length;
      if (start < bytes.length) line += countLines(block);
    }
    const overhead = blocks.length * (BLOCK_OVERHEAD + SIGNATURE_BYTES);
    return { value: { blocks, damage: undefined, signatures: undefined }, bytes: bytes.length + overhead };
  }
}

/** One version of a collection: its files, and how they map to its records. */
export interface Catalog {
  readonly id: string;
  readonly tree: Tree;
  /** By file id, in file order. */
  readonly pieces: readonly (readonly Piece[])[];
  /** For the shared cache. Within the scope, a piece's key always stands for the same bytes. */
  readonly sharing: { readonly scope: string; readonly lifeMs: number };
  /** Whether a chunk may end in the middle of a line. */
  readonly cutsLines: boolean;
  /** What `pieceOf` needs of a record. */
  readonly include: GetRequest["include"];
  /** Whether records are known to be missing, which a filter would pass over in silence. */
  hasLosses(cost: Cost): Promise<boolean>;
  /** The piece that a chunk is part of, if any. */
  pieceOf(row: Row): Piece | undefined;
  fetch(pieces: readonly Piece[], cost: Cost): Promise<Fetched[]>;
}

import { crc32 } from "node:zlib";
import type { Cost } from "../../backend/backend.js";
import { damaged } from "../../snapshot/objects.js";
import { firstWhere } from "../../snapshot/sorted.js";
import type { Tree } from "../../tree/tree.js";
import { type Catalog, type Fetched, Piece } from "../catalog.js";
import type { Records, Row } from "../records.js";
import type { SharedCache } from "../shared-cache.js";
import { chunkCount, fromChunks } from "./chunks.js";
import {
  BLOCK_FIELDS,
  chunksIn,
  type Extent,
  fetchManifest,
  groupOf,
  isKept,
  type Manifest,
  numberOf,
  recordIds,
  toManifest,
  type Version,
} from "./layout.js";

/** Nothing under these keys ever changes, so this only frees the room. */
const SHARED_LIFE_MS = 24 * 3600_000;

class StoredBlock extends Piece {
  constructor(
    readonly extent: string,
    readonly firstChunk: number,
    readonly size: number,
    readonly checksum: number,
    offset: number,
    line: number,
  ) {
    super(`${extent}:${firstChunk}`, offset, line);
  }

  get chunkIds(): string[] {
    return recordIds(this.extent, this.firstChunk, chunkCount(this.size));
  }
}

/** A collection that grepfs wrote. The manifest knows every block, so only the blocks that are needed are fetched. */
export class OwnCatalog implements Catalog {
  readonly id: string;
  readonly tree: Tree;
  readonly pieces: StoredBlock[][];
  readonly sharing: Catalog["sharing"];
  readonly cutsLines: boolean;
  readonly include = [];
  private readonly byExtent = new Map<string, StoredBlock[]>();

  private constructor(
    private readonly manifest: Manifest,
    private readonly records: Records,
    previous: OwnCatalog | undefined,
  ) {
    const { version, tree, files } = manifest;
    this.id = version.id;
    this.tree = tree;
    this.sharing = { scope: records.collection.id, lifeMs: SHARED_LIFE_MS };
    this.pieces = files.map(({ extent }) => {
      const blocks = previous?.byExtent.get(extent.id) ?? blocksOf(extent);
      this.byExtent.set(extent.id, blocks);
      return blocks;
    });
    this.cutsLines = this.pieces.some((blocks) => blocks.some(({ size }) => chunkCount(size) > 1));
  }

  /** Files that `previous` has too keep whatever is cached of them. */
  static async load(
    version: Version,
    records: Records,
    shared: SharedCache,
    previous: OwnCatalog | undefined,
    cost: Cost,
  ) {
    const key = `${records.collection.id}/${version.id}`;
    const [content] = await shared.through([key], SHARED_LIFE_MS, cost, async () => [
      await fetchManifest(records, version, cost),
    ]);
    return new OwnCatalog(toManifest(version, content), records, previous);
  }

  /** A snapshot's manifest is collected before its chunks. The count finds what someone else deleted. */
  async hasLosses(cost: Cost): Promise<boolean> {
    const { version, files } = this.manifest;
    const [isStored, count] = await Promise.all([isKept(this.records, version, cost), this.records.count()]);
    // The tree and the last turn are records too.
    return !isStored || count < files.reduce((needed, { extent }) => needed + chunksIn(extent), version.parts + 2);
  }

  pieceOf({ id }: Row): Piece | undefined {
    const blocks = this.byExtent.get(groupOf(id)) ?? [];
    return blocks[firstWhere(0, blocks.length, (at) => blocks[at].firstChunk > numberOf(id)) - 1];
  }

  async fetch(blocks: readonly StoredBlock[], cost: Cost): Promise<Fetched[]> {
    const ids = blocks.map((block) => block.chunkIds);
    const found = await this.records.documents(ids.flat(), cost);
    return blocks.map(({ size, checksum }, at) => {
      const bytes = fromChunks(
        ids[at].map((id) => found.get(id) ?? ""),
        size,
      );
      if (bytes.length === size && crc32(bytes) === checksum) return bytes;
      return damaged(`a chunk in ${this.records.link.label} is missing or was changed`);
    });
  }
}

function blocksOf({ id, blocks: table }: Extent): StoredBlock[] {
  const blocks: StoredBlock[] = [];
  for (let at = 0, chunk = 0, offset = 0, line = 0; at < table.length; at += BLOCK_FIELDS) {
    blocks.push(new StoredBlock(id, chunk, table[at], table[at + 2], offset, line));
    chunk += chunkCount(table[at]);
    offset += table[at];
    line += table[at + 1];
  }
  return blocks;
}

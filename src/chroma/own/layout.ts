import { deflateSync, inflateSync } from "node:zlib";
import type { Cost, Settings } from "../../backend/backend.js";
import { GrepfsError } from "../../errors.js";
import type { DraftFile } from "../../snapshot/draft-files.js";
import { decodeFingerprints, decodeManifest, encodeFingerprints, encodeManifest } from "../../snapshot/manifest.js";
import { damaged } from "../../snapshot/objects.js";
import { expect, joinSections, SectionReader } from "../../snapshot/sections.js";
import type { Tree } from "../../tree/tree.js";
import type { ChromaCollection } from "../collection.js";
import { type Records, TREE_ID } from "../records.js";
import { chunkCount } from "./chunks.js";

/*
 * The layout of a collection that grepfs created:
 *
 *   __path_tree__   The tree for readers of Mintlify's layout. Its metadata is the head, which names the manifest.
 *   SNAPSHOT:N      The manifest, deflated, in base64. It holds all that is known of the files but their content.
 *   EXTENT:N        The chunks of one version of one file. Their text never changes.
 *   __turn__:N      Whose turn it is to publish.
 *
 * We find chunks by id. Their `page` is for other readers, and is empty unless they are current.
 */

const LAYOUT = 1;
export const COLLECTION_METADATA = { grepfs_layout: LAYOUT };

/** A multiple of 3 whose base64 is within Chroma Cloud's quota for one document. */
const PART_BYTES = 12_000;

export function isOwn({ metadata }: ChromaCollection, label: string): boolean {
  const layout = metadata?.grepfs_layout;
  if (layout === undefined || layout === LAYOUT) return layout === LAYOUT;
  throw new GrepfsError(
    "unsupported_format",
    `${label} has layout version ${layout}, and this grepfs reads version ${LAYOUT}: upgrade grepfs, or use another collection`,
  );
}

export interface Version {
  readonly id: string;
  readonly parts: number;
  readonly publishedAt: number;
}

export interface Head {
  readonly workspace: string;
  readonly current: Version;
  readonly previous?: Version;
}

export async function readHead(records: Records, workspace: string, cost: Cost): Promise<Head | undefined> {
  const [row] = await records.page({ ids: [TREE_ID], include: ["metadatas"] }, cost);
  if (!row) return undefined;
  let head: Head;
  try {
    head = JSON.parse(row.metadata.grepfs_head as string);
    expect(typeof head.current.id === "string" && Number.isInteger(head.current.parts));
  } catch (cause) {
    throw damaged(`${records.link.label} has a damaged head`, cause);
  }
  if (head.workspace === workspace) return head;
  throw new GrepfsError(
    "invalid_input",
    `${records.link.label} holds the workspace "${head.workspace}", and a collection holds only one: use that name, or another collection`,
  );
}

/** The content of one file. Each block is one chunk, unless it is a long line. */
export interface Extent {
  readonly id: string;
  /** For each block: its bytes, its lines and its CRC-32. */
  readonly blocks: Uint32Array;
}

export const BLOCK_FIELDS = 3;

export interface StoredFile extends DraftFile {
  readonly extent: Extent;
}

export interface Manifest {
  readonly version: Version;
  readonly tree: Tree;
  readonly settings: Settings;
  /** By file id. */
  readonly files: readonly StoredFile[];
}

export function recordIds(group: string, first: number, count: number): string[] {
  return Array.from({ length: count }, (_, at) => `${group}:${first + at}`);
}

export function groupOf(recordId: string): string {
  return recordId.slice(0, recordId.lastIndexOf(":"));
}

export function numberOf(recordId: string): number {
  return Number(recordId.slice(recordId.lastIndexOf(":") + 1));
}

export function chunksIn({ blocks }: Extent): number {
  let count = 0;
  for (let at = 0; at < blocks.length; at += BLOCK_FIELDS) count += chunkCount(blocks[at]);
  return count;
}

export function toParts(files: readonly StoredFile[], settings: Settings): string[] {
  let next = 0;
  const placed = files.map(({ info, extent }) => {
    const blockCount = extent.blocks.length / BLOCK_FIELDS;
    next += blockCount;
    return { info, firstBlock: next - blockCount, blockCount };
  });
  const blocks = new Uint32Array(next * BLOCK_FIELDS);
  for (const [at, { extent }] of files.entries()) blocks.set(extent.blocks, placed[at].firstBlock * BLOCK_FIELDS);
  const ids = Buffer.from(JSON.stringify(files.map(({ extent }) => extent.id)));
  const packed = deflateSync(joinSections([encodeManifest(placed, settings), encodeFingerprints(files), ids, blocks]));
  return Array.from({ length: Math.ceil(packed.length / PART_BYTES) }, (_, at) =>
    packed.toString("base64", at * PART_BYTES, (at + 1) * PART_BYTES),
  );
}

/** False once its collection has begun. */
export async function isKept(records: Records, { id }: Version, cost: Cost): Promise<boolean> {
  return (await records.page({ ids: recordIds(id, 0, 1), include: [] }, cost)).length > 0;
}

export async function fetchManifest(records: Records, { id, parts }: Version, cost: Cost): Promise<Buffer> {
  const ids = recordIds(id, 0, parts);
  const found = await records.documents(ids, cost);
  try {
    return inflateSync(Buffer.from(ids.map((id) => found.get(id)).join(""), "base64"));
  } catch (cause) {
    throw damaged(`the list of files in ${records.link.label} is missing or damaged`, cause);
  }
}

export function toManifest(version: Version, content: Buffer): Manifest {
  const sections = new SectionReader(content);
  const { tree, settings, firstBlocks, blockCounts } = decodeManifest(sections.bytes());
  const fingerprints = decodeFingerprints(sections.bytes(), tree.files.length);
  const ids = sections.json() as string[];
  const table = sections.column(Uint32Array);
  const files = tree.files.map((info, at) => {
    const blocks = table.subarray(firstBlocks[at] * BLOCK_FIELDS, (firstBlocks[at] + blockCounts[at]) * BLOCK_FIELDS);
    const { hash, stamp } = fingerprints[at];
    return { path: info.path, hash, stamp, info, extent: { id: ids[at], blocks } };
  });
  return { version, tree, settings, files };
}

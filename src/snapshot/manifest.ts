import type { Settings } from "../backend/backend.js";
import { type Bytes, fromBuffer, toBuffer } from "../bytes.js";
import type { ModelRecord } from "../rank/embed/embedders.js";
import { type Access, accessKey } from "../tree/access.js";
import type { ContentFacts, FileInfo, Pointer } from "../tree/entry.js";
import { Tree } from "../tree/tree.js";
import { expect, isRecord, isTime, joinSections, SectionReader } from "./sections.js";

const EXECUTABLE = 1;
const UTF16 = 2;
export const HASH_BYTES = 16;

/** What readers need of a snapshot, apart from its segments. The columns are by file id. */
export interface Manifest {
  readonly tree: Tree;
  readonly settings: Settings;
  readonly firstBlocks: Uint32Array;
  readonly blockCounts: Uint32Array;
  readonly vectors: VectorMap | undefined;
}

/** Where a pack of vectors is: a run of a group's objects. */
export interface PackPlace {
  readonly group: string;
  readonly first: number;
  readonly objects: number;
  readonly rows: number;
}

/** Where each file's vectors are, a row for each passage. The columns are by file id. */
export interface VectorMap extends ModelRecord {
  /** All the packs of each group in use. */
  readonly packs: readonly PackPlace[];
  readonly packOf: Uint32Array;
  readonly firstRows: Uint32Array;
  readonly rowCounts: Uint32Array;
}

/** What a writer needs to tell whether a file has changed. */
export interface Fingerprint {
  readonly hash: Bytes;
  /** 0 for none. */
  readonly stamp: number;
}

interface Header {
  readonly settings: Settings;
  readonly access: readonly Access[];
  /** By file id, for the files that have one. */
  readonly urls: Record<number, string>;
  readonly pointers: Record<number, Pointer>;
  readonly vectors: Pick<VectorMap, "model" | "dimensions" | "probe" | "packs"> | undefined;
}

export interface ManifestFile {
  readonly info: FileInfo & ContentFacts;
  readonly firstBlock: number;
  readonly blockCount: number;
}

export function encodeManifest(files: readonly ManifestFile[], settings: Settings, map?: VectorMap): Buffer {
  const vectors = map && { model: map.model, dimensions: map.dimensions, probe: map.probe, packs: map.packs };
  const access: Access[] = [];
  const header: Header = { settings, access, urls: {}, pointers: {}, vectors };
  const classes = new Map<string, number>();
  const count = files.length;
  const [accessClasses, firstBlocks, blockCounts] = [0, 0, 0].map(() => new Uint32Array(count));
  const [sizes, nulAts] = [0, 0].map(() => new Int32Array(count));
  const mtimes = new Float64Array(count);
  const flags = new Uint8Array(count);
  files.forEach(({ info, firstBlock, blockCount }, id) => {
    const key = accessKey(info.access);
    if (!classes.has(key))
      classes.set(key, access.push({ signedIn: info.access.signedIn, groups: info.access.groups }) - 1);
    accessClasses[id] = classes.get(key) as number;
    firstBlocks[id] = firstBlock;
    blockCounts[id] = blockCount;
    sizes[id] = info.size;
    nulAts[id] = info.nulAt;
    mtimes[id] = info.mtime;
    flags[id] = (info.executable ? EXECUTABLE : 0) | (info.utf16 ? UTF16 : 0);
    if (info.url !== undefined) header.urls[id] = info.url;
    if (info.pointer) header.pointers[id] = info.pointer;
  });
  const paths = Buffer.from(files.map(({ info }) => `${info.path}\0`).join(""));
  const columns: ArrayBufferView[] = [accessClasses, firstBlocks, blockCounts, sizes, nulAts, mtimes, flags];
  if (map) columns.push(map.packOf, map.firstRows, map.rowCounts);
  return joinSections([Buffer.from(JSON.stringify(header)), paths, ...columns]);
}

export function decodeManifest(content: Buffer): Manifest {
  const sections = new SectionReader(content);
  const { settings, access, urls, pointers, vectors } = (sections.json() ?? {}) as Header;
  expect(Array.isArray(access) && access.every(isAccess) && [settings, urls, pointers].every(isRecord));
  expect(Object.values(urls).every((url) => typeof url === "string") && Object.values(pointers).every(isRecord));
  const paths = splitPaths(sections.bytes());
  const count = paths.length;
  const [accessClasses, firstBlocks, blockCounts] = [0, 0, 0].map(() => sections.column(Uint32Array, count));
  const [sizes, nulAts] = [0, 0].map(() => sections.column(Int32Array, count));
  const mtimes = sections.column(Float64Array, count);
  const flags = sections.column(Uint8Array, count);
  const files = paths.map((path, id) => {
    expect(accessClasses[id] < access.length && path.startsWith("/") && isTime(mtimes[id]));
    return {
      path,
      access: access[accessClasses[id]],
      mtime: mtimes[id],
      executable: (flags[id] & EXECUTABLE) !== 0,
      url: urls[id],
      pointer: pointers[id],
      size: sizes[id],
      nulAt: nulAts[id],
      utf16: (flags[id] & UTF16) !== 0,
    };
  });
  return {
    tree: new Tree(files),
    settings,
    firstBlocks,
    blockCounts,
    vectors: vectors && readVectorMap(vectors, sections, count),
  };
}

function readVectorMap(header: NonNullable<Header["vectors"]>, sections: SectionReader, count: number): VectorMap {
  const { model, dimensions, packs } = header;
  expect(typeof model === "string" && Number.isInteger(dimensions) && Array.isArray(packs));
  expect(packs.every((pack) => typeof pack?.group === "string"));
  const [packOf, firstRows, rowCounts] = [0, 0, 0].map(() => sections.column(Uint32Array, count));
  return { ...header, packOf, firstRows, rowCounts };
}

function isAccess(access: Access | null): boolean {
  return typeof access?.signedIn === "boolean" && Array.isArray(access.groups) && access.groups.every(Array.isArray);
}

/** Decoded one by one: slices of one string would all take two bytes a character if any path did. */
function splitPaths(joined: Buffer): string[] {
  const paths: string[] = [];
  for (let start = 0, end = joined.indexOf(0); end >= 0; start = end + 1, end = joined.indexOf(0, start)) {
    paths.push(joined.toString("utf8", start, end));
  }
  return paths;
}

export function encodeFingerprints(files: readonly Fingerprint[]): Buffer {
  return joinSections([
    toBuffer(files.map(({ hash }) => hash).join("")),
    Float64Array.from(files, ({ stamp }) => stamp),
  ]);
}

export function decodeFingerprints(content: Buffer, count: number): Fingerprint[] {
  const sections = new SectionReader(content);
  const hashes = fromBuffer(sections.column(Uint8Array, count * HASH_BYTES));
  const stamps = sections.column(Float64Array, count);
  return Array.from(stamps, (stamp, id) => ({ hash: hashes.slice(id * HASH_BYTES, (id + 1) * HASH_BYTES), stamp }));
}

import { createHash } from "node:crypto";
import { constants } from "node:zlib";
import { noCost } from "../backend/backend.js";
import type { DraftEmbedding } from "../backend/ranking.js";
import { type Bytes, fromBuffer } from "../bytes.js";
import { Deadline } from "../deadline.js";
import type { Embedder } from "../rank/embed/embedders.js";
import { formatOf, Outline } from "../rank/passages.js";
import { quantize } from "../rank/vectors.js";
import type { FileEntry } from "../tree/entry.js";
import { segmentsToRewrite } from "./compaction.js";
import type { DraftFile } from "./draft-files.js";
import { HASH_BYTES, type PackPlace, type VectorMap } from "./manifest.js";
import { encodeVectorPack, type StoredVectors, type VectorRow } from "./stored-vectors.js";
import type { Uploader } from "./uploader.js";

const EMBED_BATCH = 64;
/** A pack closes at the end of the file that fills it. */
const PACK_ROWS = 512;
const PACKS_IN_GROUP = 32;
const COMPRESSION = { strategy: constants.Z_HUFFMAN_ONLY };

type Vector = Pick<VectorRow, "scale" | "components">;

interface Extent {
  readonly pack: PackPlace;
  readonly first: number;
  readonly count: number;
}

export interface VectorOptions extends Omit<DraftEmbedding, "embed"> {
  readonly model: string;
  /** Called only once a passage needs it, so removing or compacting needs no model. */
  embedder(): Embedder;
  /** The base's vectors and files, if it has this model. */
  readonly base: { readonly vectors: StoredVectors; readonly files: ReadonlyMap<string, DraftFile> } | undefined;
}

/** The same content is cut differently under another kind of name. */
function keyOf({ hash, path }: DraftFile): string {
  return hash + formatOf(path);
}

/** Embeds a draft's new passages and writes their vectors. Those of unchanged files stay where they are. */
export class VectorWriter {
  /** Undefined for content that has no passages, or is still waiting. */
  private readonly extents = new Map<string, Extent | undefined>();
  private readonly packs: PackPlace[];
  private readonly deadline: Deadline;
  private dimensions: number;
  private probe: VectorMap["probe"];
  /** Files whose rows wait for `unembedded`, and the vectors at hand for them, by hash. */
  private waiting: { key: string; passages: Omit<VectorRow, keyof Vector>[] }[] = [];
  private readonly known = new Map<Bytes, Vector>();
  private readonly unembedded = new Map<Bytes, string>();
  private embedded = 0;
  private unpacked: { key: string; rows: VectorRow[] }[] = [];
  private unpackedRows = 0;
  private group: { id: string; packs: number; objects: number } | undefined;

  constructor(
    private readonly uploader: Uploader,
    private readonly options: VectorOptions,
  ) {
    const { base, signal } = options;
    this.deadline = new Deadline(Infinity, signal);
    this.dimensions = base?.vectors.map.dimensions ?? 0;
    this.probe = base?.vectors.map.probe;
    this.packs = [...(base?.vectors.map.packs ?? [])];
    for (const file of base?.files.values() ?? []) {
      const { packOf, firstRows, rowCounts } = (base as NonNullable<typeof base>).vectors.map;
      const { id } = file.info as FileEntry;
      const count = rowCounts[id];
      this.extents.set(keyOf(file), count ? { pack: this.packs[packOf[id]], first: firstRows[id], count } : undefined);
    }
  }

  /** Whether the files of the base can be kept without reading them. */
  get extendsBase(): boolean {
    return this.options.base !== undefined;
  }

  get hasWritten(): boolean {
    return this.group !== undefined || this.unpacked.length > 0;
  }

  async add(file: DraftFile, content: Buffer): Promise<void> {
    const key = keyOf(file);
    if (this.extents.has(key)) return;
    this.extents.set(key, undefined);
    for (const row of await this.rowsInBase(file.path)) this.known.set(row.hash, row);
    const outline = new Outline(fromBuffer(content), formatOf(file.path));
    const passages = [];
    let hasEmbedded = false;
    for (const passage of outline.passages()) {
      const text = outline.textOf(passage);
      const hash = createHash("sha256").update(text).digest().toString("latin1", 0, HASH_BYTES);
      passages.push({ start: passage.start, end: passage.end, hash });
      if (!this.known.has(hash)) this.unembedded.set(hash, text);
      if (this.unembedded.size < EMBED_BATCH) continue;
      await this.embed();
      hasEmbedded = true;
    }
    if (passages.length > 0) this.waiting.push({ key, passages });
    if (hasEmbedded || this.known.size >= PACK_ROWS) await this.flush();
  }

  /** Moves the files out of groups that are mostly unused, or that are many and small. */
  async compact(files: readonly DraftFile[], isThorough: boolean): Promise<void> {
    await this.flush();
    const { base } = this.options;
    if (!base) return;
    const usages = new Map(base.vectors.map.packs.map(({ group }) => [group, { id: group, used: 0, total: 0 }]));
    const usageOf = (pack: PackPlace | undefined) => (pack && usages.get(pack.group)) ?? { used: 0, total: 0 };
    for (const pack of base.vectors.map.packs) usageOf(pack).total += pack.rows;
    const inUse = new Set(files.map((file) => this.extents.get(keyOf(file))));
    for (const extent of inUse) usageOf(extent?.pack).used += extent?.count ?? 0;
    const rewritten = segmentsToRewrite([...usages.values()], isThorough);
    for (const file of rewritten.size > 0 ? base.files.values() : []) {
      const extent = this.extents.get(keyOf(file));
      if (!extent || !rewritten.has(extent.pack.group) || !inUse.delete(extent)) continue;
      await this.pack(keyOf(file), await this.rowsInBase(file.path));
    }
  }

  /** Call `compact` first, unless nothing was added. */
  finish(files: readonly DraftFile[]): VectorMap {
    this.closePack();
    const extents = files.map((file) => this.extents.get(keyOf(file)));
    const groups = new Set(extents.map((extent) => extent?.pack.group));
    const packs = this.packs.filter(({ group }) => groups.has(group));
    const places = new Map(packs.map((pack, place) => [pack, place]));
    return {
      model: this.options.model,
      dimensions: this.dimensions,
      probe: this.probe,
      packs,
      packOf: Uint32Array.from(extents, (extent) => (extent && places.get(extent.pack)) ?? 0),
      firstRows: Uint32Array.from(extents, (extent) => extent?.first ?? 0),
      rowCounts: Uint32Array.from(extents, (extent) => extent?.count ?? 0),
    };
  }

  private async rowsInBase(path: string): Promise<VectorRow[]> {
    const { base } = this.options;
    const file = base?.files.get(path);
    return base && file ? base.vectors.rowsOf(file.info as FileEntry, noCost()) : [];
  }

  private async embed(): Promise<void> {
    const { unembedded, options } = this;
    if (unembedded.size === 0) return;
    const embedder = options.embedder();
    const vectors = await embedder
      .embed([...unembedded.values()], this.dimensions, options.signal)
      .finally(() => this.deadline.check());
    this.dimensions = vectors[0].length;
    this.probe = await embedder.verify(
      { model: options.model, dimensions: this.dimensions, probe: this.probe },
      options.signal,
    );
    for (const [at, hash] of [...unembedded.keys()].entries()) this.known.set(hash, quantize(vectors[at]));
    unembedded.clear();
    this.embedded += vectors.length;
    options.onEmbedded?.(this.embedded);
    await this.deadline.pause();
  }

  private async flush(): Promise<void> {
    await this.embed();
    for (const { key, passages } of this.waiting.splice(0)) {
      await this.pack(
        key,
        passages.map((passage) => ({ ...(this.known.get(passage.hash) as Vector), ...passage })),
      );
    }
    this.known.clear();
  }

  private async pack(key: string, rows: VectorRow[]): Promise<void> {
    this.unpacked.push({ key, rows });
    this.unpackedRows += rows.length;
    if (this.unpackedRows < PACK_ROWS) return;
    this.closePack();
    await this.uploader.keepPace();
  }

  private closePack(): void {
    const files = this.unpacked.splice(0);
    if (files.length === 0) return;
    if (!this.group || this.group.packs === PACKS_IN_GROUP) {
      this.group = { id: this.uploader.newGroup(), packs: 0, objects: 0 };
    }
    const { group } = this;
    const first = group.objects;
    group.objects = this.uploader.add(
      group.id,
      first,
      encodeVectorPack(files.flatMap(({ rows }) => rows)),
      COMPRESSION,
    );
    group.packs++;
    const pack = { group: group.id, first, objects: group.objects - first, rows: this.unpackedRows };
    this.packs.push(pack);
    this.unpackedRows = 0;
    let row = 0;
    for (const { key, rows } of files) {
      this.extents.set(key, { pack, first: row, count: rows.length });
      row += rows.length;
    }
  }
}

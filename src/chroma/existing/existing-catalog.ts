import { createHash } from "node:crypto";
import type { Cost } from "../../backend/backend.js";
import { asGrepfsError, GrepfsError } from "../../errors.js";
import { batchesOf } from "../../stores/batches.js";
import { NO_NUL, UNKNOWN_SIZE } from "../../tree/entry.js";
import { parentPath } from "../../tree/paths.js";
import { sortForTree, Tree } from "../../tree/tree.js";
import { type Catalog, type Fetched, Piece } from "../catalog.js";
import type { Metadata } from "../collection.js";
import type { ChromaSettings } from "../options.js";
import { isOverQuota, type Records, type Row, TREE_ID } from "../records.js";
import type { SharedCache } from "../shared-cache.js";
import { AccessReader } from "./access.js";
import { joinChunks } from "./join.js";
import { derivePages, type Listing, PATH_FIELDS, type Page, pagesOfTree, pathOf, unreadable } from "./pages.js";

const SLUGS_PER_REQUEST = 100;
/** Chroma Cloud's quota of predicates, should it count each value of `$in` as one. */
const SLUGS_UNDER_QUOTA = 8;
const SAMPLE_RECORDS = 20;

/** What tells one version of someone else's collection from the next. */
export interface Version {
  readonly id: string;
  readonly tree: string | undefined;
}

/** A chunk can change and leave the tree and the count as they were, so the id also moves on with the clock. */
export async function readVersion(records: Records, settings: ChromaSettings, cost: Cost): Promise<Version> {
  const period = Math.floor(Date.now() / settings.refreshMs);
  const [documents, count] = await Promise.all([
    records.page({ ids: [TREE_ID], include: ["documents"] }, cost),
    records.count(),
  ]);
  if (count === 0) throw new GrepfsError("not_indexed", `${records.link.label} is empty`);
  const tree = documents[0]?.document;
  const { pathField, indexField, offsetField, ignoreFields, refreshMs } = settings;
  const parts = [
    records.collection.id,
    tree,
    count,
    period,
    refreshMs,
    pathField,
    indexField,
    offsetField,
    ignoreFields,
  ];
  return { id: createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 24), tree };
}

/** A collection that grepfs did not write. Chunks may be cut anywhere, so pages are fetched whole. */
export class ExistingCatalog implements Catalog {
  readonly tree: Tree;
  readonly pieces: Piece[][];
  readonly sharing: Catalog["sharing"];
  readonly cutsLines = true;
  readonly include: Catalog["include"] = ["metadatas"];
  private readonly pages = new Map<unknown, { readonly piece: Piece; readonly size: number }>();
  private slugsPerRequest = SLUGS_PER_REQUEST;

  private constructor(
    readonly id: string,
    private readonly listing: Listing,
    private readonly records: Records,
    private readonly settings: ChromaSettings,
  ) {
    const files = filesOf(listing.pages, settings.extension);
    this.tree = new Tree(files);
    this.sharing = { scope: id, lifeMs: settings.refreshMs };
    this.pieces = files.map(({ slug, size }) => {
      const piece = new Piece(slug);
      this.pages.set(slug, { piece, size });
      return [piece];
    });
  }

  static async load(version: Version, records: Records, settings: ChromaSettings, shared: SharedCache, cost: Cost) {
    const { id, tree } = version;
    if (tree !== undefined) {
      const pages = pagesOfTree(tree, settings);
      const pathField = await findPathField(pages, records, settings, cost);
      return new ExistingCatalog(id, { pages, pathField }, records, settings);
    }
    const derive = async () => derivePages(await records.all({ include: ["metadatas"] }, cost), settings);
    const [json] = await shared.through([id], settings.refreshMs, cost, async () => [
      Buffer.from(JSON.stringify(await derive())),
    ]);
    return new ExistingCatalog(id, JSON.parse(json.toString()), records, settings);
  }

  /** Nothing says which records there should be. */
  async hasLosses(): Promise<boolean> {
    return false;
  }

  pieceOf({ metadata }: Row): Piece | undefined {
    return this.pages.get(metadata[this.listing.pathField])?.piece;
  }

  async fetch(pieces: readonly Piece[], cost: Cost): Promise<Fetched[]> {
    const chunks = new Map<unknown, Row[]>(pieces.map(({ key }) => [key, []]));
    for (const row of await this.chunksOf([...chunks.keys()], cost)) {
      if (row.id !== TREE_ID) chunks.get(row.metadata[this.listing.pathField])?.push(row);
    }
    return pieces.map(({ key }) => {
      const rows = chunks.get(key) as Row[];
      if (rows.length === 0 && Number(this.pages.get(key)?.size) > 0) {
        return new GrepfsError("corrupt_store", `${key} has a size in ${TREE_ID}, but no chunks: write the page again`);
      }
      try {
        return Buffer.from(joinChunks(key, rows, this.settings));
      } catch (error) {
        return asGrepfsError(error);
      }
    });
  }

  private chunksOf(slugs: readonly unknown[], cost: Cost): Promise<Row[]> {
    return this.bySlugs(slugs, cost, (where, cost) =>
      this.records.all({ where, include: ["documents", "metadatas"] }, cost),
    );
  }

  /** Asks for the chunks of these pages, with as many filters as the server's quota needs. */
  async bySlugs<Found>(
    slugs: readonly unknown[],
    cost: Cost,
    ask: (where: Metadata, cost: Cost) => Promise<Found[]>,
  ): Promise<Found[]> {
    const { records, slugsPerRequest } = this;
    try {
      const replies = await records.inParallel(batchesOf(slugs, slugsPerRequest), cost, ($in, cost) =>
        ask({ [this.listing.pathField]: { $in } }, cost),
      );
      return replies.flat();
    } catch (error) {
      if (!isOverQuota(error) || slugsPerRequest === SLUGS_UNDER_QUOTA) throw error;
      this.slugsPerRequest = SLUGS_UNDER_QUOTA;
      return this.bySlugs(slugs, cost, ask);
    }
  }
}

/** The field whose values are the tree's slugs. With a wrong one every page would seem empty, so it is tried out. */
async function findPathField(pages: Page[], records: Records, settings: ChromaSettings, cost: Cost): Promise<string> {
  const fields = settings.pathField === undefined ? PATH_FIELDS : [settings.pathField];
  if (pages.length === 0) return fields[0];
  const slugs = new Set<unknown>(pages.map(({ slug }) => slug));
  const sample = await records.page({ include: ["metadatas"], limit: SAMPLE_RECORDS }, cost);
  const seen = fields.find((field) => sample.some(({ metadata }) => slugs.has(metadata[field])));
  if (seen) return seen;
  const $in = [...slugs].slice(0, SLUGS_UNDER_QUOTA);
  for (const field of fields) {
    if ((await records.page({ where: { [field]: { $in } }, include: [], limit: 1 }, cost)).length > 0) return field;
  }
  throw unreadable(`no chunk has a slug of its ${TREE_ID} in ${fields.join(" or ")}: set the option pathField`);
}

function filesOf(pages: readonly Page[], extension: string) {
  const reader = new AccessReader();
  const files = pages.map(({ slug, access, size = UNKNOWN_SIZE, mtime = 0 }) => {
    return {
      slug,
      path: pathOf(slug, extension),
      access: reader.shared(access),
      size,
      mtime,
      nulAt: NO_NUL,
      utf16: false,
    };
  });
  // A slug such as "next.js" may also be a folder. Only public pages count, so that no name depends on a hidden one.
  const folders = new Set<string>();
  for (const { path } of files.filter(({ access }) => !access.signedIn)) {
    for (let folder = parentPath(path); folder !== "/"; folder = parentPath(folder)) folders.add(folder);
  }
  for (const file of files) if (folders.has(file.path)) file.path += extension;
  try {
    return sortForTree(files);
  } catch (cause) {
    throw unreadable(
      "two pages have one path, or a page has a folder's: rename one, or set the option extension",
      cause,
    );
  }
}

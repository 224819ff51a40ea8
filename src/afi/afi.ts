import { noCost } from "../backend/backend.js";
import { Deadline } from "../deadline.js";
import { MAX_PATH_BYTES } from "../limits.js";
import { currentDocuments, perform, type Reader } from "../session/reader.js";
import { toCount, toGlob, toPath, toQuery } from "./arguments.js";
import { fromCursor } from "./cursor.js";
import { asAfiError } from "./errors.js";
import type { AfiFiles } from "./files.js";
import { MAX_PAGE_ITEMS, manifestBytes, manifestOf } from "./manifest.js";
import type {
  AfiEntry,
  AfiOptions,
  ListOptions,
  ListPage,
  Manifest,
  ReadOptions,
  ReadResult,
  SearchOptions,
  SearchPage,
  SearchQuery,
} from "./types.js";

const USUAL_MATCHES = 100;
const MAX_CONTEXT_LINES = 10;

/** AFI Level 2 for one caller. Each call runs on the newest snapshot, and fails only with an `AfiError`. */
export class Afi {
  /** @internal Use `session.afi`. */
  constructor(private readonly reader: Reader) {}

  manifest(): Promise<Manifest> {
    return reporting(undefined, async () => manifestOf(await this.reader.current(noCost()), this.reader.auth));
  }

  stat(path: string, { signal }: AfiOptions = {}): Promise<AfiEntry> {
    return this.withFiles(path, signal, (files) => files.stat(toPath(path)));
  }

  /** A directory's children, sorted by path. */
  list(path: string, { limit, cursor, glob, signal }: ListOptions = {}): Promise<ListPage> {
    return this.withFiles(path, signal, (files) =>
      files.list(toPath(path), toGlob(glob), toLimit(limit, MAX_PAGE_ITEMS), fromCursor(cursor)),
    );
  }

  read(path: string, { offset, length, signal }: ReadOptions = {}): Promise<ReadResult> {
    const most = this.reader.limits.outputBytes;
    return this.withFiles(path, signal, (files) =>
      files.read(toPath(path), toCount("offset", offset), toCount("length", length, { most, usual: most })),
    );
  }

  /** One match for each matching line, sorted by path and line. In semantic mode, one for each passage, best first. */
  search(query: SearchQuery, { path, limit, cursor, context, signal }: SearchOptions = {}): Promise<SearchPage> {
    return reporting(path, () => {
      const input = {
        query: toQuery(query),
        path: toPath(path ?? "/"),
        limit: toLimit(limit, USUAL_MATCHES),
        after: fromCursor(cursor),
        context: toCount("context", context, { most: MAX_CONTEXT_LINES }),
      };
      return perform(this.reader, "search", input, { cost: noCost(), signal });
    });
  }

  private withFiles<Result>(
    path: string,
    signal: AbortSignal | undefined,
    work: (files: AfiFiles) => Promise<Result>,
  ): Promise<Result> {
    const { reader } = this;
    const deadline = new Deadline(reader.limits.timeoutMs, signal);
    const run = async () => {
      const [{ AfiFiles }, documents] = await Promise.all([import("./files.js"), currentDocuments(reader, noCost())]);
      return work(new AfiFiles(documents, () => manifestBytes(documents.snapshot, reader.auth), deadline));
    };
    return reporting(path, () => deadline.race(run()));
  }
}

function toLimit(limit: unknown, usual: number): number {
  return toCount("limit", limit, { least: 1, most: MAX_PAGE_ITEMS, usual });
}

async function reporting<Result>(path: unknown, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    throw asAfiError(cause, typeof path === "string" ? path.slice(0, MAX_PATH_BYTES) : undefined);
  }
}

import type { TokenDocument, TokenGroup, TokenQuery, TokenSearch } from "./store.js";
import { requestsOf, type UpstashConnection } from "./upstash-connection.js";

const INDEX = "grepfs-trigrams";
const PREFIX = "grepfs:rest:trigrams:";
const SCHEMA = ["tokens", "TEXT", "NOSTEM", "group", "KEYWORD", "number", "U64", "FAST"];
/** The most results that Search gives at once. */
const PAGE = 1000;
/** Upstash states no bound on how long indexing lags. */
const INDEXING_PATIENCE = 30;

export function documentKey(key: string): string {
  return PREFIX + key;
}

/** Upstash Redis Search over JSON documents. One index serves every workspace, since groups have random names. */
export class UpstashSearch implements TokenSearch {
  private hasIndex = false;

  constructor(private readonly upstash: UpstashConnection) {}

  async put(documents: readonly TokenDocument[]): Promise<void> {
    if (!this.hasIndex) {
      await this.upstash.send([
        ["SEARCH.CREATE", INDEX, "EXISTSOK", "ON", "JSON", "PREFIX", "1", PREFIX, "SCHEMA", ...SCHEMA],
      ]);
      this.hasIndex = true;
    }
    const entries = documents.map((document) => [
      documentKey(`${document.group}/${document.number}`),
      "$",
      JSON.stringify(document),
    ]);
    await this.upstash.send(requestsOf(entries).map((batch) => ["JSON.MSET", ...batch.flat()]));
  }

  async settle(): Promise<void> {
    if (this.hasIndex) await this.upstash.send([["SEARCH.WAITINDEXING", INDEX]], INDEXING_PATIENCE);
    // The index may be dropped before the next snapshot.
    this.hasIndex = false;
  }

  async find(groups: readonly TokenGroup[], query: TokenQuery): Promise<number[][] | undefined> {
    const filter = filterOf(query);
    const firstPages = await this.pages(groups, filter, () => [{ from: 0 }]);
    if (!firstPages) return undefined;
    // Offsets stop at 10,000. A window of numbers cannot overflow a page, so all the rest are asked for at once.
    const rest = await this.pages(groups, filter, (place) => {
      const windows: Window[] = [];
      for (let from = firstPages[place][PAGE - 1] + 1; from < groups[place].size; from += PAGE) {
        windows.push({ from, to: from + PAGE });
      }
      return windows;
    });
    return rest && firstPages.map((numbers, place) => numbers.concat(rest[place]));
  }

  /** Each group is counted just before it is queried, because Search says nothing of documents that it lacks. */
  private async pages(
    groups: readonly TokenGroup[],
    filter: object,
    windowsOf: (place: number) => Window[],
  ): Promise<number[][] | undefined> {
    const found = await Promise.all(
      groups.map(async ({ id, size }, place) => {
        const inGroup = { group: { $eq: id } };
        const queries = windowsOf(place).map(({ from, to = size }) => {
          const conditions = JSON.stringify({ $must: [inGroup, { number: { $gte: from, $lt: to } }, filter] });
          return ["SEARCH.QUERY", INDEX, conditions, "LIMIT", String(PAGE), "NOCONTENT", "ORDERBY", "number", "ASC"];
        });
        if (queries.length === 0) return [];
        const [count, ...pages] = await this.upstash.send([
          ["SEARCH.COUNT", INDEX, JSON.stringify(inGroup)],
          ...queries,
        ]);
        if (Number(count) !== size || pages.includes(null)) return undefined;
        return (pages.flat() as [key: string][]).map(([key]) => Number(key.slice(key.lastIndexOf("/") + 1)));
      }),
    );
    return found.every((numbers) => numbers !== undefined) ? found : undefined;
  }
}

interface Window {
  readonly from: number;
  readonly to?: number;
}

/** A bare string would be matched fuzzily, and a `$should` beside a `$must` would be optional. */
function filterOf(query: TokenQuery): object {
  if (typeof query === "string") return { tokens: { $eq: query } };
  return { [query.kind === "and" ? "$must" : "$should"]: query.parts.map(filterOf) };
}

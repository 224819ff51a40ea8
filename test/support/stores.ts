import { join } from "node:path";
import { afterAll, beforeAll, describe } from "vitest";
import { MemoryStore } from "../../src/index.js";
import { makeFolder } from "./folders.js";
import { hasPostgres, hasRedis, startPostgres, startRedis, startRedisCluster } from "./servers.js";
import { startUpstash } from "./upstash-front.js";

const [redis, postgres] = [hasRedis(), hasPostgres()];

async function startUpstashWithSearch() {
  const front = await startUpstash();
  return { ...front, url: `${front.url}?search=true` };
}

export const REDIS = { name: "Redis", isHere: redis, start: startRedis };
export const CLUSTER = { name: "Redis Cluster", isHere: redis, start: startRedisCluster };
export const UPSTASH = { name: "Upstash", isHere: redis, start: startUpstash };
const UPSTASH_SEARCH = { name: "Upstash with Search", isHere: redis, start: startUpstashWithSearch };
export const POSTGRES = { name: "Postgres", isHere: postgres, start: startPostgres };

export const REMOTE_STORES = [REDIS, CLUSTER, UPSTASH, UPSTASH_SEARCH, POSTGRES];

export const ALL_STORES = [
  { name: "memory", isHere: true, start: () => ({ url: new MemoryStore() }) },
  { name: "SQLite", isHere: true, start: () => ({ url: `sqlite:${join(makeFolder(), "store.db")}` }) },
  ...REMOTE_STORES,
];

/** Declares `suite(server, kind)` for each kind of store. `server` is filled in before the suite's tests run. */
export function describeStores(kinds, suite) {
  for (const kind of kinds) {
    describe.skipIf(!kind.isHere)(kind.name, () => {
      const server = {};
      beforeAll(async () => void Object.assign(server, await kind.start()));
      afterAll(() => server.stop?.());
      suite(server, kind);
    });
  }
}

/** Seeded lines of made-up words, which compress about as well as prose. */
export function prose(bytes, seed = 1) {
  let state = seed * 7919;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const word = () => (Math.imul(Math.floor(random() ** 3 * 5000) + 1, 0x9e3779b1) >>> 6).toString(20);
  const lines = [];
  for (let size = 0; size < bytes; size += lines.at(-1).length)
    lines.push(`${Array.from({ length: 10 }, word).join(" ")}\n`);
  return lines.join("");
}

export function pages(count, bytes = 9000) {
  return Array.from({ length: count }, (_, page) => [`pages/${page}.md`, prose(bytes, page + 1)]);
}

import { statSync } from "node:fs";
import { GrepfsError, messageOf } from "../errors.js";
import { MemoryStore } from "./memory.js";
import { type StoreOptions, takeOptions } from "./options.js";
import { shareStore } from "./shared.js";
import type { Store } from "./store.js";
import { parseServerUrl, type ServerUrl } from "./url.js";

/** A node-redis client, pool, cluster or sentinel, an `@upstash/redis` client, or a pg pool or client. */
export type StoreClient =
  { readonly withTypeMapping: unknown } | { readonly readYourWritesSyncToken: unknown } | { readonly query: unknown };

/** A URL, a client that you already have, or a store of your own. */
export type StoreOption = string | StoreClient | Store;

type Service = "redis" | "upstash" | "postgres";

const SERVICES: readonly [scheme: RegExp, service: Service][] = [
  [/^rediss?(\+cluster)?$/, "redis"],
  [/^upstash(\+http)?$/, "upstash"],
  [/^postgres(ql)?$/, "postgres"],
];

export async function openStore(option: StoreOption, create: boolean, options: StoreOptions = {}): Promise<Store> {
  if (typeof option !== "string") {
    if (typeof option === "object" && "swapHead" in option) return option;
    return openRemote(serviceOf(option), { client: option }, takeOptions(options));
  }
  const [, scheme = "", rest] = /^\s*([a-z+]+):(.*)$/is.exec(option) ?? [];
  const name = scheme.toLowerCase();
  if (name === "memory") return new MemoryStore();
  if (name === "sqlite") return openLocal(rest, create);
  const service = SERVICES.find(([schemes]) => schemes.test(name))?.[1];
  if (!service) {
    throw new GrepfsError(
      "invalid_input",
      "the store must be a URL that starts with sqlite:, memory:, redis://, rediss://, redis+cluster://, upstash:, postgres:// or chroma://",
    );
  }
  const url = parseServerUrl(option);
  const settings = takeOptions(options, url.query);
  const open = () => openRemote(service, { url }, settings);
  // Upstash holds no connection, and its URL may leave the server to the environment.
  return service === "upstash" ? open() : shareStore(JSON.stringify([option, settings]), open);
}

async function openLocal(path: string, create: boolean): Promise<Store> {
  try {
    const open = async () => (await import("./sqlite.js")).openSqlite(path, create);
    // By inode, since the path may by now name another file.
    const file = statSync(path, { bigint: true, throwIfNoEntry: false });
    return await (file ? shareStore(`sqlite:${file.dev}:${file.ino}:${path}`, open) : open());
  } catch (cause) {
    if (cause instanceof GrepfsError) throw cause;
    throw new GrepfsError("store_failed", `cannot open the sqlite store: ${messageOf(cause)}`, { cause });
  }
}

function serviceOf(client: object): Service {
  const has = (member: string) => member in Object(client);
  if (has("withTypeMapping")) return "redis";
  if (has("readYourWritesSyncToken")) return "upstash";
  if (has("query") && (has("totalCount") || has("escapeIdentifier"))) return "postgres";
  throw new GrepfsError(
    "invalid_input",
    "the store must be a URL, or a client of node-redis (5 or later), @upstash/redis, pg or chromadb: for another library, pass its URL",
  );
}

async function openRemote(
  service: Service,
  target: { url: ServerUrl } | { client: object },
  options: Required<StoreOptions>,
): Promise<Store> {
  const { timeoutMs } = options;
  if (options.search && service !== "upstash") {
    throw new GrepfsError("invalid_input", 'the store option "search" is for upstash: stores only');
  }
  switch (service) {
    case "redis": {
      const { borrowRedis, connectRedis } = await import("./redis-connection.js");
      const { RedisStore } = await import("./redis.js");
      const redis = "url" in target ? await connectRedis(target.url, timeoutMs) : borrowRedis(target.client, timeoutMs);
      return new RedisStore(await redis.open(), options.allowEviction);
    }
    case "upstash": {
      const { connectUpstash, UpstashConnection } = await import("./upstash-connection.js");
      const { UpstashStore } = await import("./upstash.js");
      const upstash =
        "url" in target
          ? await connectUpstash(target.url, timeoutMs)
          : new UpstashConnection("(your Upstash client)", target.client, timeoutMs);
      return new UpstashStore(upstash, options);
    }
    case "postgres": {
      const { borrowPostgres, openPostgres } = await import("./postgres.js");
      return "url" in target ? openPostgres(target.url, timeoutMs) : borrowPostgres(target.client, timeoutMs);
    }
  }
}

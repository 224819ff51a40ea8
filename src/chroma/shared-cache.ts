import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { deflateSync, inflateSync } from "node:zlib";
import type { Cost } from "../backend/backend.js";
import { MAX_FILE_BYTES } from "../limits.js";
import type { RedisCommand, RedisConnection } from "../stores/redis-connection.js";

/** A cache that is slower than this is no help. */
const TIMEOUT_MS = 500;
/** How long a cache that failed is left alone. */
const REST_MS = 5000;

/** A Redis that a fleet warms once. Any failure of it, and any damaged value, counts as a miss. */
export class SharedCache {
  private restsUntil = 0;
  private writing: Promise<unknown> = Promise.resolve();

  private constructor(private readonly redis: RedisConnection | undefined) {}

  static async open(url: string | undefined): Promise<SharedCache> {
    if (url === undefined) return new SharedCache(undefined);
    return new SharedCache(await (await import("../stores/redis-connection.js")).connectRedis(url, TIMEOUT_MS));
  }

  /** The values of these keys, which never change. Those it lacks go to one call of `fetch`, by their places. */
  async through<Fetched extends Buffer | Error>(
    keys: readonly string[],
    lifeMs: number,
    cost: Cost,
    fetch: (lacking: number[]) => Promise<Fetched[]>,
  ): Promise<(Buffer | Fetched)[]> {
    if (!this.usable) return fetch([...keys.keys()]);
    const names = keys.map((key) => `grepfs:chroma:${createHash("sha256").update(key).digest("base64url")}`);
    cost.roundTrips++;
    const replies = (await this.send(names.map((name) => ["GET", name]))) as (Buffer | null)[];
    for (const reply of replies) cost.bytesFetched += reply?.length ?? 0;
    const values = names.map((_, at) => inflate(replies[at]));
    const lacking = [...keys.keys()].filter((at) => !values[at]);
    const fetched = lacking.length > 0 ? await fetch(lacking) : [];
    const store = (value: Fetched, place: number) =>
      value instanceof Error
        ? []
        : [["SET", names[lacking[place]], deflateSync(value, { level: 1 }), "PX", `${lifeMs}`]];
    // The reader goes on first.
    this.writing = this.writing.then(() => setImmediate()).then(() => this.send(fetched.flatMap(store)));
    let next = 0;
    return values.map((value) => value ?? fetched[next++]);
  }

  async close(): Promise<void> {
    await this.writing;
    this.redis?.close();
  }

  private get usable(): RedisConnection | undefined {
    return performance.now() < this.restsUntil ? undefined : this.redis;
  }

  private async send(commands: RedisCommand[]): Promise<unknown[]> {
    const redis = this.usable;
    if (!redis || commands.length === 0) return [];
    return redis.send(commands).catch(() => {
      this.restsUntil = performance.now() + REST_MS;
      return [];
    });
  }
}

function inflate(value: Buffer | null | undefined): Buffer | undefined {
  try {
    return value ? inflateSync(value, { maxOutputLength: MAX_FILE_BYTES }) : undefined;
  } catch {
    return undefined;
  }
}

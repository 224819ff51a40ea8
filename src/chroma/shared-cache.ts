import { createHash } from "node:crypto";
import { deflateSync, inflateSync } from "node:zlib";
import type { Cost } from "../backend/backend.js";
import { MAX_FILE_BYTES } from "../limits.js";
import type { RedisConnection } from "../stores/redis-connection.js";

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
  async through(
    keys: readonly string[],
    lifeMs: number,
    cost: Cost,
    fetch: (lacking: number[]) => Promise<Buffer[]>,
  ): Promise<Buffer[]> {
    if (!this.redis || performance.now() < this.restsUntil) return fetch([...keys.keys()]);
    const names = keys.map((key) => `grepfs:chroma:${createHash("sha256").update(key).digest("base64url")}`);
    cost.roundTrips++;
    const replies = (await this.send(names.map((name) => ["GET", name]))) as (Buffer | null)[];
    for (const reply of replies) cost.bytesFetched += reply?.length ?? 0;
    const values = names.map((_, at) => inflate(replies[at]));
    const lacking = [...keys.keys()].filter((at) => !values[at]);
    if (lacking.length === 0) return values as Buffer[];
    const fetched = await fetch(lacking);
    for (const [place, at] of lacking.entries()) values[at] = fetched[place];
    const store = () =>
      this.send(
        lacking.map((at, place) => ["SET", names[at], deflateSync(fetched[place], { level: 1 }), "PX", `${lifeMs}`]),
      );
    // The reader goes on first.
    this.writing = this.writing.then(() => new Promise(setImmediate)).then(store);
    return values as Buffer[];
  }

  async close(): Promise<void> {
    await this.writing;
    this.redis?.close();
  }

  private async send(commands: (string | Buffer)[][]): Promise<unknown[]> {
    if (!this.redis || performance.now() < this.restsUntil) return [];
    return this.redis.send(commands).catch(() => {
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

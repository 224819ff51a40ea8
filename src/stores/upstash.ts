import { asBuffer } from "../bytes.js";
import { messageOf } from "../errors.js";
import { batchesOf } from "./batches.js";
import type { StoreOptions } from "./options.js";
import { RedisLayout } from "./redis-layout.js";
import type { Store, StoredObject, TokenSearch } from "./store.js";
import { requestsOf, type UpstashConnection } from "./upstash-connection.js";
import { documentKey, UpstashSearch } from "./upstash-search.js";

/** This many objects of the usual size stay well inside a reply. */
const KEYS_PER_READ = 200;
const TOO_LARGE = /max.* size|too large/i;

/**
 * Upstash Redis over REST, which bills by the command, so each carries many keys. JSON cannot hold bytes, so values are
 * in base64, under keys that differ from those of the redis:// store.
 */
export class UpstashStore extends RedisLayout implements Store {
  readonly search: TokenSearch | undefined;

  constructor(
    private readonly upstash: UpstashConnection,
    { allowEviction, search }: Required<StoreOptions>,
  ) {
    super(upstash.label, "grepfs:rest:", allowEviction);
    this.search = search ? new UpstashSearch(upstash) : undefined;
  }

  async get(keys: readonly string[]): Promise<(Uint8Array | undefined)[]> {
    const batches = batchesOf(
      keys.map((key) => this.objectKey(key)),
      KEYS_PER_READ,
    );
    const values = await Promise.all(batches.map((batch) => this.read(batch)));
    return values.flat().map((value) => (value === null ? undefined : Buffer.from(value, "base64")));
  }

  async put(objects: readonly StoredObject[]): Promise<void> {
    await this.sendFor(
      "MSET",
      objects.map(({ key, value }) => [this.objectKey(key), asBuffer(value).toString("base64")]),
    );
  }

  /** The writer may have used Search although the collector does not. */
  async delete(keys: readonly string[]): Promise<void> {
    await this.sendFor(
      "DEL",
      keys.map((key) => [this.objectKey(key), documentKey(key)]),
    );
  }

  async close(): Promise<void> {
    this.upstash.close();
  }

  protected async command(command: string[]): Promise<unknown> {
    return (await this.upstash.send([command]))[0];
  }

  protected memoryReports(): Promise<unknown[]> {
    return this.upstash.send([["INFO", "memory"]]);
  }

  /** Sizes are not known in advance, so a reply that is refused is asked for in halves. */
  private async read(keys: readonly string[]): Promise<(string | null)[]> {
    try {
      return (await this.command(["MGET", ...keys])) as (string | null)[];
    } catch (error) {
      if (keys.length === 1 || !TOO_LARGE.test(messageOf(error))) throw error;
      return (await Promise.all(batchesOf(keys, Math.ceil(keys.length / 2)).map((half) => this.read(half)))).flat();
    }
  }

  private async sendFor(name: string, argumentsByKey: string[][]): Promise<void> {
    await this.upstash.send(requestsOf(argumentsByKey).map((batch) => [name, ...batch.flat()]));
  }
}

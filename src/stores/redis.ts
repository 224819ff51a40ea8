import { asBuffer } from "../bytes.js";
import { batchesOf } from "./batches.js";
import type { RedisConnection } from "./redis-connection.js";
import { RedisLayout } from "./redis-layout.js";
import type { Store, StoredObject } from "./store.js";

/** Keeps any one command from holding the server for long. */
const KEYS_PER_COMMAND = 128;

/** Redis or Valkey: one server, or a cluster. */
export class RedisStore extends RedisLayout implements Store {
  private readonly keysPerCommand: number;

  constructor(
    private readonly redis: RedisConnection,
    allowEviction: boolean,
  ) {
    super(redis.label, `${redis.keyPrefix}grepfs:`, allowEviction);
    this.keysPerCommand = redis.isCluster ? 1 : KEYS_PER_COMMAND;
  }

  async get(keys: readonly string[]): Promise<(Uint8Array | undefined)[]> {
    const replies = await this.sendFor(
      "MGET",
      keys.map((key) => [this.objectKey(key)]),
    );
    return (replies.flat() as (Buffer | null)[]).map((value) => value ?? undefined);
  }

  async put(objects: readonly StoredObject[]): Promise<void> {
    await this.sendFor(
      "MSET",
      objects.map(({ key, value }) => [this.objectKey(key), asBuffer(value)]),
    );
  }

  async delete(keys: readonly string[]): Promise<void> {
    await this.sendFor(
      "UNLINK",
      keys.map((key) => [this.objectKey(key)]),
    );
  }

  async close(): Promise<void> {
    this.redis.close();
  }

  protected async command(command: string[]): Promise<unknown> {
    return (await this.redis.send([command]))[0];
  }

  protected memoryReports(): Promise<unknown[]> {
    return this.redis.sendToEveryNode(["INFO", "memory"]);
  }

  private sendFor(name: string, argumentsByKey: (string | Buffer)[][]): Promise<unknown[]> {
    return this.redis.send(batchesOf(argumentsByKey, this.keysPerCommand).map((batch) => [name, ...batch.flat()]));
  }
}

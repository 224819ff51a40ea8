import { GrepfsError } from "../errors.js";

/** An empty argument stands for no head. */
const SWAP_HEAD = `
if (redis.call("HGET", KEYS[1], ARGV[1]) or "") ~= ARGV[2] then return 0 end
if ARGV[3] == "" then redis.call("HDEL", KEYS[1], ARGV[1]) else redis.call("HSET", KEYS[1], ARGV[1], ARGV[3]) end
return 1`;

/**
 * What Redis and Upstash share. Each object is a string key with no hash tag, so a cluster spreads them. The heads are
 * one hash, so that listing workspaces needs no SCAN, which read-only credentials may lack.
 */
export abstract class RedisLayout {
  /** Workspaces share a store, which may have been opened long before one of them. */
  private readonly checkedFor = new Set<string>();
  private readonly headsKey: string;

  constructor(
    readonly label: string,
    private readonly prefix: string,
    private readonly allowEviction: boolean,
  ) {
    this.headsKey = `${prefix}heads`;
  }

  protected abstract command(command: string[]): Promise<unknown>;
  /** The reply of each node to INFO. */
  protected abstract memoryReports(): Promise<unknown[]>;

  async readHead(workspace: string): Promise<string | undefined> {
    const head = await this.command(["HGET", this.headsKey, workspace]);
    return head === null ? undefined : String(head);
  }

  async swapHead(workspace: string, expected = "", next = ""): Promise<boolean> {
    // Every write begins with a claim in the head.
    if (next !== "") await this.refuseEviction(workspace);
    return (await this.command(["EVAL", SWAP_HEAD, "1", this.headsKey, workspace, expected, next])) === 1;
  }

  async workspaces(): Promise<string[]> {
    return ((await this.command(["HKEYS", this.headsKey])) as unknown[]).map(String);
  }

  protected objectKey(key: string): string {
    return `${this.prefix}object:${key}`;
  }

  /** Our keys never expire, so the volatile policies spare them. A server that will not say is trusted. */
  private async refuseEviction(workspace: string): Promise<void> {
    if (this.allowEviction || this.checkedFor.has(workspace)) return;
    const reports = await this.memoryReports().catch((error: Error) => {
      if (/NOPERM|ERR /.test(error.message)) return [];
      throw error;
    });
    for (const report of reports.map(String)) {
      const policy = /^maxmemory_policy:(?!noeviction|volatile-)(\S+)/m.exec(report)?.[1];
      if (!policy || /^maxmemory:0\s/m.test(report)) continue;
      throw new GrepfsError(
        "store_failed",
        `the store ${this.label} deletes keys when it is full (${policy}), which would lose documents and access rules: set its maxmemory-policy to noeviction or volatile-lru, or set the store option allowEviction=true`,
      );
    }
    this.checkedFor.add(workspace);
  }
}

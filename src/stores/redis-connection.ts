import { isIP } from "node:net";
import { GrepfsError, loadPeer } from "../errors.js";
import { Connection, type Server } from "./connection.js";
import { DEFAULT_STORE_OPTIONS } from "./options.js";
import { parseServerUrl, refuseParameters, type ServerUrl } from "./url.js";

export type RedisCommand = readonly (string | Buffer)[];

/** A node-redis client, pool, cluster or sentinel, whose `sendCommand` takes different arguments in each. */
interface Client {
  sendCommand(...args: unknown[]): Promise<unknown>;
  readonly _keyPrefix?: string | Buffer;
  readonly masters: readonly unknown[];
  nodeClient(node: unknown): Promise<Client>;
  readonly getSentinelNode?: unknown;
}

const BLOB_STRING = "$".charCodeAt(0);
/** Overrides whatever the client was made with. The connection has a time limit of its own. */
const AS_BUFFERS = { typeMapping: { [BLOB_STRING]: Buffer }, timeout: undefined };

/** One Redis server or cluster. Strings come back as Buffers, and failures as errors that hold no credentials. */
export class RedisConnection extends Connection<Client> {
  constructor(
    server: Server<Client>,
    /** A cluster refuses a command whose keys lie in different slots. */
    readonly isCluster: boolean,
    /** The `keyPrefix` of the caller's client, which raw commands do not get by themselves. */
    readonly keyPrefix = "",
  ) {
    super(server);
  }

  /** One round trip. Commands go to primaries, because a replica may not have a new snapshot yet. */
  send(commands: readonly RedisCommand[]): Promise<unknown[]> {
    return this.run((client) =>
      commands.map((command) => {
        if (this.isCluster)
          return client.sendCommand(command[command[0] === "EVAL" ? 3 : 1], false, command, AS_BUFFERS);
        if (client.getSentinelNode) return client.sendCommand(false, command, AS_BUFFERS);
        return client.sendCommand(command, AS_BUFFERS).catch(explainClusterReply);
      }),
    );
  }

  async sendToEveryNode(command: RedisCommand): Promise<unknown[]> {
    if (!this.isCluster) return this.send([command]);
    return this.run((cluster) =>
      cluster.masters.map(async (node) => (await cluster.nodeClient(node)).sendCommand(command, AS_BUFFERS)),
    );
  }
}

/** For a redis://, rediss://, redis+cluster:// or rediss+cluster:// URL. It connects on first use, and again after a failure. */
export async function connectRedis(
  address: string | ServerUrl,
  timeoutMs = DEFAULT_STORE_OPTIONS.timeoutMs,
): Promise<RedisConnection> {
  const url = typeof address === "string" ? parseServerUrl(address) : address;
  const { scheme, label, hosts, path, password } = url;
  const isCluster = scheme.endsWith("+cluster");
  const isWellFormed = isCluster
    ? hosts.length > 0 && /^\/?0?$/.test(path)
    : hosts.length === 1 && /^\/?\d*$/.test(path);
  if (!/^rediss?(\+cluster)?$/.test(scheme) || !isWellFormed) {
    throw new GrepfsError(
      "invalid_input",
      `${label} is not a Redis URL: use redis://host:port/database or redis+cluster://host:port,host:port`,
    );
  }
  refuseParameters(url);
  const { createClient, createCluster } = await loadPeer("@redis/client", () => import("@redis/client"));
  const connect = async (life: AbortController) => {
    // RESP2 needs no handshake, and every server and proxy speaks it.
    const RESP = 2;
    const nodes = hosts.map((host) => ({ socket: socketOf(host, scheme.startsWith("rediss"), life.signal) }));
    const login = { username: url.username || undefined, password: password || undefined, disableClientInfo: true };
    const client: Client & Owned = (
      isCluster
        ? createCluster({ RESP, rootNodes: nodes, defaults: { ...login, ...nodes[0] } })
        : createClient({ RESP, ...login, ...nodes[0], database: Number(path.slice(1)) })
    ) as never;
    await connectFor(life, client);
    return client;
  };
  return new RedisConnection({ label, timeoutMs, secrets: [password || url.username], connect }, isCluster);
}

export function borrowRedis(given: object, timeoutMs = DEFAULT_STORE_OPTIONS.timeoutMs): RedisConnection {
  const client = given as Client;
  const server = { label: "(your Redis client)", timeoutMs, connect: async () => client };
  return new RedisConnection(server, "masters" in client, client._keyPrefix?.toString());
}

function explainClusterReply(error: Error): never {
  if (!/^(MOVED|CROSSSLOT) /.test(error.message)) throw error;
  throw new Error("it is a node of a cluster: use a redis+cluster:// URL or a cluster client");
}

function socketOf(address: string, tls: boolean, signal: AbortSignal) {
  const [, host, port = "6379"] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(address) as string[];
  const socket = { host, port: Number(port), signal, reconnectStrategy: false as const, connectTimeout: 0 };
  return tls ? { ...socket, tls, servername: isIP(host) ? undefined : host } : socket;
}

interface Owned {
  on(event: string, listener: (error: Error) => void): unknown;
  connect(): Promise<unknown>;
}

/** A cluster tries each of its first nodes in turn, and when all fail it does not say why. */
async function connectFor(life: AbortController, client: Owned): Promise<void> {
  let lastError: Error | undefined;
  let isConnected = false;
  for (const event of ["error", "node-error"]) {
    client.on(event, (error) => {
      lastError = error;
      if (isConnected) life.abort(error);
    });
  }
  await client.connect().catch((error) => Promise.reject(lastError ?? error));
  isConnected = true;
}

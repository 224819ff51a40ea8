import { Socket } from "node:net";
import { loadPeer } from "../errors.js";
import { batchesOf } from "./batches.js";
import { Connection } from "./connection.js";
import type { Store, StoredObject } from "./store.js";
import type { ServerUrl } from "./url.js";

/** The lock lets two first writers race. Objects are compressed already, so Postgres need not try. */
const SCHEMA = `
  SELECT pg_advisory_xact_lock(hashtext('grepfs schema'));
  CREATE TABLE IF NOT EXISTS grepfs_objects (key text COLLATE "C" PRIMARY KEY, value bytea NOT NULL);
  CREATE TABLE IF NOT EXISTS grepfs_heads (workspace text PRIMARY KEY, head text NOT NULL);
  ALTER TABLE grepfs_objects ALTER value SET STORAGE EXTERNAL;
`;

/** The values travel as one binary parameter, at half the size of an array. */
const INSERT_OBJECTS = `
  INSERT INTO grepfs_objects
  SELECT key, substring($1::bytea FROM start FOR size) FROM unnest($2::text[], $3::int[], $4::int[]) AS o(key, start, size)
  ON CONFLICT (key) DO UPDATE SET value = excluded.value
`;

const UNDEFINED_TABLE = "42P01";
const SERIALIZATION_FAILURE = "40001";
const KEYS_PER_QUERY = 2048;
const POOL = { max: 4, idleTimeoutMillis: 300_000, keepAlive: true, allowExitOnIdle: true };

/** Only text is ever selected, whatever parsers the client has. */
const AS_TEXT = { rowMode: "array", types: { getTypeParser: () => String } };

interface Client {
  query(config: { text: string; values: unknown[] }): Promise<{ rows: string[][] }>;
}

export async function openPostgres(url: ServerUrl, timeoutMs: number): Promise<Store> {
  const { default: pg } = await loadPeer("pg", () => import("pg"));
  const { label, base, query, password } = url;
  const connect = async ({ signal }: AbortController) => {
    const stream = () => new Socket({ signal });
    const pool = new pg.Pool({ ...POOL, connectionString: `${base}?${query}`, stream });
    // The pool replaces a connection that breaks, and the query that was using it fails by itself.
    pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
    signal.addEventListener("abort", () => pool.end());
    (await pool.connect()).release();
    return pool as Client;
  };
  const secrets = [password, ...query.getAll("password")];
  return new PostgresStore(await new Connection({ label, timeoutMs, secrets, connect }).open());
}

export function borrowPostgres(given: object, timeoutMs: number): Store {
  const client = "totalCount" in given ? (given as object as Client) : oneAtATime(given as Client);
  return new PostgresStore(new Connection({ label: "(your Postgres client)", timeoutMs, connect: async () => client }));
}

const lastQueries = new WeakMap<Client, Promise<unknown>>();

/** Unlike a pool, a single client must not be given a query while it runs another, by any workspace. */
function oneAtATime(client: Client): Client {
  return {
    query(config) {
      const result = Promise.resolve(lastQueries.get(client)).then(() => client.query(config));
      lastQueries.set(
        client,
        result.then(
          () => {},
          () => {},
        ),
      );
      return result;
    },
  };
}

/** The tables are made by the first write that misses them, so a reader needs only SELECT and pays no round trip. */
class PostgresStore implements Store {
  readonly label: string;

  constructor(private readonly connection: Connection<Client>) {
    this.label = connection.label;
  }

  async get(keys: readonly string[]): Promise<(Uint8Array | undefined)[]> {
    // pg reads a binary result as UTF-8, and the usual hex would double its size.
    const select = "SELECT key, encode(value, 'base64') FROM grepfs_objects WHERE key = ANY($1)";
    const rows = await this.onExisting(select, ...batchesOf(keys, KEYS_PER_QUERY).map((batch) => [batch]));
    const values = new Map(rows.map(([key, value]) => [key, Buffer.from(value, "base64")]));
    return keys.map((key) => values.get(key));
  }

  async put(objects: readonly StoredObject[]): Promise<void> {
    const sizes = objects.map(({ value }) => value.length);
    let end = 1;
    const starts = sizes.map((size) => {
      end += size;
      return end - size;
    });
    const values = [Buffer.concat(objects.map(({ value }) => value)), objects.map(({ key }) => key), starts, sizes];
    await this.connection.run((client) => [write(client, INSERT_OBJECTS, values)]);
  }

  async delete(keys: readonly string[]): Promise<void> {
    const batches = batchesOf(keys, KEYS_PER_QUERY).map((batch) => [batch]);
    await this.onExisting("DELETE FROM grepfs_objects WHERE key = ANY($1)", ...batches);
  }

  async readHead(workspace: string): Promise<string | undefined> {
    return (await this.onExisting("SELECT head FROM grepfs_heads WHERE workspace = $1", [workspace]))[0]?.[0];
  }

  async swapHead(workspace: string, expected: string | undefined, next: string | undefined): Promise<boolean> {
    if (expected === next) return (await this.readHead(workspace)) === expected;
    const change =
      expected === undefined
        ? "INSERT INTO grepfs_heads VALUES ($1, $2) ON CONFLICT DO NOTHING"
        : `${next === undefined ? "DELETE FROM grepfs_heads" : "UPDATE grepfs_heads SET head = $3"} WHERE workspace = $1 AND head = $2`;
    const values = [workspace, expected, next].filter((value) => value !== undefined);
    // Under a strict isolation level, that error is how a race is lost.
    const [changed] = await this.connection.run((client) => [
      write(client, `${change} RETURNING workspace`, values).catch(noRowsOn(SERIALIZATION_FAILURE)),
    ]);
    return changed.length === 1;
  }

  async workspaces(): Promise<string[]> {
    return (await this.onExisting("SELECT workspace FROM grepfs_heads", [])).flat();
  }

  async close(): Promise<void> {
    this.connection.close();
  }

  /** Runs the statement once for each list of values. Tables that are not there yet hold no rows. */
  private async onExisting(text: string, ...valueLists: unknown[][]): Promise<string[][]> {
    const results = await this.connection.run((client) =>
      valueLists.map((values) => rowsOf(client, text, values).catch(noRowsOn(UNDEFINED_TABLE))),
    );
    return results.flat();
  }
}

async function rowsOf(client: Client, text: string, values: unknown[] = []): Promise<string[][]> {
  return (await client.query({ ...AS_TEXT, text, values })).rows;
}

async function write(client: Client, text: string, values: unknown[]): Promise<string[][]> {
  try {
    return await rowsOf(client, text, values);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== UNDEFINED_TABLE) throw error;
    await rowsOf(client, SCHEMA);
    return rowsOf(client, text, values);
  }
}

function noRowsOn(code: string): (error: NodeJS.ErrnoException) => string[][] {
  return (error) => {
    if (error.code !== code) throw error;
    return [];
  };
}

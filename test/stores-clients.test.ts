import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { createClient, createClientPool, createCluster, createSentinel } from "@redis/client";
import { Redis } from "@upstash/redis";
import pg from "pg";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { openWorkspace } from "../src/index.js";
import { HOST, startServer } from "./support/servers.js";
import { CLUSTER, describeStores, POSTGRES, pages, REDIS, UPSTASH } from "./support/stores.js";
import { READ_ONLY_TOKEN, TOKEN } from "./support/upstash-front.js";
import { open, run } from "./support/workspaces.js";

const DOCUMENTS = [...pages(20), ["a.md", "a needle é\n"]];
const WRITER_COMMANDS = "+hget +hkeys +mget +mset +unlink +eval +hset +hdel".split(" ");
let workspaces = 0;

async function expectToServe(store, name) {
  const reader = await openWorkspace({ store, name });
  expect(await run(reader, "grep -r needle .")).toMatchObject({ stdout: "./a.md:a needle é\n", stderr: "" });
  expect(await reader.siblings()).toContain(name);
  await reader.close();
}

/** Gives the name of the new workspace. */
async function expectToWork(store, storeOptions = {}) {
  const name = String(++workspaces);
  const writer = await openWorkspace({ store, name, storeOptions });
  await writer.index(DOCUMENTS);
  await writer.close();
  await expectToServe(store, name);
  return name;
}

async function expectReadOnly(store, name, refusal) {
  await expectToServe(store, name);
  await expect((await open({ store, name })).index(pages(1))).rejects.toThrow(refusal);
  await expectToServe(store, name);
}

describeStores([REDIS], (server) => {
  test.each([
    ["the defaults", createClient, {}],
    ["RESP2", createClient, { RESP: 2 }],
    ["a type mapping", createClient, { commandOptions: { typeMapping: { 36: Buffer, 58: String } } }],
    ["a client-side cache", createClient, { clientSideCache: { maxEntries: 10 } }],
    ["a pool", createClientPool, {}],
  ])("a client with %s works, and stays open", async (_, create, options) => {
    const client = create({ url: server.url, ...options });
    await client.connect();
    await expectToServe(server.url, await expectToWork(client));
    expect(String(await client.ping())).toBe("PONG");
    client.destroy();
  });

  test("a sentinel client works", async () => {
    const { port, stop } = await startServer({
      command: "redis-server",
      prepare: ({ folder }) =>
        writeFileSync(join(folder, "sentinel.conf"), `sentinel monitor docs ${HOST} ${server.port} 1`),
      args: ({ port }) => ["sentinel.conf", "--sentinel", "--bind", HOST, "--port", port],
    });
    onTestFinished(stop);
    const client = await createSentinel({ name: "docs", sentinelRootNodes: [{ host: HOST, port }] }).connect();
    await expectToServe(server.url, await expectToWork(client));
    await client.destroy();
  });

  test("a client's key prefix and database are kept", async () => {
    const client = await createClient({ url: `${server.url}/3`, keyPrefix: "app:" }).connect();
    await expectToWork(client);
    client.destroy();
    expect(server.cli("-n", 3, "KEYS", "*")).toMatch(/^(app:grepfs:.*\n)+$/);
    await expectToWork(`${server.url}/4`);
    expect(server.cli("-n", 4, "EXISTS", "grepfs:heads")).toBe("1\n");
  });

  test("a client that is not connected gives an error", async () => {
    expect((await run(await open({ store: createClient({ url: server.url }) }), "ls")).stderr).toMatch(
      /client is closed/,
    );
  });

  test("a reader needs only read commands, and a writer does not need INFO", async () => {
    server.cli("ACL", "SETUSER", "reader", "on", ">p@ss/word", "%R~grepfs:*", "+hget", "+hkeys", "+mget");
    server.cli("ACL", "SETUSER", "writer", "on", ">secret", "~grepfs:*", ...WRITER_COMMANDS);
    const name = await expectToWork(server.url.replace("//", "//writer:secret@"));
    await expectReadOnly(server.url.replace("//", "//reader:p@ss%2Fword@"), name, /NOPERM/);
  });

  test("a server that would evict our keys is refused for writing", async () => {
    const name = await expectToWork(server.url);
    onTestFinished(() => void server.cli("CONFIG", "SET", "maxmemory", 0));
    server.cli("CONFIG", "SET", "maxmemory", "1gb", "maxmemory-policy", "allkeys-lru");
    await expectReadOnly(server.url, name, /allkeys-lru.*noeviction/);
    await expectToWork(`${server.url}?allowEviction=true`);
    server.cli("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
    await expectToWork(server.url);
  });

  test("a full server refuses the new snapshot and keeps the old", async () => {
    const name = await expectToWork(server.url);
    onTestFinished(() => void server.cli("CONFIG", "SET", "maxmemory", 0));
    server.cli("CONFIG", "SET", "maxmemory", 1, "maxmemory-policy", "noeviction");
    await expectReadOnly(server.url, name, /OOM/);
  });
});

describeStores([CLUSTER], (server) => {
  test("one workspace is spread over the nodes", async () => {
    await (await open({ store: server.url })).index(pages(200));
    for (const node of server.nodes) expect(Number(node.cli("DBSIZE"))).toBeGreaterThan(10);
  });

  test("one node that answers is enough to find the rest", async () => {
    await expectToWork(`redis+cluster://127.0.0.1:${server.nodes[2].port}`);
  });

  test("a login reaches every node", async () => {
    for (const node of server.nodes)
      node.cli("ACL", "SETUSER", "writer", "on", ">secret", "~grepfs:*", "+cluster|slots", ...WRITER_COMMANDS);
    await expectToWork(server.url.replace("//", "//writer:secret@"));
  });

  test("a cluster client works, and stays open", async () => {
    const rootNodes = [{ url: server.nodes[0].url }];
    const client = await createCluster({ rootNodes, useReplicas: true, minimizeConnections: true }).connect();
    await expectToServe(server.url, await expectToWork(client));
    expect(client.isOpen).toBe(true);
    client.destroy();
  });

  test("a redis:// URL of a cluster names the fix", async () => {
    const workspace = await open({ store: server.nodes[0].url });
    await expect(workspace.index(pages(50))).rejects.toThrow(/redis\+cluster:\/\//);
  });

  test("one node that would evict is refused", async () => {
    server.nodes[1].cli("CONFIG", "SET", "maxmemory", "1gb", "maxmemory-policy", "allkeys-lfu");
    await expect(expectToWork(server.url)).rejects.toThrow(/allkeys-lfu/);
  });
});

describeStores([UPSTASH], (server) => {
  afterEach(() => vi.unstubAllEnvs());

  test.each([
    {},
    { automaticDeserialization: false, enableAutoPipelining: false },
    { responseEncoding: "base64" },
    { signal: AbortSignal.abort() },
  ])("a client made with %o works", async (options) => {
    const client = new Redis({ url: server.restUrl, token: TOKEN, ...options });
    await expectToServe(server.url, await expectToWork(client));
    await expectToWork(client, { search: true });
  });

  test.each(["UPSTASH_REDIS_REST", "KV_REST_API"])("credentials come from %s_*", async (prefix) => {
    for (const name of ["UPSTASH_REDIS_REST_URL", "KV_REST_API_URL"]) vi.stubEnv(name, undefined);
    await expect(open({ store: "upstash:" })).rejects.toThrow(/needs UPSTASH_REDIS_REST_URL/);
    vi.stubEnv(`${prefix}_URL`, `${server.restUrl}/`);
    vi.stubEnv(`${prefix}_TOKEN`, `${TOKEN}\r\n`);
    await expectToWork("upstash:");
    await expectToWork("upstash:?search=true");
  });

  test("a reader needs only the read-only token", async () => {
    const url = `${server.url}?search=true`;
    await expectReadOnly(url.replace(TOKEN, READ_ONLY_TOKEN), await expectToWork(url), /NOPERM/);
  });
});

describeStores([POSTGRES], (server) => {
  const parsers = { getTypeParser: () => () => "parsed" };
  const strict = "-c bytea_output=escape -c default_transaction_isolation=serializable";

  test.each([
    ["a pool", pg.Pool, {}],
    ["a single client", pg.Client, {}],
    ["a binary client", pg.Client, { binary: true }],
    ["a pool with parsers and settings of its own", pg.Pool, { types: parsers, options: strict }],
  ])("%s works, and stays open", async (_, Client, options) => {
    const client = new Client({ connectionString: server.url, ...options });
    if (Client === pg.Client) await client.connect();
    await expectToServe(server.url.replace("postgres:", "postgresql:"), await expectToWork(client));
    await Promise.all([1, 2, 3].map(async (count) => (await open({ store: client })).index(pages(count))));
    expect((await client.query("SELECT 1")).rowCount).toBe(1);
    await client.end();
  });

  test("a reader needs only SELECT, in a schema of the operator's choice", async () => {
    const admin = new pg.Pool({ connectionString: server.url });
    await admin.query("CREATE SCHEMA docs; CREATE ROLE reader LOGIN; GRANT USAGE ON SCHEMA docs TO reader");
    const url = `${server.url}?options=-c%20search_path=docs`;
    const name = await expectToWork(url);
    await admin.query("GRANT SELECT ON docs.grepfs_objects, docs.grepfs_heads TO reader");
    await admin.end();
    await expectReadOnly(url.replace("postgres@", "reader@"), name, /permission denied/);
  });
});

describe("a store that cannot be used is refused before any connection", () => {
  test.each([
    ["redis://:hunter2/x@127.0.0.1", /percent-encoded/],
    ["redis://user:12/hunter2@127.0.0.1", /percent-encoded/],
    ["postgres://user:12?hunter2@127.0.0.1/db", /percent-encoded/],
    ["postgres://user:hunter2#@127.0.0.1/db", /percent-encoded/],
    ["redis://:hunter2@127.0.0.1/docs", /host:port\/database/],
    ["redis+cluster://:hunter2@", /not a Redis URL/],
    ["redis://127.0.0.1?password=hunter2", /no parameter "password"/],
    ["redis://:hunter2@127.0.0.1?search=true", /upstash: stores only/],
    ["redis://:hunter2@127.0.0.1?timeoutMs=soon", /timeoutMs must be/],
    ["upstash://127.0.0.1", /needs a token/],
    ["mysql://root:hunter2@127.0.0.1", /must be a URL that starts with/],
    [{ password: "hunter2" }, /client of node-redis/],
    [7, /client of node-redis/],
  ])("%o", async (store, message) => {
    const error = await open({ store }).catch((error) => error);
    expect(error).toMatchObject({ code: "invalid_input", message: expect.stringMatching(message) });
    expect(inspect(error)).not.toContain("hunter2");
  });
});

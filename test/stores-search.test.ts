import { randomUUID } from "node:crypto";
import { Redis } from "@upstash/redis";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { describeStores, pages, prose, UPSTASH } from "./support/stores.js";
import { TOKEN } from "./support/upstash-front.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

const INDEX = "grepfs-trigrams";
const LONG_WORD = "pneumonoultramicroscopicsilicovolcanoconiosis";
const storeOptions = { search: true };

const DOCUMENTS = [
  ...pages(20),
  ["auth.md", `Use OAuth2 when reconfiguring.\nRunning a.b(c) — 認証トークン, Ärger\n${LONG_WORD}\n`],
  ["binary", Buffer.from("\xff\xfe\xfdoauth\0 caf\xc3\xa9\n", "latin1")],
  ["empty", ""],
  // More blocks than one page of results holds.
  ["long.log", `every ${"-".repeat(2100)}\n`.repeat(2100)],
];

const SCRIPTS = [
  ...["auth", "config", "unning", "a.b(c)", "証トー", "ärger", LONG_WORD, "café", "zz", "absent"].map(
    (text) => `grep -raniF '${text}' .`,
  ),
  "grep -rnE '^Use|osis$' .",
  "grep -rnE 'OAuth[0-9]|[A-Z]{2}' .",
  "grep -rnE '(OAuth|Running).*(when|—)' .",
  "grep -rc every .",
  "grep -rL auth .",
];

async function expectSameAsMemory(workspace, documents, scripts) {
  const reference = await workspaceOf(Object.fromEntries(documents));
  for (const script of scripts) expect(await run(workspace, script), script).toEqual(await run(reference, script));
}

/** Search is used if the first search of a workspace, for something absent, fetches no shard. */
async function usesSearch(options) {
  const workspace = await open({ storeOptions, ...options });
  await run(workspace, "ls");
  const { exitCode, cost } = await run(workspace, "grep -r xyzzy .");
  expect(exitCode).toBe(1);
  return cost.bytesFetched === 0;
}

describeStores([UPSTASH], (front) => {
  const openNamed = (name, options = { storeOptions }) => open({ store: front.url, name, ...options });
  const client = () => new Redis({ url: front.restUrl, token: TOKEN });
  const documentKeys = () => front.cli("KEYS", "grepfs:rest:trigrams:*").split("\n").filter(Boolean);
  beforeAll(async () => void (await (await openNamed("docs")).index(DOCUMENTS)));

  test("finds substrings, stems, CJK and long words, and pages to the end", async () => {
    expect(await usesSearch({ store: front.url, name: "docs" })).toBe(true);
    await expectSameAsMemory(await openNamed("docs"), DOCUMENTS, SCRIPTS);
  });

  test("reads only the blocks that Search names", async () => {
    const { stdout, cost } = await run(await openNamed("docs"), "grep -rl reconfiguring .");
    expect([stdout, cost.blocksRead]).toEqual(["./auth.md\n", 1]);
  });

  test("the client's own search calls see the same index", async () => {
    const schema = { tokens: { type: "TEXT", noStem: true }, group: "KEYWORD", number: { type: "U64", fast: true } };
    const definition = { name: INDEX, dataType: "json", prefix: "grepfs:rest:trigrams:", schema, existsOk: true };
    const index = await client().search.createIndex(definition);
    const filter = { number: { $lt: 3 } };
    const found = await index.query({ filter, limit: 2, select: {}, orderBy: { number: "ASC" } });
    expect(found.map(({ key }) => key.slice(-2))).toEqual(["/0", "/1"]);
  });

  test("goes past the greatest offset, and across segments", async () => {
    const workspace = await openNamed("huge");
    await workspace.index([["huge.log", `every ${"-".repeat(2100)}\n`.repeat(17_000)]]);
    expect(await usesSearch({ store: front.url, name: "huge" })).toBe(true);
    expect((await run(workspace, "grep -c every huge.log")).stdout).toBe("17000\n");
    await workspace.remove();
  });

  test("a line with too many trigrams for a document is always a candidate", async () => {
    const varied = Array.from({ length: 200_000 }, (_, at) => String.fromCodePoint(0x10000 + at * 5)).join("");
    const documents = [...pages(5), ["wide.txt", `${varied} needle\n`]];
    const workspace = await openNamed("wide");
    await workspace.index(documents);
    await expectSameAsMemory(workspace, documents, ["grep -rc needle ."]);
  });

  test("a snapshot written without Search loses no match", async () => {
    await (await openNamed("mixed")).index(pages(10));
    await (await openNamed("mixed", {})).update({ upsert: [["new.md", "a needle\n"]] });
    expect((await run(await openNamed("mixed"), "grep -r needle .")).stdout).toBe("./new.md:a needle\n");
  });

  test("collection deletes the documents, also when the collector does not use Search", async () => {
    const before = documentKeys();
    await (await openNamed("collected")).index([["a.md", prose(200_000)]]);
    expect(documentKeys().length).toBeGreaterThan(before.length + 40);
    const collector = await openNamed("collected", {});
    await collector.index([["b.md", "other\n"]]);
    await collector.gc({ graceMs: 0 });
    expect(documentKeys().sort()).toEqual(before.sort());
  });

  test("a lost document or a dropped index loses no match", async () => {
    const before = new Set(documentKeys());
    await (await openNamed("lost")).index([["a.md", "a needle\n"], ...pages(10)]);
    const expectFound = async () =>
      expect((await run(await openNamed("lost"), "grep -rl needle .")).stdout).toBe("./a.md\n");
    await expectFound();
    await client().del(documentKeys().find((key) => !before.has(key) && key.endsWith("/0")));
    await expectFound();
    await client().search.index({ name: INDEX }).drop();
    await expectFound();
  });
});

// A variable of its own, so that the tests never write to a database that happens to be configured for an application.
const live = process.env.GREPFS_TEST_UPSTASH_URL;
if (!live) console.warn("Skipping the test on hosted Upstash, because GREPFS_TEST_UPSTASH_URL is not set.");
else {
  test("hosted Upstash serves a workspace, with and without Search", async () => {
    const options = { store: live, name: `test-${randomUUID()}` };
    const workspace = await open({ ...options, storeOptions });
    onTestFinished(() => workspace.remove());
    await workspace.index(DOCUMENTS);
    expect(await usesSearch(options)).toBe(true);
    await expectSameAsMemory(workspace, DOCUMENTS, SCRIPTS);
    await expectSameAsMemory(await open(options), DOCUMENTS, SCRIPTS);
  });
}

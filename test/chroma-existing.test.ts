import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { hasChroma, startChroma, treeRecord, upsert } from "./support/chroma.js";
import { startCloudFront } from "./support/chroma-cloud.js";
import { phrasesAcrossEdges, samplePages } from "./support/chroma-pages.js";
import { makeFolder } from "./support/folders.js";
import { expectSameAsBash, hasTool } from "./support/gnu.js";
import { hasRedis, startRedis } from "./support/servers.js";
import { open, run } from "./support/workspaces.js";

const PUBLIC = { isPublic: true, groups: [] };
const pages = samplePages(120);
const folder = makeFolder(Object.fromEntries(Object.entries(pages).map(([slug, text]) => [`${slug}.mdx`, text])));

describe.skipIf(!hasChroma())("a Chroma collection that others wrote", () => {
  let chroma;
  let cloud;
  const openAt = (name, storeOptions = {}) => open({ store: chroma.url(name, cloud.port), storeOptions });
  const openWith = async (records, storeOptions = {}) => openAt((await chroma.create(records)).name, storeOptions);
  const output = async (workspace, script, caller = undefined) => {
    const { stdout, stderr } = await run(workspace, script, caller);
    return stdout + stderr;
  };

  beforeAll(async () => {
    chroma = await startChroma();
    cloud = await startCloudFront(chroma.port);
    const tree = Object.fromEntries(Object.keys(pages).map((slug) => [slug, PUBLIC]));
    await chroma.writeWithPython([
      { name: "mintlify", pages, tree, size: 40 },
      { name: "crumbs", pages, tree, size: 7 },
      { name: "langchain", pages, size: 50, overlap: 10 },
    ]);
  });
  afterEach(() => Object.assign(cloud, { isBlind: false, maxResults: 300, intercept: async () => {}, log: [] }));
  afterAll(() => Promise.all([cloud.close(), chroma.stop()]));

  describe.skipIf(!hasTool("grep"))("cold searches equal GNU grep's", () => {
    const expectCold = async (name, script) => expectSameAsBash(await openAt(name), folder, script, { anyOrder: true });

    test.each([
      ["mintlify", 40],
      ["crumbs", 7],
      ["langchain", 40],
    ])("for phrases across the chunk edges of %s", async (name, step) => {
      const phrases = phrasesAcrossEdges(pages, step, 12);
      expect(phrases).toHaveLength(12);
      for (const [at, phrase] of phrases.entries())
        await expectCold(name, `grep -rnF${at % 3 ? "" : "i"} -e '${phrase}' .`);
      expect(cloud.log.filter(({ body }) => body?.where_document).length).toBeGreaterThanOrEqual(12);
      expect(cloud.log.filter(({ reply }) => reply.startsWith('{"error"'))).toEqual([]);
    });

    test.each([
      "grep -rc ka .",
      "grep -rL munmun .",
      "grep -rvn si .",
      "grep -rn '^mun.*ri$' .",
      "grep -rn -C1 'kaka\\|TETE' .",
      "grep -rniw 'KASI' .",
      "grep -rn 漢漢 .",
      "grep -rlE 'kaka|kasi|kalo|kamun|sika|sisi|munka|munsi|munmun|riri|rika|TEka|TEsi|LoLo|Loka' .",
      "cat part1/* | wc; wc -c part2/*; tail -n 2 part3/*",
    ])("%s", (script) => expectCold("mintlify", script));

    test("on an index that matches no regex", async () => {
      cloud.isBlind = true;
      await expectCold("mintlify", "grep -rn kasi .");
    });

    test("when replies are cut at a lower quota", async () => {
      cloud.maxResults = 25;
      await expectCold("mintlify", "grep -rn mun .");
    });

    test("when the filter is refused, or rate limited", async () => {
      cloud.intercept = async (_, body) => body?.where_document && [400, '"no full-text index"'];
      await expectCold("mintlify", "grep -rn kasi .");
      let limited = 0;
      cloud.intercept = async () => limited++ % 3 === 0 && [429, '"slow down"'];
      await expectCold("mintlify", "grep -rn kasi .");
    });
  });

  test("a rare phrase fetches few pages, sessions share the fetch, and a repeat needs none", async () => {
    const workspace = await openAt("mintlify");
    const script = `grep -rlF -e '${phrasesAcrossEdges(pages, 40, 50).find((phrase) => phrase.length > 15)}' .`;
    await Promise.all([1, 2, 3].map(() => run(workspace, script)));
    await run(workspace, script);
    expect(cloud.log.filter(({ body }) => body?.where_document)).toHaveLength(1);
    const fetched = cloud.log.flatMap(({ body }) => body?.where?.page_slug.$in ?? []);
    expect(fetched.length).toBeLessThan(8);
    expect(new Set(fetched).size).toBe(fetched.length);
  });

  test("the tree decides who sees what, and hidden text is never fetched", async () => {
    const tree = {
      open: PUBLIC,
      members: { isPublic: false, groups: [] },
      bare: {},
      staff: { isPublic: true, groups: ["staff", "admin"] },
      "odd/flag": { isPublic: "yes" },
      "odd/groups": { isPublic: true, groups: [{ name: "staff" }] },
      "odd/entry": true,
      ...Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`pad/${at}`, PUBLIC])),
    };
    const chunks = [...Object.keys(tree).slice(0, 7), "orphan"].map((page) => [
      `needle of ${page}\n`,
      { page, chunk_index: 0 },
    ]);
    const workspace = await openWith([treeRecord(tree), ...chunks]);
    expect(await output(workspace, "ls; grep -r needle; grep -rv x")).toBe(
      `open.mdx\npad\n${"open.mdx:needle of open\n".repeat(2)}`,
    );
    expect(
      cloud.log
        .map(({ reply }) => reply)
        .join()
        .match(/needle of \w+/g),
    ).toEqual(["needle of open"]);
    expect(await output(workspace, "grep -rl needle", { signedIn: true })).toBe("bare.mdx\nmembers.mdx\nopen.mdx\n");
    expect(await output(workspace, "grep -rl needle", { groups: ["admin"] })).toBe(
      "bare.mdx\nmembers.mdx\nopen.mdx\nstaff.mdx\n",
    );
  });

  test("a damaged page that is hidden does not fail a caller who shares its fetch", async () => {
    const tree = treeRecord({ open: PUBLIC, secret: { groups: ["staff"], size: 9 } });
    const workspace = await openWith([tree, ["text", { page: "open" }]]);
    await run(workspace, "ls");
    cloud.intercept = () => sleep(100);
    const staff = output(workspace, "cat *", { groups: ["staff"] });
    await sleep(50);
    expect(await output(workspace, "cat *")).toBe("text");
    expect(await staff).toMatch(/secret has a size/);
  });

  test("slugs become paths", async () => {
    const slugs = ["a", "a/b", "/spec.json", "v1.2", "next.js", "next.js/intro", "../up", "https://x.dev/guide/"];
    const records = [treeRecord(Object.fromEntries(slugs.map((slug) => [slug, PUBLIC]))), ["text", { url: "a" }]];
    expect(await output(await openWith(records, { pathField: "url", extension: ".md" }), "grep -rc text")).toBe(
      "a/b.md:0\na.md:1\nnext.js/intro.md:0\nnext.js.md:0\nspec.json:0\nup.md:0\nv1.2.md:0\nx.dev/guide/index.md:0\n",
    );
  });

  test("offsets remove overlap, restore dropped line ends and follow a PDF's sheets", async () => {
    const chunks = [
      ["Second sheet", { page: 1, start_index: 0 }],
      ["Next", { page: 0, start_index: 15 }],
      ["two three", { page: 0, start_index: 4 }],
      ["😀ne two", { page: 0, start_index: 0 }],
    ];
    const workspace = await openWith(chunks.map(([text, fields]) => [text, { source: "docs\\a.pdf", ...fields }]));
    expect(await output(workspace, "cat docs/a.pdf")).toBe("😀ne two three\n\nNext\nSecond sheet");
  });

  test("chunks' own access fields are honoured, the strictest winning", async () => {
    const workspace = await openWith([
      ["a", { source: "open.md", is_public: true }],
      ["a", { source: "plain.md" }],
      ["a", { source: "mixed.md", chunk_index: 0, is_public: true }],
      ["b", { source: "mixed.md", chunk_index: 1, groups: "staff, admin" }],
      ["a", { source: "json.md", groups: '["sales"]' }],
      ["a", { source: "list.md", groups: ["admin"] }],
    ]);
    expect(await output(workspace, "ls")).toBe("open.md\n");
    expect(await output(workspace, "ls", { groups: ["admin"] })).toBe("list.md\nmixed.md\nopen.md\nplain.md\n");
    expect(await output(workspace, "ls", { groups: ["sales"] })).toBe("json.md\nopen.md\nplain.md\n");
  });

  const source = "a.md";
  test.each([
    [/no field among page, page_slug, source/, [["x", { file: source }]]],
    [/no chunk has a slug/, [treeRecord({ a: PUBLIC }), ["x", { file: "a" }]]],
    [/neither JSON nor gzip/, [["nonsense", { kind: "tree" }, "__path_tree__"]]],
    [/"allowedRoles" looks like an access rule/, [["x", { source, allowedRoles: "hr" }]]],
    [/"private" looks like an access rule/, [treeRecord({ a: { ...PUBLIC, private: true } }), ["x", { page: "a" }]]],
    [/two pages have one path/, [treeRecord({ a: PUBLIC, "a.mdx": PUBLIC }), ["x", { page: "a" }]]],
    [/no chunk_index or start_index/, ["x", "y"].map((text) => [text, { source }])],
    [/lack number 1/, [0, 2].map((chunk_index) => ["x", { source, chunk_index }])],
    [/two texts as number 0/, ["x", "y"].map((text) => [text, { source, chunk_index: 0 }])],
    [/disagree where they overlap/, [0, 1].map((start_index) => ["xy", { source, start_index }])],
    [
      /has a size in __path_tree__, but no chunks/,
      [treeRecord({ a: PUBLIC, b: { ...PUBLIC, size: 4 } }), ["x", { page: "a" }]],
    ],
    [/is empty/, []],
  ])("says %s instead of guessing", async (message, records) => {
    const { stdout, stderr, exitCode } = await run(await openWith(records), "grep -r x . 2>/dev/null | head");
    expect(stderr).toMatch(message);
    expect([stdout, exitCode > 0]).toEqual(["", true]);
  });

  test("a field can be declared harmless", async () => {
    const workspace = await openWith([["x", { source, owner: "me" }]], { ignoreFields: ["owner"] });
    expect(await output(workspace, "cat a.md")).toBe("x");
  });

  test("a changed tree applies within two seconds, and changed text within refreshMs more", async () => {
    const collection = await chroma.create([["old", { page: "a" }], treeRecord({ a: PUBLIC })]);
    const [patient, eager] = [await openAt(collection.name), await openAt(collection.name, { refreshMs: 100 })];
    for (const workspace of [patient, eager]) expect(await output(workspace, "cat a.mdx")).toBe("old");
    await upsert(collection, [["new", { page: "a" }]]);
    await sleep(2100);
    expect(await output(eager, "cat a.mdx")).toBe("new");
    await output(patient, "ls");
    await upsert(collection, [treeRecord({ a: { groups: ["staff"] } })]);
    await sleep(2000);
    expect(await output(patient, "ls")).toBe("");
  });

  test("a tree that goes missing, as during a re-ingest, opens no page", async () => {
    const tree = treeRecord({ a: { groups: ["staff"] } });
    const collection = await chroma.create([["secret", { page: "a" }], tree]);
    const workspace = await openAt(collection.name);
    expect(await output(workspace, "ls")).toBe("");
    await collection.delete({ ids: ["__path_tree__"] });
    await sleep(2000);
    expect(await output(workspace, "cat a.mdx")).toContain("__path_tree__ is missing");
    const cold = await openAt(collection.name, { requireTree: true });
    expect(await output(cold, "cat a.mdx")).toContain("__path_tree__ is missing");
    await upsert(collection, [tree]);
    expect(await output(workspace, "cat a.mdx", { groups: ["staff"] })).toBe("secret");
  });

  test("the caller's own collection object works, and is never written", async () => {
    const workspace = await open({ store: await chroma.collection("mintlify") });
    expect(await output(workspace, "grep -rc kasi . | wc -l; cat part0/page0.mdx")).toBe(
      `120\n${pages["part0/page0"]}`,
    );
    expect((await workspace.status()).files).toBe(120);
    await expect(workspace.index([["a.md", "x"]])).rejects.toThrow(/did not create/);
    await expect(workspace.remove()).rejects.toThrow(/did not create/);
  });

  test.skipIf(!hasRedis())("a fleet warms once through Redis, and does without it", async () => {
    const redis = await startRedis();
    const fetchesOfNewProcess = async () => {
      cloud.log = [];
      const workspace = await openAt("langchain", { cache: redis.url, refreshMs: 2 ** 31 - 1 });
      expect(await output(workspace, "cat part0/page0.mdx")).toBe(pages["part0/page0"]);
      await workspace.close();
      return cloud.log.filter(({ body }) => body && !body.ids).length;
    };
    try {
      expect(await fetchesOfNewProcess()).toBeGreaterThan(1);
      expect(await fetchesOfNewProcess()).toBe(0);
      for (const key of redis.cli("KEYS", "*").trim().split("\n")) redis.cli("SETRANGE", key, 8, "damage");
      expect(await fetchesOfNewProcess()).toBeGreaterThan(1);
      redis.freeze();
      expect(await fetchesOfNewProcess()).toBeGreaterThan(1);
    } finally {
      await redis.stop();
    }
    expect(await fetchesOfNewProcess()).toBeGreaterThan(1);
  });
});

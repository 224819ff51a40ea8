import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { setCacheBytes } from "../src/index.js";
import { toyModel } from "./support/embedding.js";
import { WatchedStore } from "./support/watched-store.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

const FILES = {
  "guides/keys.md":
    "---\ntitle: Rotating tokens\n---\n\nIntro.\n\n## Schedule\n\nOften.\n\n## Revoking\n\nDelete it.\n",
  "guides/billing.md": "# Billing\n\nInvoices come monthly.\nA token costs nothing.\n",
  "src/pool.ts": "// Connections\n\nexport function acquireIdleWorker() {}\nconst max_wait_ms = 5;\n",
  "notes/域名.md": "# 说明\n\n其他内容。\n\n你可以在控制台设置自定义域名。\n",
  "notes/plain.txt": "nothing here\n\nthe ÉLAN of it, and Привет\n",
  "logo.bin": "token\0token",
  "empty.md": "",
};

const stdoutOf = async (workspace, script, caller = undefined) => (await run(workspace, script, caller)).stdout;

describe.each([
  ["on the main thread", {}, ""],
  ["in a worker", { isolate: true }, "true; "],
])("search by keywords %s", async (_, options, lead) => {
  const workspace = await workspaceOf(FILES, {}, options);

  test.each([
    ["search token", "guides/keys.md:2:title: Rotating tokens\nguides/billing.md:4:A token costs nothing.\n"],
    ["search 'how do I revoke'", "guides/keys.md:11:## Revoking\n"],
    ["search 'idle workers'", "src/pool.ts:3:export function acquireIdleWorker() {}\n"],
    ["search waiting", "src/pool.ts:4:const max_wait_ms = 5;\n"],
    ["search 如何自定义域名", "notes/域名.md:5:你可以在控制台设置自定义域名。\n"],
    ["search -l élan", "notes/plain.txt\n"],
    ["search -l привет", "notes/plain.txt\n"],
    ["search -l pool", "src/pool.ts\n"],
    ["search -ln1 token", "guides/keys.md\n"],
    ["search -l token . guides/keys.md", "./guides/keys.md\n./guides/billing.md\n"],
    ["search -l invoice guides//", "guides/billing.md\n"],
    ["search -l invoice /", "/guides/billing.md\n"],
    ["cd src; search -l invoice ../guides/*.md", "../guides/billing.md\n"],
    ["search -l invoice | xargs grep -c month", "1\n"],
  ])("%s", async (script, stdout) => {
    expect(await run(workspace, lead + script)).toEqual({ stdout, stderr: "", exitCode: 0 });
  });

  test.each([
    ["search zebra", 1, /^$/],
    ["search '?!'", 1, /^$/],
    ["search", 2, /give a query/],
    ["search ' '", 2, /query is empty/],
    [`search ${"a".repeat(2001)}`, 2, /over 2000 characters/],
    ["search -n token .", 2, /-n takes a number/],
    ["search -i token", 2, /invalid option/],
    ["search rotate tokens", 2, /tokens: No such file.*quote a query/s],
    ["echo token | search token", 2, /not its input/],
    ["echo token > /tmp/a; search token /tmp/a", 2, /only documents/],
  ])("no result for %.40s", async (script, exitCode, stderr) => {
    expect(await run(workspace, lead + script)).toEqual({
      stdout: "",
      stderr: expect.stringMatching(stderr),
      exitCode,
    });
  });

  test("the manifest does not claim semantic", async () => {
    const { afi } = await workspace.session();
    expect((await afi.manifest()).search.modes).toEqual(["exact", "regex"]);
    await expect(afi.search({ semantic: "token" })).rejects.toMatchObject({ code: "unsupported" });
  });
});

test("paths are right under a mount point, and from above it", async () => {
  const workspace = await workspaceOf(FILES, {}, { mount: "/srv/docs" });
  expect(await stdoutOf(workspace, "search -l invoice; search -l invoice /; cd ..; search -l invoice")).toBe(
    "guides/billing.md\n/srv/docs/guides/billing.md\ndocs/guides/billing.md\n",
  );
});

test("line numbers are right deep in a large file, and a long line is cut around its match", async () => {
  const text = `${"filler line\n\n".repeat(20_000)}${"pad ".repeat(2000)}needle ${"pad ".repeat(2000)}\n`;
  const stdout = await stdoutOf(await workspaceOf({ "big.txt": text }), "search needle");
  expect(stdout).toMatch(/^big\.txt:40001:…[ pad]{1,90}needle[ pad]{1,200}…\n$/);
});

test("other pages come before a page's further passages, and before its translations", async () => {
  const page = "# Cache\n\ncache\n\n## Cache size\n\ncache\n";
  const workspace = await workspaceOf({
    "cache.md": page,
    "fr/cache.md": `${page}mémoire vive\n`,
    "sizes.md": "# Cache limits\n\nThe cache is bounded.\n",
  });
  expect(await stdoutOf(workspace, "search -n2 cache | cut -d: -f1")).toBe("cache.md\nsizes.md\n");
  expect(await stdoutOf(workspace, "search -ln1 'cache mémoire vive'")).toBe("fr/cache.md\n");
});

test("lazy files rank by keywords", async () => {
  const lazy = { resolvers: { here: async () => "first\nlazy zebra\n" } };
  const documents = [{ path: "a.md", pointer: { resolver: "here", key: "a" } }, ["b.md", "a car\n"]];
  for (const embed of [false, toyModel()]) {
    const workspace = await workspaceOf(documents, { embed }, { lazy });
    expect(await stdoutOf(workspace, "search -n1 zebra")).toBe("a.md:2:lazy zebra\n");
  }
});

test("a cold search fetches only files that may match, and a change reads only that file again", async () => {
  const store = new WatchedStore();
  const files = Array.from({ length: 300 }, (_, at) => [`${at}.md`, `common ${at === 7 ? "rare" : ""} ${at}\n`]);
  const workspace = await workspaceOf(files, {}, { store });
  const blocksRead = async (script) => (await run(workspace, script)).cost.blocksRead;
  expect(await blocksRead("search rare")).toBe(2);
  expect(await blocksRead("search -n1 common")).toBe(300);
  await workspace.update({ upsert: [["9.md", "common, and changed\n"]] });
  expect(await blocksRead("search -n1 common")).toBe(2);
  expect(await stdoutOf(workspace, "search changed")).toBe("9.md:1:common, and changed\n");
});

test("a store failure is not taken for no result", async () => {
  const store = new WatchedStore();
  const workspace = await workspaceOf(FILES, {}, { store });
  await run(workspace, "ls");
  store.before = async (operation) => operation === "get" && Promise.reject(new Error("down"));
  expect(await run(workspace, "search token 2>/dev/null | head")).toMatchObject({ stdout: "", exitCode: 2 });
});

describe("a hidden file does not exist", () => {
  const word = fc.constantFrom(..."car cars cat doctor token tokens getToken road vet 域名 é ai the".split(" "));
  const words = fc.array(word, { minLength: 1, maxLength: 6 }).map((some) => some.join(" "));
  const line = fc.tuple(fc.constantFrom("", "", "## "), words).map((parts) => `${parts.join("")}\n\n`);
  const file = fc.record({
    folder: fc.constantFrom("a", "fr/a", "token"),
    content: fc.array(line, { maxLength: 6 }).map((lines) => lines.join("")),
    isHidden: fc.boolean(),
  });

  test.each([
    ["keywords", false, 30, 25],
    ["vectors", toyModel(), 30, 25],
    ["vectors, with more files than are compared in full", toyModel(), 500, 2],
  ])("to ranking by %s", async (_, embed, count, numRuns) => {
    const files = fc.array(file, { minLength: count, maxLength: count });
    const property = fc.asyncProperty(files, fc.array(words, { minLength: 4 }), async (drawn, queries) => {
      const byPath = new Map(drawn.map((each, at) => [`${each.folder}/${at >> 1}.md`, each]));
      const documents = [...byPath].map(([path, { content, isHidden }]) => {
        return { path, content, groups: isHidden ? ["staff"] : undefined };
      });
      const whole = await workspaceOf(documents, { embed });
      // This also leaves the two caches in different states.
      await run(whole, "search 'car cat doctor token road vet'", { groups: ["staff"] });
      const pruned = await workspaceOf(
        documents.filter(({ groups }) => !groups),
        { embed },
      );
      const answers = async (workspace, query) => {
        const session = await workspace.session();
        const scored = embed && (await session.afi.search({ semantic: query }, { limit: 20 }));
        return [await session.exec(`search -n 1000 '${query}'; search -ln3 '${query}' a`), scored];
      };
      for (const query of queries) expect(await answers(whole, query)).toEqual(await answers(pruned, query));
    });
    await fc.assert(property, { seed: 6, numRuns });
  });
});

test("results are the same when the cache holds almost nothing", async () => {
  const files = Array.from({ length: 200 }, (_, at) => [`${at}.md`, `# Page\n\n${"car road ".repeat(at % 17)}cat\n`]);
  const workspace = await workspaceOf(files, { embed: toyModel() });
  const roomy = await run(workspace, "search -n 50 'automobile road'");
  setCacheBytes(2000);
  const tight = await run(workspace, "search -n 50 'automobile road'");
  setCacheBytes(256 * 1024 * 1024);
  expect(roomy.stdout.split("\n")).toHaveLength(51);
  expect(tight).toEqual(roomy);
});

test("url prints a page's address", async () => {
  const workspace = await open();
  await workspace.index([
    { path: "a.md", content: "a", url: "https://example.com/a" },
    { path: "b.md", content: "b" },
    { path: "c.md", content: "c", url: "https://example.com/c", groups: ["staff"] },
  ]);
  expect(await run(workspace, "url a.md")).toEqual({ stdout: "https://example.com/a\n", stderr: "", exitCode: 0 });
  expect(await run(workspace, "url a.md b.md c.md")).toEqual({
    stdout: "a.md\thttps://example.com/a\n",
    stderr: expect.stringMatching(/^url: b.md: has no web address.*\nurl: c.md: No such file or directory\n/),
    exitCode: 1,
  });
  expect(await stdoutOf(workspace, "help")).toContain("url FILE");
});

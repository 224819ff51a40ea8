import fc from "fast-check";
import { expect, test } from "vitest";
import { allPages } from "./support/afi-clients.js";
import { WatchedStore } from "./support/watched-store.js";
import { run, workspaceOf } from "./support/workspaces.js";

const afiOf = async (source, options = {}) => (await (await workspaceOf(source, {}, options)).session()).afi;
const PATHS = ["a.md", "a/b", "a/c/d", "a-b", "a0", "é", "z/y"];
const content = fc
  .array(fc.constantFrom("a", "b", "ab", "É", " ", "\n", "\n", `${"-".repeat(99)}\n`.repeat(30)), {
    maxLength: 40,
    size: "max",
  })
  .map((parts) => parts.join(""));
const documents = fc
  .tuple(...PATHS.map((path) => fc.record({ path: fc.constant(path), content, hidden: fc.boolean() })))
  .map((files) => files.map(({ hidden, ...file }, mtime) => ({ ...file, mtime, ...(hidden && { groups: ["x"] }) })));
const QUERIES = [["ab"], ["^a"], ["b$"], ["é", "i"], ["^$"], ["a\\nb"], ["a\\s+b", "m"], ["a.{0,2}b", "s"]];

function expectedMatches(files, regex, flags, context) {
  const spans = /[ms]/.test(flags) || regex.includes("\\n");
  return files
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .flatMap(({ path, content }) => {
      const lines = content.match(/.*\n|.+/g)?.map((line) => line.replace("\n", "")) ?? [];
      const columns = lines.map((line) => (spans ? -1 : line.search(new RegExp(regex, flags))));
      for (const { index } of spans ? [...content.matchAll(new RegExp(regex, `g${flags}`))].reverse() : []) {
        const before = content.slice(0, index).split("\n");
        columns[before.length - 1] = before.at(-1).length;
      }
      return lines.flatMap((text, at) => {
        const around = {
          before: lines.slice(Math.max(0, at - context), at),
          after: lines.slice(at + 1, at + 1 + context),
        };
        const match = { path: `/${path}`, line: at + 1, column: columns[at] + 1, text };
        return columns[at] < 0 ? [] : [context ? { ...match, context: around } : match];
      });
    });
}

test("pages add up to what JavaScript finds, and are the same as if hidden files had never been there", async () => {
  const property = fc.asyncProperty(
    documents,
    fc.integer({ min: 1, max: 5 }),
    fc.nat(3),
    async (files, limit, context) => {
      const visible = [...files.filter(({ groups }) => !groups), { path: "q", content: "", mtime: 0 }];
      const [afi, without] = [await afiOf([...files, visible.at(-1)]), await afiOf(visible)];
      const same = async (ask) => {
        const page = await ask(afi);
        expect(page).toEqual(await ask(without));
        return page;
      };
      await allPages((cursor) => same((each) => each.list("/", { limit, cursor })));
      for (const [regex, flags = ""] of QUERIES) {
        const matches = await allPages((cursor) =>
          same((each) => each.search({ regex, flags }, { limit, cursor, context })),
        );
        expect(matches, regex).toEqual(expectedMatches(visible, regex, flags, context));
      }
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 30 });
});

test("a cursor goes on from the same place after files come and go", async () => {
  const workspace = await workspaceOf({ b: "x", d: "x", f: "x" });
  const { afi } = await workspace.session();
  const [listed, found] = [await afi.list("/", { limit: 2 }), await afi.search("x", { limit: 2 })];
  await workspace.index(Object.entries({ a: "x", e: "x", f: "x" }));
  const rest = [{ path: "/e" }, { path: "/f" }];
  expect((await afi.list("/", { cursor: listed.next_cursor })).entries).toMatchObject(rest);
  expect((await afi.search("x", { cursor: found.next_cursor })).matches).toMatchObject(rest);
});

test("files as people save them are searched as text", async () => {
  const afi = await afiOf({ crlf: "\ufeffend\r\n😀 end\r\n", utf16: Buffer.from("\ufeffx\nend\n", "utf16le") });
  expect((await afi.search({ regex: "end$" })).matches).toEqual([
    { path: "/crlf", line: 1, column: 1, text: "end" },
    { path: "/crlf", line: 2, column: 3, text: "😀 end" },
    { path: "/utf16", line: 2, column: 1, text: "end" },
  ]);
});

test("a long line is cut around its match", async () => {
  const afi = await afiOf({ a: `${"😀".repeat(5000)}_needle${"😀".repeat(5000)}` });
  const [{ text, column }] = (await afi.search("needle")).matches;
  expect([column, text.length <= 256]).toEqual([5002, true]);
  expect(text).toMatch(/^…😀+_needle😀+…$/u);
});

test("a page of a common word fetches a small part of the store", async () => {
  const store = new WatchedStore();
  const lines = (file) => Array.from({ length: 2000 }, (_, i) => `word ${Math.sin(file * 2000 + i)}\n`).join("");
  const afi = await afiOf(
    Array.from({ length: 200 }, (_, i) => [`f${i}`, lines(i)]),
    { store },
  );
  store.fetched = [];
  await afi.search("word", { limit: 10 });
  expect(store.fetched.flat().reduce((sum, key) => sum + store.sizes.get(key), 0)).toBeLessThan(store.bytes / 4);
});

test("a store failure is an error, not an empty answer", async () => {
  const store = new WatchedStore();
  const afi = await afiOf({ a: "only here\n" }, { store });
  await afi.stat("/a");
  store.before = async (operation) => operation === "get" && Promise.reject(new Error("connection reset"));
  const failure = { code: "internal", message: expect.stringContaining("connection reset") };
  await expect(afi.search("only")).rejects.toMatchObject(failure);
  await expect(afi.read("/a")).rejects.toMatchObject(failure);
});

test("the shell reads the manifest, and does not list it", async () => {
  const workspace = await workspaceOf({ a: "" });
  const { stdout } = await run(workspace, "ls -A /; cat /.afi/manifest.json");
  expect(stdout).toBe(`a\n${JSON.stringify(await (await workspace.session()).afi.manifest(), null, 2)}\n`);
});

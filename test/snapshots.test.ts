import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cachedBytes, setCacheBytes } from "../src/index.js";
import { makeFolder } from "./support/folders.js";
import { WatchedStore } from "./support/watched-store.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

/** Lines that differ, so that they neither compress away nor match each other. */
function page(name, lines = 400) {
  return Array.from({ length: lines }, (_, i) => `${name} line ${i} ${((i + 1) * 2654435761).toString(36)}\n`).join("");
}

function pages(count, version = "") {
  return Object.fromEntries(Array.from({ length: count }, (_, i) => [`p${i}.txt`, page(`page${i}x${version}`)]));
}

async function contentOf(workspace, path) {
  return Buffer.from((await run(workspace, `cat ${path}`)).stdoutBytes);
}

test("bytes come back exactly", async () => {
  const files = {
    crlf: Buffer.from("\ufeffa\r\nb\r\n"),
    empty: Buffer.alloc(0),
    unfinished: Buffer.from("no newline"),
    binary: Buffer.from(Array.from({ length: 70_000 }, (_, i) => (i * i) >> 5)),
    long: Buffer.from(`short\n${page("x", 60_000).replaceAll("\n", " ")}needle\nshort\n`),
    newlines: Buffer.alloc(10_000, "\n"),
  };
  const workspace = await workspaceOf(files, {}, { store: `sqlite:${join(makeFolder(), "store.db")}` });
  for (const [path, content] of Object.entries(files))
    expect((await contentOf(workspace, path)).equals(content), path).toBe(true);
  expect((await run(workspace, "grep -rno needle .")).stdout).toBe("./long:2:needle\n");
});

test("a file that runs on into the next segment reads and searches whole", async () => {
  const lines = 33_000;
  const content = Buffer.concat(
    Array.from({ length: lines }, (_, i) => Buffer.from(`${`mark${i}.`.padEnd(1100, "-")}\n`)),
  );
  const workspace = await workspaceOf({ a: "first\n", big: content, z: "mark32999.\n" });
  const check = async () => {
    expect((await run(workspace, "grep -rno -e 'mark32766\\.' -e 'mark32767\\.' -e 'mark32999\\.' .")).stdout).toBe(
      "./big:32767:mark32766.\n./big:32768:mark32767.\n./big:33000:mark32999.\n./z:1:mark32999.\n",
    );
    expect((await contentOf(workspace, "big")).equals(content)).toBe(true);
  };
  await check();
  await workspace.update({ remove: ["a"] });
  await workspace.gc({ compact: true, graceMs: 0 });
  await check();
});

test("re-indexing writes only what changed", async () => {
  const files = pages(200);
  const workspace = await open();
  const first = await workspace.index(Object.entries(files));
  expect(await workspace.index(Object.entries(files))).toMatchObject({ snapshot: first.snapshot, bytesWritten: 0 });
  const { "p1.txt": moved, ...rest } = files;
  const second = await workspace.index(Object.entries({ ...rest, "moved.txt": moved, "p2.txt": "new\n" }));
  expect(second).toMatchObject({ added: 1, changed: 1, removed: 1 });
  expect(second.bytesWritten).toBeLessThan(first.bytesWritten / 30);
  expect((await run(workspace, "grep -rl -e page1x -e page2x -e '^new' .")).stdout).toBe("./moved.txt\n./p2.txt\n");
});

test("any history of changes reads as its last state, and leaves nothing behind", async () => {
  const step = fc.record({
    upsert: fc.array(fc.tuple(fc.nat(15), fc.nat(5), fc.constantFrom(0, 5, 600)), { maxLength: 3 }),
    remove: fc.array(fc.nat(15), { maxLength: 2 }),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 25 }), async (steps) => {
    const store = new WatchedStore();
    const model = new Map([["keep", page("keep")]]);
    const workspace = await workspaceOf([...model], {}, { store, graceMs: 0 });
    for (const { upsert, remove } of steps) {
      const changed = new Map(upsert.map(([file, version, lines]) => [`f${file}`, page(`v${version}`, lines)]));
      const removed = remove.map((file) => `f${file}`).filter((path) => model.delete(path));
      for (const [path, content] of changed) model.set(path, content);
      await workspace.update({ upsert: changed, remove: removed });
      const sorted = [...model].sort(([a], [b]) => (a < b ? -1 : 1));
      expect((await run(workspace, "cat *")).stdout).toBe(sorted.map(([, content]) => content).join(""));
      const matching = sorted.filter(([, content]) => content.includes("v3 line 500 "));
      expect((await run(workspace, "grep -l 'v3 line 500 ' *")).stdout).toBe(
        matching.map(([path]) => `${path}\n`).join(""),
      );
    }
    expect(JSON.parse(await store.readHead("default")).current.segments.length).toBeLessThan(10);
    expect((await workspace.status()).storedBytes).toBe(store.bytes);
    await workspace.remove();
    expect([store.sizes.size, await store.workspaces()]).toEqual([0, []]);
  });
  await fc.assert(property, { seed: 3, numRuns: 4 });
});

test("workspaces in one store are apart", async () => {
  const store = `sqlite:${join(makeFolder(), "store.db")}`;
  const one = await workspaceOf({ a: "same\n", one: "1\n" }, {}, { store, name: "one" });
  const two = await workspaceOf({ a: "same\n", two: "2\n" }, {}, { store, name: "two'; --" });
  expect(await one.siblings()).toEqual(["one", "two'; --"]);
  await one.remove();
  expect((await run(two, "cat *")).stdout).toBe("same\n2\n");
});

test("a live session moves to a new snapshot and its access rules within two seconds", async () => {
  const store = new WatchedStore();
  const writer = await workspaceOf({ a: "old\n", b: "open\n" }, {}, { store });
  const session = await (await open({ store })).session();
  expect((await session.exec("cat *")).stdout).toBe("old\nopen\n");
  await writer.index(Object.entries({ a: "new\n", b: "open\n" }), { access: [{ path: "b", groups: ["staff"] }] });
  await sleep(2000);
  expect((await session.exec("cat *")).stdout).toBe("new\n");
});

test("a script runs on one snapshot", async () => {
  const workspace = await workspaceOf({ a: "old\n" });
  const running = run(workspace, "cat a; sleep 0.5; cat a");
  await sleep(100);
  await workspace.index([["a", "new\n"]]);
  expect((await running).stdout).toBe("old\nold\n");
});

test("concurrent updates all land", async () => {
  const store = new WatchedStore();
  await workspaceOf({ base: "x\n" }, {}, { store });
  await Promise.all([1, 2, 3].map(async (n) => (await open({ store })).update({ upsert: [[`w${n}`, `${n}\n`]] })));
  expect((await run(await open({ store }), "cat w*")).stdout).toBe("1\n2\n3\n");
});

describe("an index run that dies", () => {
  test("at any call to the store leaves one whole snapshot, and its leftovers are collected", async () => {
    for (let survives = 0, finished = false; !finished; survives++) {
      const store = new WatchedStore();
      const workspace = await workspaceOf(pages(3, "old"), {}, { store });
      let calls = 0;
      store.before = async () => {
        if (calls++ >= survives) throw new Error("killed");
      };
      finished = await workspace.index(Object.entries(pages(3, "new"))).then(
        () => true,
        () => false,
      );
      store.before = async () => {};
      const reader = await open({ store });
      await reader.gc({ graceMs: 0 });
      expect((await run(reader, "cat *")).stdout).toBe(Object.values(pages(3, finished ? "new" : "old")).join(""));
      expect(await reader.status()).toMatchObject({ storedBytes: store.bytes, unusedBytes: 0 });
    }
  });

  test("by SIGKILL leaves the SQLite store whole", async () => {
    const store = `sqlite:${join(makeFolder(), "store.db")}`;
    const workspace = await workspaceOf(pages(3), {}, { store });
    const endless = `
      import { randomBytes } from "node:crypto";
      import { openWorkspace } from ${JSON.stringify(new URL("../dist/index.js", import.meta.url).href)};
      await (await openWorkspace({ store: process.argv[1] })).index((function* () {
        for (let i = 0; ; i++) {
          if (i === 100) console.log("well under way");
          yield ["f" + i, randomBytes(100_000).toString("hex").replace(/.{60}/g, "$&\\n")];
        }
      })());`;
    const child = spawn(process.execPath, ["--input-type=module", "-e", endless, store], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    await once(child.stdout, "data");
    child.kill("SIGKILL");
    await once(child, "exit");
    expect((await run(await open({ store }), "cat *")).stdout).toBe(Object.values(pages(3)).join(""));
    expect((await workspace.gc({ graceMs: 0 })).objects).toBeGreaterThan(0);
  });
});

test("rollback returns to the previous snapshot, until gc collects it", async () => {
  const store = new WatchedStore();
  const workspace = await workspaceOf(pages(20, "old"), {}, { store });
  await expect(workspace.rollback()).rejects.toThrow("no earlier snapshot");
  await workspace.index(Object.entries(pages(20, "new")), { defaultAccess: "signed-in" });
  expect(await workspace.gc()).toEqual({ objects: 0, bytes: 0 });
  await workspace.rollback();
  expect((await run(workspace, "grep -rl xold . | wc -l")).stdout).toBe("20\n");
  await workspace.rollback();
  expect(await workspace.status()).toMatchObject({
    files: 20,
    access: [{ visibleTo: "signed-in callers", files: 20 }],
  });
  const before = store.bytes;
  expect((await workspace.gc({ graceMs: 0 })).bytes).toBe(before - store.bytes);
  expect(store.bytes).toBeLessThan(0.6 * before);
  await expect(workspace.rollback()).rejects.toThrow("no earlier snapshot");
});

test("compaction drops the content of a removed file", async () => {
  const store = new WatchedStore();
  const workspace = await workspaceOf({ ...pages(5), secret: "hunter2\n" }, {}, { store });
  const isStored = async () => {
    const { inflateSync } = await import("node:zlib");
    return (await store.get([...store.sizes.keys()])).some((object) => inflateSync(object).includes("hunter2"));
  };
  await workspace.update({ remove: ["secret"] });
  expect(await isStored()).toBe(true);
  await workspace.gc({ compact: true, graceMs: 0 });
  expect(await isStored()).toBe(false);
});

test("a store of an unknown format is refused, and left alone", async () => {
  const store = new WatchedStore();
  await store.swapHead("default", undefined, '{"format":2}');
  const workspace = await open({ store });
  expect(await run(workspace, "ls")).toMatchObject({
    stderr: expect.stringContaining("format version 2"),
    exitCode: 2,
  });
  await expect(workspace.index([["a", "x"]])).rejects.toMatchObject({ code: "unsupported_format" });
  await expect(workspace.remove()).rejects.toMatchObject({ code: "unsupported_format" });
  expect(await store.readHead("default")).toBe('{"format":2}');
});

test("a lost or damaged object gives an error or the right answer", async () => {
  const store = new WatchedStore();
  const script = "grep -rc 'page7x line 39' .; cat * | md5sum";
  const expected = await run(await workspaceOf(pages(10), {}, { store }), script);
  let errors = 0;
  for (const key of [...store.sizes.keys()]) {
    const [value] = await store.get([key]);
    const flipped = value.map((byte, at) => (at === value.length >> 1 ? byte ^ 4 : byte));
    for (const damage of [() => store.delete([key]), () => store.put([{ key, value: flipped }])]) {
      await damage();
      const result = await run(await open({ store }), script);
      if (result.exitCode === 2) expect(result.stderr).toMatch(/damaged|lacks data/);
      else expect(result).toEqual(expected);
      errors += Number(result.exitCode === 2);
    }
    await store.put([{ key, value }]);
  }
  expect(errors).toBeGreaterThan(10);
});

test("a rebuild mends lost content, and keeps the access rules", async () => {
  const store = new WatchedStore();
  const folder = makeFolder({ a: "text\n", b: "staff only\n" });
  const workspace = await workspaceOf(folder, { access: [{ path: "b", groups: ["staff"] }] }, { store });
  await store.delete([`${JSON.parse(await store.readHead("default")).current.segments[0]}/1`]);
  expect((await run(workspace, "cat *")).stderr).toContain("--rebuild");
  await workspace.index(folder, { rebuild: true });
  expect(await run(workspace, "cat *")).toEqual({ stdout: "text\n", stderr: "", exitCode: 0 });
});

test("ls, find, stat and tree fetch no content", async () => {
  const store = new WatchedStore();
  const workspace = await workspaceOf(pages(10), {}, { store });
  await run(workspace, "true");
  store.fetched = [];
  expect((await run(workspace, "ls -lR; find . -size +1k; stat p1.txt; tree -s; du -sb; wc -c *")).exitCode).toBe(0);
  expect(store.fetched).toEqual([]);
});

test("search is right, and within the cache's bound, on a corpus larger than the cache", async () => {
  setCacheBytes(100_000);
  const workspace = await workspaceOf(pages(100));
  expect((await run(workspace, "grep -r 'line 399 ' . | wc -l; cat * | wc -l")).stdout).toBe("100\n40000\n");
  expect(cachedBytes()).toBeLessThanOrEqual(100_000);
  setCacheBytes(256 << 20);
});

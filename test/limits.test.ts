import { spawnSync } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { clientOf, headersFor, MAIN, startServe } from "../bench/server.mjs";
import { Deadline } from "../src/deadline.js";
import { DEFAULT_SERVER_LIMITS } from "../src/gate/limits.js";
import { cachedBytes, MemoryStore, setCacheBytes } from "../src/index.js";
import { DEFAULT_LIMITS } from "../src/limits.js";
import { makeFolder } from "./support/folders.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

const MIB = 2 ** 20;
/** Room for the default output limit, and far less than any of these inputs asks for. */
const MEMORY_CAP = "--max-old-space-size=256";
/** Under the default time limit, so that it is never what stops the input. */
const QUICKLY_MS = 20_000;

const folders = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`docs/d${at}/page.md`, "text\n"]));
const cwd = makeFolder({ ...folders, "docs/mib.txt": "0123456789abcde\n".repeat(MIB / 16), "huge/file": "" });
const store = `sqlite:${join(cwd, "store.db")}`;
const grepfs = (...args) =>
  spawnSync(process.execPath, [MEMORY_CAP, MAIN, ...args, "--store", store], {
    cwd,
    encoding: "utf8",
    timeout: QUICKLY_MS,
    maxBuffer: 8 * MIB,
  });
grepfs("index", "docs");

const copies = (count) => "mib.txt ".repeat(count);

test.each([
  ["output", `cat ${copies(4000)}`, "output is over the limit"],
  ["output of a number range", "seq 1e12", "output is over the limit"],
  ["output of a loop", "while :; do cat mib.txt; done", "output is over the limit"],
  ["a variable", "x=$(cat mib.txt); while :; do x=$x$x; done", "limit"],
  ["scratch space", "for i in {1..4000}; do cp mib.txt /tmp/$i || exit 2; done", "No space left"],
  ["scratch files", "mkdir /tmp/{1..200}-{1..100} || exit 2", "No space left"],
  ["a pattern", "seq 300000 | grep -f - mib.txt", "patterns exceed"],
  ["a pattern's counts", "grep -E '((a{999}){999}){999}' mib.txt", "lower the counts"],
  ["a pattern's nesting", `grep -E '${"(".repeat(5000)}a${")".repeat(5000)}' mib.txt`, "nest"],
  ["braces", "echo {1..999}{1..999}{1..999}", "limit"],
  ["a range in braces", "echo {1..999999999}", "limit"],
  ["wildcards", `ls ${"*/../".repeat(8)}*`, "wildcards expand past"],
  ["wildcards in a script", `for f in ${"*/../".repeat(8)}*; do :; done 2>/dev/null`, "wildcards expand past"],
  ["recursion", "f() { f; }; f", "depth"],
  ["a string in awk", `awk 'BEGIN { for (s = "x";;) s = s s }'`, "grew past"],
])("too much of %s is refused under a memory cap", (_, script, message) => {
  const { stderr, status } = grepfs("exec", script);
  expect(stderr.slice(0, 1000)).toMatch(new RegExp(message));
  expect([2, 126]).toContain(status);
});

test.each(["{1..10000}", "{1..10001}", "{25000..-3}", "x{00001..60000..3}"])(
  "the range %s is not cut short",
  (range) => {
    const script = `echo ${range} | md5sum`;
    expect(grepfs("exec", script).stdout).toBe(spawnSync("bash", ["-c", script], { encoding: "utf8" }).stdout);
  },
);

test("a script stops at the time limit", () => {
  const { stderr, status } = grepfs("exec", "--timeout", "0.5", "while :; do :; done");
  expect({ stderr, status }).toEqual({ stderr: expect.stringContaining("time limit of 0.5 s"), status: 124 });
});

test("a file over the limit stops the index before it is read", () => {
  truncateSync(join(cwd, "huge/file"), 3000 * MIB);
  expect(grepfs("index", "huge")).toMatchObject({ stderr: expect.stringMatching(/file.*256/), status: 2 });
});

test("a server under a memory cap refuses what is past its limits, and goes on", async () => {
  const flags = ["--limit", "waiting=2", "--limit", "sessionsPerCaller=2"];
  const server = await startServe({ store, name: "default", flags, nodeFlags: [MEMORY_CAP] });
  onTestFinished(server.stop);
  const { send, post } = clientOf(server.url, await headersFor("default"));
  const refusal = (status, words) => ({ status, text: expect.stringContaining(words) });

  expect(await send("/exec", { command: "ls", stdin: "x".repeat(2 * MIB) })).toEqual(refusal(413, "over the limit"));
  expect(await send("/exec", { command: "ls", stdin: Array(20_000).fill([]) })).toEqual(refusal(413, "JSON values"));
  expect((await post("/exec", { command: "wc -c", stdin: '"[{,\\'.repeat(20_000) })).stdout).toBe("100000\n");
  expect((await post("/exec", { command: " ".repeat(MIB + 1) })).stderr).toContain("script is over the limit");
  expect((await post("/exec", { command: `cat ${copies(17)}` })).stderr).toContain("output is over the limit");
  const crowd = await Promise.all(Array.from({ length: 12 }, () => send("/exec", { command: "sleep 1" })));
  expect(crowd).toContainEqual(refusal(429, "too many requests at once"));

  const start = () => post("/exec", { command: "ls", session: true });
  const [{ session }] = [await start(), await start(), await start()];
  expect(await send("/exec", { command: "ls", session })).toEqual(refusal(404, "no such session"));
  expect((await post("/exec", { command: "cat d0/page.md" })).stdout).toBe("text\n");
});

test("a long answer is decoded whole, though in slices", async () => {
  const content = "é😀\n".repeat(MIB / 2);
  const workspace = await workspaceOf({ "a.txt": content }, {}, { isolate: true });
  expect((await run(workspace, "cat a.txt")).stdout === content).toBe(true);
});

test.each([`rg --files -g '${"{a,b}".repeat(10)}'`, "grep -E '(a{999}){9}|text' d0/page.md", "ls -d */../*/../*"])(
  "%s is short, but too much for the shared thread",
  async (script) => {
    const workspace = await workspaceOf(folders);
    const session = await workspace.session();
    const announced = vi.spyOn(Deadline.prototype, "willBlockOn");
    onTestFinished(() => announced.mockRestore());
    await session.exec("cd docs");
    announced.mockClear();
    await session.exec(script);
    expect(Math.max(...announced.mock.calls.flat())).toBeGreaterThan(4 * MIB);
  },
);

test("the trees of many workspaces stay within the cache's bound, and come back on use", async () => {
  setCacheBytes(200_000);
  onTestFinished(() => setCacheBytes(256 * MIB));
  const memory = new MemoryStore();
  const workspaces = [];
  for (let at = 0; at < 30; at++)
    workspaces.push(await workspaceOf({ ...folders, name: `${at}` }, {}, { store: memory, name: `${at}` }));
  for (const workspace of workspaces) await run(workspace, "ls");
  expect((await run(workspaces.at(-1), "ls")).cost.bytesFetched).toBe(0);
  expect((await run(workspaces[0], "ls")).cost.bytesFetched).toBeGreaterThan(0);
  for (const workspace of workspaces) {
    expect((await run(workspace, "cat name")).stdout).toBe(workspace.name);
    expect(cachedBytes()).toBeLessThanOrEqual(200_000);
  }
});

test("workspaces on one store share its connection until the last is closed", async () => {
  const [first, second] = [await open({ store }), await open({ store })];
  expect(first.backend.store).toBe(second.backend.store);
  await first.close();
  expect((await run(second, "cat d0/page.md")).stdout).toBe("text\n");
  await second.close();
  await expect(second.backend.store.workspaces()).rejects.toThrow("closed");
  expect((await run(await open({ store }), "cat d0/page.md")).stdout).toBe("text\n");
});

test("the limits page names every limit that can be set", () => {
  const page = readFileSync(new URL("../docs/limits.md", import.meta.url), "utf8");
  const names = Object.keys({ ...DEFAULT_LIMITS, ...DEFAULT_SERVER_LIMITS });
  expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

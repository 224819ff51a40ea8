import { describe, expect, test } from "vitest";
import { noCost } from "../src/backend/backend.js";
import { setCacheBytes } from "../src/backend/cache.js";
import { WatchedStore } from "./support/watched-store.js";
import { run, workspaceOf } from "./support/workspaces.js";

const page = (name) => Array.from({ length: 600 }, (_, line) => `plain line ${line} of ${name}\n`).join("");
const PAGES = Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`pages/${1000 + n}.md`, page(n)]));
const FILES = { ...PAGES, "pages/1050.md": `${page("a")}needle\n${page("b")}` };

const emptyTheCache = () => setCacheBytes(256 * 1024 * 1024);

describe("files that the index rules out", () => {
  test.each([
    ["grep -rc needle | grep -c ':0$'", "119\n"],
    ["grep -rL needle | wc -l", "119\n"],
    ["grep -rvl needle | wc -l", "120\n"],
    ["grep -vc needle pages/1050.md", "1200\n"],
    ["rg --files-without-match needle | wc -l", "119\n"],
    ["rg -c --include-zero needle | wc -l", "120\n"],
    ["rg --passthru needle | wc -l", "72601\n"],
    ["rg --stats -q needle | grep 'files searched'", "120 files searched\n"],
  ])("count in %s", async (script, expected) => {
    expect((await run(await workspaceOf(FILES), script)).stdout).toBe(expected);
  });
});

describe("cost", () => {
  test.each(["grep -rn -C300 needle", "grep -c needle pages pages/*", "rg -C300 needle", "rg -U 'needle\\nplain'"])(
    "%s takes one round trip for the index and one for content",
    async (script) => {
      const workspace = await workspaceOf(FILES);
      await run(workspace, "ls");
      emptyTheCache();
      const { searches, stdout } = await run(workspace, script);
      expect(stdout).toContain("pages/1050.md");
      expect(searches.map(({ cost }) => cost.roundTrips)).toEqual([2]);
    },
  );

  test("each search reports its own share", async () => {
    const { searches } = await run(await workspaceOf(FILES), "grep -r needle; echo x | rg 'x y'");
    expect(searches.map(({ command }) => command)).toEqual(["grep -r needle", "rg 'x y'"]);
    expect(searches[0].cost.blocksRead).toBe(1);
    expect(searches[1].cost).toEqual(noCost());
  });

  test.each(["grep -r plain | head -2", "rg plain | head -2", "grep -rq plain"])("%s stops early", async (script) => {
    const [{ cost }] = (await run(await workspaceOf(FILES), script)).searches;
    expect(cost.blocksRead).toBeLessThan(cost.blocksConsidered / 2);
  });
});

test.each(["grep -rL needle", "grep -rsq needle", "rg --no-messages -c --include-zero needle"])(
  "a store failure ends %s with a message",
  async (script) => {
    const store = new WatchedStore();
    const workspace = await workspaceOf(FILES, {}, { store });
    await run(workspace, "ls");
    emptyTheCache();
    store.before = async (operation) => {
      if (operation === "get") throw new Error("connection reset");
    };
    expect(await run(workspace, script)).toEqual({
      stdout: "",
      stderr: expect.stringContaining("connection reset"),
      exitCode: 2,
    });
  },
);

test("refuses operands that repeat a folder without end", async () => {
  const { stderr, exitCode } = await run(await workspaceOf(FILES), `grep -r needle ${". ".repeat(9000)}`);
  expect({ stderr, exitCode }).toEqual({ stderr: expect.stringContaining("give each folder once"), exitCode: 2 });
});

test("a pattern that backtracks stops at the time limit", async () => {
  const workspace = await workspaceOf({ a: `${"a".repeat(60)}cb\n` }, {}, { limits: { timeoutMs: 300 } });
  expect(await run(workspace, "grep -P '^(a*)*(a*)*\\1\\2b' a")).toMatchObject({ stdout: "", exitCode: 2 });
});

test("hidden files change nothing, even after their readers have run the same search", async () => {
  const open = { "a.md": "needle\n", "b.md": "\ufeffother\n", "c.md": "needle\n" };
  const hidden = { ".ignore": "a.md\n", "secret.md": "needle\n" };
  const access = Object.keys(hidden).map((path) => ({ path, groups: ["staff"] }));
  const [pruned, plain] = [await workspaceOf({ ...open, ...hidden }, { access }), await workspaceOf(open)];
  for (const script of ["rg needle", "rg --stats needle", "rg --json needle", "grep -rc --include='*.md' needle"]) {
    expect((await run(pruned, script, { groups: ["staff"] })).stdout).toContain("secret.md");
    expect({ ...(await run(pruned, script)) }).toEqual({ ...(await run(plain, script)) });
  }
});

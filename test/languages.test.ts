import { describe, expect, test } from "vitest";
import { WatchedStore } from "./support/watched-store.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

// What sed, awk and jq print is compared with the real tools in recorded.test.ts.

/** Hard to compress, so that the bytes fetched show how much of the file was read. */
const lineAt = (number) =>
  `${number} ${(Math.imul(number, 0x9e3779b1) >>> 0).toString(36).repeat(2)} ${Math.sin(number)}`;
const LINES = 150_000;
const store = new WatchedStore();
await workspaceOf(
  {
    "long.txt": `${Array.from({ length: LINES }, (_, index) => lineAt(index + 1)).join("\n")}\n`,
    ...Object.fromEntries(
      Array.from({ length: 50 }, (_, n) => [`pages/${n}.json`, `{"n":${n},"text":"${lineAt(n)}"}\n`]),
    ),
  },
  {},
  { store },
);

/** Runs a script with nothing cached but the tree. */
async function runCold(script) {
  const workspace = await open({ store });
  await run(workspace, "ls");
  store.fetched = [];
  const result = await run(workspace, script);
  const bytes = store.fetched.flat().reduce((sum, key) => sum + store.sizes.get(key), 0);
  return { ...result, bytes, roundTrips: store.fetched.length };
}

describe("fetching", async () => {
  const whole = await runCold("sed -n '/^0/p' long.txt");

  test.each([
    ["sed -n '1,240p' long.txt", 240],
    ["sed 10q long.txt", 10],
    ["sed -n '90000,90010p;90500p' long.txt", 90_500],
    ["sed -n '70000,+5p' long.txt", 70_005],
    ["sed -n '$p' long.txt", LINES],
  ])("%s leaves most of the file in the store", async (script, lastLine) => {
    const { stdout, bytes } = await runCold(script);
    expect(stdout.endsWith(`${lineAt(lastLine)}\n`)).toBe(true);
    expect(bytes).toBeLessThan(Math.min(1_000_000, whole.bytes / 3));
  });

  test.each(["sed -n p", "awk 1", "jq .n"])("%s reads 50 files in one round trip", async (command) => {
    const { stdout, roundTrips } = await runCold(`${command} pages/*.json`);
    expect(stdout.split("\n")).toHaveLength(51);
    expect(roundTrips).toBe(1);
  });

  test.each([
    "sed '1r long.txt' <<< x",
    `awk 'BEGIN{print (getline < "long.txt")}'`,
    `awk 'BEGIN{"cat long.txt" | getline; print "read"}'`,
    "jq -R . long.txt",
  ])("a store failure in %s is no answer", async (script) => {
    const workspace = await open({ store });
    await run(workspace, "ls");
    store.before = async (operation) => {
      if (operation === "get") throw new Error("connection lost");
    };
    const { stdout, stderr, exitCode } = await run(workspace, `${script} 2>/dev/null | cat`);
    store.before = async () => {};
    expect({ stdout, exitCode }).toEqual({ stdout: "", exitCode: 2 });
    expect(stderr).toContain("connection lost");
  });
});

const FILES = { "notes.md": "one\ntwo\n", "data.json": '{"a":1}\n', "private/key.json": '"secret"\n' };
const ACCESS = { access: [{ path: "private/**", groups: ["staff"] }] };
const workspace = await workspaceOf(FILES, ACCESS);

describe("the sandbox", () => {
  test.each([
    ["sed -i s/one/1/ notes.md", 4],
    ["sed -n 'w copy.md' notes.md", 4],
    [`awk '{print > "copy.md"}' notes.md`, 2],
  ])("%s fails as on a read-only mount", async (script, exitCode) => {
    const result = await run(workspace, `${script}; echo $?; cat notes.md`);
    expect(result.stdout).toBe(`${exitCode}\none\ntwo\n`);
    expect(result.stderr).toContain("Read-only file system");
  });

  test.each(["sed '1e date' notes.md", "sed 's/one/date/e' notes.md"])("%s is refused", async (script) => {
    expect(await run(workspace, script)).toMatchObject({
      stdout: "",
      stderr: expect.stringContaining("not supported"),
    });
  });

  test.each([
    "sed '1r private/key.json' notes.md",
    `awk 'BEGIN{print (getline x < "private/key.json"), ERRNO}'`,
    `awk 'BEGIN{system("cat private/key.json")}'`,
    "jq . private/key.json",
    "jq -n --slurpfile k private/key.json '$k'",
    `jq -n 'import "private/key" as $k {search: "/"}; $k'`,
  ])("%s sees no trace of a hidden file", async (script) => {
    const { "private/key.json": _, ...visible } = FILES;
    const { stdout, stderr, exitCode } = await run(await workspaceOf(visible), script);
    expect(await run(workspace, script)).toMatchObject({ stdout, stderr, exitCode });
  });

  test("the environment is the session's, not the server's", async () => {
    process.env.GREPFS_TEST_CANARY = "1";
    const { stdout } = await run(workspace, `export A=1; jq -nr 'env|keys[]'; awk 'BEGIN{for(k in ENVIRON)print k}'`);
    delete process.env.GREPFS_TEST_CANARY;
    expect(stdout.match(/^A$/gm)).toHaveLength(2);
    expect(stdout).not.toContain("GREPFS");
  });

  test.each(["sed p notes", "awk 1 notes", "jq . data"])("%s suggests the file that was meant", async (script) => {
    expect((await run(workspace, script)).stderr).toMatch(/No such file or directory\n.*(notes\.md|data\.json)/);
  });
});

describe("runaway programs", async () => {
  const hurried = await workspaceOf(FILES, {}, { limits: { timeoutMs: 300 } });
  const terse = await workspaceOf(FILES, {}, { limits: { outputBytes: 100_000 } });

  test.each([
    "sed ':a;ba' notes.md",
    "sed ':a;G;D' -n notes.md",
    "awk 'BEGIN{while(1);}'",
    `awk 'BEGIN{s=sprintf("%9000000s","é"); while(1)toupper(s)}'`,
    `awk 'BEGIN{while(1)system("true")}'`,
    "jq -n 'last(repeat(1))'",
  ])("%s stops at the deadline", async (script) => {
    expect(await run(hurried, script)).toMatchObject({ exitCode: 124, stderr: expect.stringContaining("time limit") });
  });

  test.each(["sed ':a;p;ba' notes.md", "awk 'BEGIN{while(1)print}'", "jq -n 'repeat(1)'"])(
    "%s stops at the output limit, or when head has enough",
    async (script) => {
      expect((await run(terse, script)).stderr).toContain("output is over the limit");
      expect(await run(terse, `${script} | head -1`)).toMatchObject({ stderr: "", exitCode: 0 });
    },
  );

  test.each([
    ["sed ':a;h;G;ba' notes.md", "a string grew"],
    [`awk 'BEGIN{for(s="x";;)s=s s}'`, "a string grew"],
    [`awk 'BEGIN{printf "%999999999d", 1}'`, "a string grew"],
    [`awk 'BEGIN{for(s="x";length(a)<24;s=s s)a[n++]; for(;;)a[n++]=s}'`, "the program holds over"],
    ["awk 'BEGIN{$1000000000=1}'", "fields"],
    ["awk 'function f(){f()} BEGIN{f()}'", "calls nest"],
    [`jq -n '"x"*300000000|length'`, "out of memory"],
    ["jq -n 'reduce range(100000) as $i (1;[.])|tojson'", "out of memory"],
  ])("%s is refused", async (script, message) => {
    expect(await run(workspace, script)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });
});

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { WatchedStore } from "./support/watched-store.js";
import { run, workspaceOf } from "./support/workspaces.js";

const lines = (name, count) => Array.from({ length: count }, (_, i) => `${name} ${i} é\n`).join("");
const FILES = [
  { path: "a.txt", content: lines("a", 3000) },
  { path: "big.txt", content: lines("big", 500_000) },
  { path: "evil.txt", content: `${"a".repeat(60)}!\n` },
  { path: "bin/blob", content: Buffer.from("a 7 \0\xff", "latin1") },
  { path: "staff/plan.txt", content: "a 7 secret\n", groups: ["staff"] },
];
const plain = await workspaceOf(FILES.map((file) => ({ ...file, mtime: 0 })));
const isolated = await workspaceOf(
  FILES.map((file) => ({ ...file, mtime: 0 })),
  {},
  { isolate: true },
);
const hurried = await workspaceOf(FILES, {}, { isolate: true, limits: { timeoutMs: 1500, outputBytes: 1 << 20 } });

test.each([
  "grep -rn 'a 7 ' .",
  "grep -rn -C2 'a 299. ' .; :",
  "grep -rc 'a 7 ' . | sort",
  "grep -n big big.txt | tail -1",
  "cat big.txt | md5sum; tail -n 2 big.txt; head -c 9 a.txt; cat bin/blob",
  "ls -lR; echo */; cat staff/plan.txt",
  "find . -type f -exec wc -l {} + | awk '{ print $1 }'",
  "sed -n 's/a/b/;2w /tmp/out' a.txt; cat /tmp/out",
])("%s answers the same when isolated", async (script) => {
  for (const caller of [undefined, { groups: ["staff"] }]) {
    expect(await run(isolated, script, caller)).toEqual(await run(plain, script, caller));
  }
});

test("state and scratch files last, whichever thread runs a script", async () => {
  const session = await isolated.session();
  await session.exec("cd bin; f() { echo $x$1; }; x=1; mkdir /tmp/d; cat blob > /tmp/d/copy; chmod 700 /tmp/d/copy");
  expect((await session.exec("ls")).stdout).toBe("blob\n");
  expect((await session.exec("grep -c . /tmp/d/copy")).stdout).toBe("1\n");
  await session.exec("sed -i 's/7/77/' /tmp/d/copy");
  expect((await session.exec("f 2; head -c 5 /tmp/d/copy; test -x /tmp/d/copy")).stdout).toBe("12\na 77 ");
  expect((await run(isolated, "ls /tmp")).stdout).toBe("");
});

test.each([
  ["while :; do :; done", 124],
  ["echo $(printf '%0999999d' 0) | while read x; do while :; do y=${x//0/1}; done; done", 124],
  ["grep -P '^(a+)+\\1$' evil.txt 2>/dev/null | head", 2],
  ["awk 'BEGIN { for (;;) n++ }'", 124],
  ["sed ':a;ba' a.txt", 124],
  ["jq -n 'last(range(1e12))'", 124],
  ["while :; do cat a.txt; done", 2],
])("%s stops with a message, and others are served meanwhile", async (script, exitCode) => {
  const runaway = run(hurried, script);
  await sleep(100);
  const others = Promise.all([run(hurried, "grep -c 'a 7 ' a.txt"), run(hurried, "echo a; echo b")]);
  expect((await others).map(({ stdout }) => stdout)).toEqual(["1\n", "a\nb\n"]);
  expect(await runaway).toMatchObject({ stderr: expect.stringMatching(/^grepfs: .*limit/), exitCode });
});

test.each(["awk 'BEGIN { for (;;) n++ }'", "sleep 20", "while :; do :; done"])("an abort stops %s", async (script) => {
  const session = await isolated.session();
  expect(await session.exec(script, { signal: AbortSignal.timeout(200) })).toMatchObject({ exitCode: 130 });
  expect((await session.exec("echo on; :")).stdout).toBe("on\n");
});

test("a script that eats memory is stopped, and the process goes on", async () => {
  const result = await run(
    isolated,
    'awk \'BEGIN { s = sprintf("%999999s", ""); for (;;) a[n++] = toupper(s n "x") }\'',
  );
  expect(result).toMatchObject({ stderr: expect.stringContaining("holds over"), exitCode: 2 });
  expect((await run(isolated, "echo on; :")).stdout).toBe("on\n");
});

test("a store failure reaches the caller from a worker", async () => {
  const store = new WatchedStore();
  const failing = await workspaceOf(FILES.slice(0, 1), {}, { store, isolate: true });
  await run(failing, "ls");
  store.before = async (operation) => {
    if (operation === "get") throw new Error("connection reset");
  };
  const result = await run(failing, "grep -c a a.txt 2>/dev/null || echo none");
  expect(result).toEqual({ stdout: "", stderr: expect.stringContaining("connection reset"), exitCode: 2 });
});

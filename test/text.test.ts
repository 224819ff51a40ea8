import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { makeFolder } from "./support/folders.js";
import { expectSameAsBash, hasTool } from "./support/gnu.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

const LINES = 300_000;
const lineAt = (index) => `${index} ${((index * 2654435761) % 2 ** 32).toString(36).repeat(4)}\n`;
const linesBetween = (start, end) => Array.from({ length: end - start }, (_, at) => lineAt(start + at)).join("");

describe("from a cold store", async () => {
  const big = linesBetween(0, LINES);
  const pages = Array.from({ length: 50 }, (_, page) => [
    `pages/${page}.md`,
    linesBetween(page * 900, page * 900 + 900),
  ]);
  const store = `sqlite:${makeFolder()}/store.db`;
  await workspaceOf({ "big.txt": big, ...Object.fromEntries(pages) }, {}, { store });
  const runCold = async (script) => {
    const session = await (await open({ store })).session();
    await session.exec("ls");
    return session.exec(script);
  };

  test.each([
    ["head -n 2 big.txt", linesBetween(0, 2)],
    ["tail -n 2 big.txt", linesBetween(LINES - 2, LINES)],
    ["tail -c 9 big.txt", big.slice(-9)],
    ["tail -n +150001 big.txt | head -2", linesBetween(150_000, 150_002)],
    ["cat big.txt big.txt | head -2", linesBetween(0, 2)],
    ["wc -l big.txt", `${LINES} big.txt\n`],
    ["xxd -p -l 2 big.txt", "3020\n"],
  ])("%s fetches a sliver of the file", async (script, expected) => {
    const { stdout, cost } = await runCold(script);
    expect(stdout).toBe(expected);
    expect(cost.roundTrips).toBe(1);
    expect(cost.bytesFetched).toBeLessThan(100_000);
  });

  test("wc -c fetches nothing", async () => {
    const { stdout, cost } = await runCold("wc -c big.txt");
    expect([stdout, cost.bytesFetched]).toEqual([`${big.length} big.txt\n`, 0]);
  });

  test.each(["cat", "head", "tail", "wc", "sort", "cut -c1", "md5sum", "expand"])(
    "%s reads 50 files in one round trip",
    async (command) => {
      const { exitCode, cost } = await runCold(`${command} pages/*`);
      expect([exitCode, cost.roundTrips]).toEqual([0, 1]);
    },
  );
});

test("sort writes to scratch space and nowhere else", async () => {
  const workspace = await workspaceOf({ "a.txt": "é\nb\n" });
  const { stdout, stderr } = await run(workspace, "sort -o /tmp/a a.txt; cat /tmp/a; sort -o a.txt a.txt; echo $?");
  expect([stdout, stderr]).toEqual(["b\né\n2\n", "sort: open failed: a.txt: Read-only file system\n"]);
});

test("sort refuses more input than it could print", async () => {
  const workspace = await workspaceOf({ "a.txt": linesBetween(0, 100) }, {}, { limits: { outputBytes: 4000 } });
  const result = await run(workspace, "sort -u a.txt a.txt a.txt 2>/dev/null | head -1");
  expect(result).toMatchObject({ stdout: "", stderr: expect.stringContaining("over the limit"), exitCode: 2 });
});

test("tail -f is refused", async () => {
  const result = await run(await workspaceOf({ "a.txt": "a\n" }), "tail -f a.txt");
  expect(result).toMatchObject({ stdout: "", stderr: expect.stringContaining("leave out -f"), exitCode: 1 });
});

test("--help lists the options", async () => {
  const { stdout, exitCode } = await run(await workspaceOf({ "a.txt": "a\n" }), "head --help");
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/^Usage: head .*-n --lines=VALUE/s)]);
});

describe.skipIf(!hasTool("sort") || !hasTool("diff"))("on random input", () => {
  const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { numRuns, seed: 1 });
  const textOf = (line, maxLength) =>
    fc.array(line, { maxLength, size: "max" }).map((lines) => `${lines.join("\n")}\n`);
  const expectAllSame = async (texts, scripts) => {
    const folder = makeFolder(Object.fromEntries(texts.map((text, at) => [`f${at}`, text])));
    const workspace = await workspaceOf(folder);
    for (const script of scripts) await expectSameAsBash(workspace, folder, script);
  };

  test("sort orders keys as GNU does", async () => {
    const piece = fc.constantFrom(
      " ",
      "\t",
      ":",
      "a",
      "B",
      "b",
      "é",
      "0",
      "1",
      "10",
      "-",
      ".",
      "~",
      "K",
      "M",
      "jan",
      ".gz",
    );
    const line = fc.array(piece, { maxLength: 7 }).map((pieces) => pieces.join(""));
    const key = fc
      .tuple(
        fc.constantFrom("1", "2", "1.2", "2.2b"),
        fc.constantFrom("", ",1", ",2", ",2.3"),
        fc.constantFrom("", ..."bdfghinrMV", "nr", "fV"),
      )
      .map((parts) => `-k${parts.join("")}`);
    const flags = fc.tuple(fc.subarray(["-r", "-s", "-u", "-b", "-f", "-t:"]), fc.array(key, { maxLength: 2 }));
    await expectAllSame(
      sample(textOf(line, 400), 5),
      sample(flags, 150).map((words, at) => `sort ${words.flat().join(" ")} f${at % 5}`),
    );
  });

  test("diff finds the changes that GNU finds", async () => {
    const line = fc.oneof(fc.constantFrom("", "", "}", "a", "b"), fc.nat(60).map(String));
    const texts = sample(textOf(line, 90), 101);
    await expectAllSame(
      texts,
      texts.slice(1).map((_, at) => `diff ${["", "-u", "-C1", "-y"][at % 4]} -L old -L new f${at} f${at + 1}`),
    );
  });
});

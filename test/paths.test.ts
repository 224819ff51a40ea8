import { describe, expect, test } from "vitest";
import { run, workspaceOf } from "./support/workspaces.js";

const DAY_MS = 86_400_000;
const documentsOf = (files) => Object.entries(files).map(([path, fields]) => ({ path, content: "text\n", ...fields }));
const stdoutOf = async (workspace, script) => (await run(workspace, script)).stdout;

const docs = await workspaceOf({
  "guides/auth.md": "OAuth\n",
  "guides/new\nline.md": "OAuth too\n",
  "guides/rate limits.md": "429\n",
  "index.md": "Welcome\n",
});

describe("a hidden file", () => {
  const visible = documentsOf({ "a/x.md": { mtime: 1e12 }, "a/sub/y.md": { mtime: 1.1e12 }, "z.md": { mtime: 1e12 } });
  const secret = { groups: ["staff"], mtime: 1.5e12, content: "secret\n".repeat(2000) };
  const hidden = documentsOf({ "0.md": secret, "a/hr/pay.md": secret, "a/x.mdx": secret, "b/y.md": secret });
  const workspaceWith = async (documents) => {
    const workspace = await workspaceOf({ "placeholder.md": "" });
    await workspace.index(documents);
    return workspace;
  };
  const both = Promise.all([workspaceWith([...visible, ...hidden]), workspaceWith(visible)]);

  test.each([
    "ls -laisR",
    "ls -ltd . a",
    "find . -ls",
    "find . -printf '%p %i %n %s %T@\\n'",
    "find . -newer z.md -o -links 3 -o -empty",
    "find . -type f | xargs grep -c .",
    "tree -aspD --du --inodes --filelimit 2",
    "du -ab --time; du --inodes",
    "stat . a a/x.md z.md",
    "ls pay.md y a/x A/HR 0; cat b/y.md; file b; realpath -e a/hr",
  ])("leaves no trace in %s", async (script) => {
    const [withHidden, without] = await both;
    await run(withHidden, script, { groups: ["staff"] });
    const result = await run(withHidden, script);
    expect(result.stdout).not.toBe("");
    expect({ ...result }).toEqual({ ...(await run(without, script)) });
  });
});

test("a walk is sorted, and fetches no content", async () => {
  const result = await run(docs, "find -size -2; ls -lR; tree --du; du -ab; stat index.md");
  expect(result.stdout).toMatch(
    /^\.\/guides\/auth.md\n\.\/guides\/new\nline.md\n\.\/guides\/rate limits.md\n\.\/index.md\n/,
  );
  expect(result.cost.blocksRead).toBe(0);
});

test("documents belong to root, and scratch files to the user", async () => {
  const script = "touch /tmp/a; stat -c '%U %G %u' index.md /tmp/a; find index.md /tmp/a -writable";
  expect(await stdoutOf(docs, script)).toBe("root root 0\nuser user 1000\n/tmp/a\n");
});

test("find counts ages as GNU does", async () => {
  const workspace = await workspaceOf({ "placeholder.md": "" });
  const ago = (days) => ({ mtime: Date.now() - days * DAY_MS });
  await workspace.index(documentsOf({ a: ago(0.001), b: ago(0.5), c: ago(1.5), d: ago(2.5) }));
  const names = (tests) => stdoutOf(workspace, `find -type f ${tests} -printf %f`);
  expect(await names("-mtime 0")).toBe("ab");
  expect(await names("-mtime -1")).toBe("ab");
  expect(await names("-mtime 1")).toBe("c");
  expect(await names("-mtime +1")).toBe("d");
  expect(await names("-mmin 2")).toBe("a");
  expect(await names("-mmin +1")).toBe("abcd");
  expect(await names("-newermt '2 days ago'")).toBe("abc");
});

test("find writes only in scratch space", async () => {
  expect(await run(docs, "find index.md -delete")).toEqual({
    stdout: "",
    stderr: "find: cannot delete ‘index.md’: Read-only file system\n",
    exitCode: 1,
  });
  expect((await run(docs, "find -fprint list")).stderr).toBe("find: ‘list’: Read-only file system\n");
  const script = "mkdir /tmp/d; find index.md -fprint /tmp/d/list; cat /tmp/d/list; find /tmp/d -delete; ls /tmp";
  expect(await run(docs, script)).toEqual({ stdout: "index.md\n", stderr: "", exitCode: 0 });
});

test("find refuses an expression that is nested without end", async () => {
  expect((await run(docs, `find ${"! ".repeat(5000)} -true`)).stderr).toMatch(/nested more than/);
});

describe("find | xargs", () => {
  test("is one search, however many files there are", async () => {
    const paths = Array.from({ length: 3000 }, (_, number) => `${"long-name-".repeat(8)}${number}.md`);
    const workspace = await workspaceOf(Object.fromEntries(paths.map((path, number) => [path, `n${number}.\n`])));
    for (const script of ["find -type f | xargs grep -h n2999", "find -type f -exec grep -h n2999 {} +"]) {
      const { stdout, searches } = await run(workspace, script);
      expect([stdout, searches.length]).toEqual(["n2999.\n", 1]);
    }
  });

  test("still splits at blanks and newlines in names", async () => {
    for (let turn = 0; turn < 2; turn++) {
      expect(await stdoutOf(docs, "find guides -name 'r*' | xargs -n1")).toBe("guides/rate\nlimits.md\n");
      expect(await stdoutOf(docs, "find guides -name 'n*' | xargs -d '\\n' echo")).toBe("guides/new line.md\n");
      expect(await stdoutOf(docs, "find guides -type f -print0 | xargs -0 grep -hi oauth")).toBe("OAuth\nOAuth too\n");
    }
  });

  test("repeats its messages, and follows the directory, scratch files and snapshots", async () => {
    const workspace = await workspaceOf({ "a/one.md": "1\n", "b/two.md": "2\n" });
    const script = "find . -type f | xargs cat";
    expect(await stdoutOf(workspace, `cd a; ${script}; cd ../b; ${script}`)).toBe("1\n2\n");
    expect(await stdoutOf(workspace, `cd /tmp; echo x > x; ${script}; echo y > y; ${script}`)).toBe("x\nx\ny\n");
    for (let turn = 0; turn < 2; turn++) {
      expect((await run(workspace, "find nope a -type f | xargs cat")).stderr).toMatch(/nope/);
      expect(await stdoutOf(workspace, script)).toBe("1\n2\n");
    }
    await workspace.index([["c.md", "3\n"]]);
    expect(await stdoutOf(workspace, script)).toBe("3\n");
  });
});

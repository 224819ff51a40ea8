import { beforeAll, describe, expect, test } from "vitest";
import { makeFolder } from "./support/folders.js";
import { expectSameAsBash, hasTool } from "./support/gnu.js";
import { run, workspaceOf } from "./support/workspaces.js";

const latin1 = (text) => Buffer.from(text, "latin1");

const FILES = {
  "a.txt": "one\nfoo bar foo\n\nFoo\nthree\nfour\nfive\nfoobar\nend",
  "b.md": "# foo\nnothing\n",
  "crlf.txt": "foo\r\nbar\r\n",
  empty: "",
  patterns: "foo\nend\n",
  globs: "*.md\n*.bin\n",
  "early.bin": "foo\nx\0foo\0foo\n",
  "late.bin": `foo first\n${"filler line\n".repeat(12_000)}\0\nfoo last\n`,
  "latin.txt": latin1("a foo\nb\nfoo \xff foo\nc\nfoo d\n"),
  "docs/.hidden": "foo\n",
  "docs/été.md": "foo été\n",
  "docs/deep/c.md": "foo\nbar\n",
  "docs/deep/d.txt": "bar\n",
};

const cases = (text) => text.trim().split(/\n\s*/);

const IN_ORDER = cases(String.raw`
  grep foo a.txt b.md empty
  grep -hn foo a.txt b.md
  grep -Hb end a.txt
  grep -ob 'fo*' a.txt
  grep -o '' a.txt
  grep -c '' a.txt empty crlf.txt
  grep -vc foo a.txt b.md empty
  grep -vL o a.txt b.md empty
  grep -L foo a.txt empty
  grep -lc foo a.txt empty
  grep -cZ foo a.txt empty
  grep -x foo crlf.txt
  grep -y --no-ignore-case foo a.txt
  grep --ignore --line-n foo a.txt
  grep --ignore-c --line-n foo a.txt
  grep -1 -n three a.txt
  grep -A0 foo a.txt b.md
  grep -A1 -C3 -n five a.txt
  grep -C1 --group-separator=== foo a.txt b.md
  grep -C1 --no-group-separator foo a.txt b.md
  grep -m1 -A3 -in foo a.txt
  grep -m2 -vc foo a.txt
  grep -m0 -c foo a.txt missing
  grep -m0 -L foo a.txt
  grep -m -1 foo a.txt
  grep -ov -C1 -n foo a.txt
  grep -Tnb -C1 foo a.txt b.md
  cat a.txt | grep -TnH foo
  grep --color=always -nbH -C1 foo a.txt b.md
  grep --color=always -v -C1 one a.txt
  grep --colour=always -c foo a.txt b.md
  grep --color foo a.txt
  grep -z foo early.bin a.txt
  grep -zc '^foo' early.bin
  grep -zn -A1 x early.bin
  grep -Pzo 'three\nfour' a.txt
  grep -f patterns -e three a.txt
  grep -f empty a.txt
  grep -v -f empty b.md
  grep -L -f /dev/null a.txt
  echo five | grep -f - a.txt
  grep -f missing a.txt
  grep -e $'one\nend' a.txt
  grep -vc '' a.txt
  grep foo early.bin
  grep -A1 foo early.bin a.txt
  grep -c foo early.bin late.bin
  grep -ac foo early.bin
  grep -an foo early.bin latin.txt
  grep -I foo early.bin latin.txt
  grep -Ic foo early.bin late.bin latin.txt
  grep -IL foo early.bin late.bin
  grep -Il last late.bin
  grep -n foo late.bin
  grep first late.bin
  grep -n -C1 foo latin.txt
  grep -no foo latin.txt
  grep foo missing a.txt docs early.bin b.md 2>&1
  grep -s foo missing a.txt
  grep -q foo missing a.txt
  grep -q foo a.txt missing
  grep -q zzz a.txt missing
  grep -c foo docs a.txt
  grep -L foo docs a.txt
  grep -d skip foo docs b.md
  grep foo a.txt/x ''
  grep foo b.md /dev/null
  grep -D skip -c foo b.md /dev/null
  echo foo | grep foo b.md - a.txt -
  echo foo | grep -H --label=in foo
  echo foo | grep -H foo /dev/stdin
  printf 'foo\0' | grep foo
  grep -c foo < a.txt
  seq 90000 | grep -nb -C2 '^6.*77$'
  grep -r foo b.md
  grep -r foo docs/deep//
  cd docs/deep && grep -r foo
  cd docs/deep && grep -d recurse foo ../deep
  grep --include='*.md' foo a.txt b.md docs/deep/c.md
  grep --exclude='deep/*' foo a.txt docs/deep/c.md
  grep -r --exclude-dir=deep foo docs/deep
  grep -n filler late.bin | head -3
  egrep -c 'one|end' a.txt
  fgrep -c . a.txt
  egrep -F x a.txt
  grep -P -e a -e b a.txt
  grep
  grep -k foo a.txt
  grep -A x foo a.txt
  grep -m x foo a.txt
  grep --binary-files=x foo a.txt
  grep '\(' a.txt
`);

const IN_ANY_ORDER = cases(`
  grep -r foo
  grep -rc foo . docs/
  grep -rIl foo
  grep -rIL foo
  grep -rh foo docs
  grep -rl foo --include='*.md' --exclude='b*'
  grep -rl foo --exclude='b*' --include='*.md'
  grep -rl foo --exclude-from=globs
  grep -rl foo --exclude-dir=deep/ --exclude='.*'
  grep -rl foo --exclude-dir='.*'
  grep -rl foo --exclude-dir='.*' .
  grep -rl foo --include='[ab].*'
  grep -rl foo --include='docs/*.md'
`);

let folder;
let workspace;

beforeAll(async () => {
  folder = makeFolder(FILES);
  workspace = await workspaceOf(folder);
});

describe.skipIf(!hasTool("grep"))("as GNU grep", () => {
  test.each(IN_ORDER)("%s", (script) => expectSameAsBash(workspace, folder, script));
  test.each(IN_ANY_ORDER)("%s", (script) => expectSameAsBash(workspace, folder, script, { anyOrder: true }));
});

test("searches scratch files beside documents", async () => {
  const script = "mkdir /tmp/d; echo foo > /tmp/d/x; printf 'foo\\0' > /tmp/d/y; grep -r foo b.md /tmp/d docs/deep";
  expect(await run(workspace, script)).toEqual({
    stdout: "b.md:# foo\n/tmp/d/x:foo\ndocs/deep/c.md:foo\n",
    stderr: "grep: /tmp/d/y: binary file matches\n",
    exitCode: 0,
  });
});

test("names files by their shell paths under a mount", async () => {
  const mounted = await workspaceOf({ "a/b.md": "foo\n" }, {}, { mount: "/workspace" });
  const { stdout } = await run(mounted, "grep -r foo; grep -r foo /workspace/a; grep -r foo /; rg foo /");
  expect(stdout).toBe(`a/b.md:foo\n${"/workspace/a/b.md:foo\n".repeat(3)}`);
});

test("answers --help, and refuses a colour mode that it does not know", async () => {
  expect((await run(workspace, "grep --help")).stdout).toMatch(/^Usage: grep/);
  expect(await run(workspace, "grep --color=sometimes foo a.txt")).toMatchObject({ stdout: "", exitCode: 2 });
});

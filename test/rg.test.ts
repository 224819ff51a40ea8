import { utimesSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { makeFolder } from "./support/folders.js";
import { expectSameAsBash, hasTool, runInBash } from "./support/gnu.js";
import { run, workspaceOf } from "./support/workspaces.js";

const utf16 = Buffer.from("\ufefffoo été\nbar\n", "utf16le");

const FILES = {
  "a.txt": "one\nfoo bar foo\n\n  Foo\nthree\nfour\nfive\nfoobar\nend",
  "b.md": "# foo\nnothing\n",
  "bom.txt": "\ufefffoo\nbar\n",
  "crlf.txt": "foo\r\nbar\r\n",
  "early.bin": "foo bar\nx\0foo\0foo\n",
  empty: "",
  "late.bin": `foo first\n${"filler line\n".repeat(12_000)}\0\nfoo last\n`,
  "latin.txt": Buffer.from("foo \xe9t\xe9\n", "latin1"),
  "le.txt": utf16,
  "be.txt": Buffer.from(utf16).swap16(),
  patterns: "foo\r\nend\r\n",
  extra: "*.txt\n/docs/deep\n",
  ".hidden.md": "foo\n",
  ".dir/e.md": "foo\n",
  ".ignore": "# comment\n*.log\n/docs/build/\n!.shown\n",
  "docs/.rgignore": "!kept.log\ndeep/d.*\n",
  "docs/.shown": "foo\n",
  "docs/build/f.md": "foo\n",
  "docs/deep/c.MD": "foo\nbar\n",
  "docs/deep/d.json": "foo\n",
  "docs/deep/g.ts": "foo\n",
  "docs/kept.log": "foo\n",
  "docs/lost.log": "foo\n",
  "docs/été.md": "foo été été été\n",
};

/** What follows `rg --sort path`. */
const ARGUMENTS = String.raw`
  foo
  foo ./ docs/
  -l foo docs/deep
  -l foo docs/build docs/lost.log
  -lu foo
  -luu foo
  -uuu foo
  -a foo
  -l --hidden --no-ignore-dot foo
  -l --no-ignore-parent foo docs
  -l --no-ignore --ignore foo
  -l --ignore-file extra foo
  --files
  --files -0 docs a.txt
  --files -g '*.md'
  --files -g '!*.md' -g '!docs'
  --files -g 'docs/*'
  --files -g 'docs/**' ./docs
  --files -g '**/deep/*.{ts,json}'
  --files -g '/b.md' -g '*.log'
  --files -g '!deep/'
  --files -g '{docs/deep,docs}/[cg].*'
  --files --iglob '*.md'
  --files --glob-case-insensitive -g '*.md'
  --files -g '*.none'
  --files -g '{a'
  --files -g '[a'
  --files -t md -t ts
  --files -T md -T txt
  --files -t all -T md
  --files --type-add 'x:*.bin' --type-add 'y:include:x,md' -t y
  --files --type-clear md -t md
  --files -t nothing
  --files -d 1
  --files -d 0 docs a.txt
  --files --max-filesize 1K
  --files --sortr path
  --files --sort modified a.txt b.md bom.txt
  --files --sortr modified a.txt b.md bom.txt
  --files --path-separator : docs
  -g '*.none' foo
  -g early.bin foo
  foo early.bin late.bin
  foo early.bin late.bin --no-mmap
  -c foo early.bin late.bin
  -c foo
  -c --binary foo
  -c --include-zero bar
  --files-without-match bar
  -l last
  -nb '^(foo|bar)' bom.txt le.txt be.txt
  -E none -l '^foo'
  -E latin1 été latin.txt
  -E nonsense foo
  --crlf 'foo$'
  --crlf -o 'b.*' crlf.txt
  --null-data -n foo early.bin
  --count-matches foo a.txt b.md
  -co foo a.txt
  -o -r '[$1|$name|$$|$1x]' '(f)(?P<name>o+)' a.txt
  -r '' -n foo a.txt
  -rn foo a.txt
  -ov foo a.txt
  -o 'x*' b.md
  -n -A1 -C3 five a.txt
  -C1 --context-separator '\t' --field-match-separator = --field-context-separator '~' -n foo a.txt b.md
  -C1 --no-context-separator foo a.txt b.md
  -m1 -A3 -in foo a.txt
  -m0 foo
  -C3 --passthru -A1 five a.txt
  --passthru -n -r X foo a.txt empty b.md
  --stop-on-nonmatch -i -e foo -e one a.txt
  -p -C1 foo a.txt b.md
  --heading -0 foo docs
  --color always -c foo a.txt b.md
  --vimgrep -b foo a.txt
  --column -N --trim -i foo a.txt
  -M7 -C1 bar a.txt
  -M7 --column foo a.txt
  -M6 --max-columns-preview foo docs
  -M6 --max-columns-preview --column été docs
  -S -e foo -e end a.txt
  -is foo a.txt
  -w -x foo a.txt
  -F -e . -e '#' b.md
  -f patterns a.txt
  -f empty a.txt
  -f missing
  -P 'foo(?=bar)' a.txt
  --engine auto 'foo(?=bar)' a.txt
  'foo(?=bar)' a.txt
  'a\nb' a.txt
  '\x00' early.bin
  -ac '\x00' early.bin
  -l '[^\x00-\x7f]'
  -Un 'three\nfour' a.txt
  -Un -v 'three\nfour' a.txt
  -Uc 'e\n' a.txt
  -Uo --multiline-dotall 'bar.*?three' a.txt
  -U -r X 'three\nfour\n' a.txt
  -U '\Aone|end\z' a.txt
  -q foo missing a.txt
  -q zzz missing a.txt
  --no-messages foo missing b.md
  foo missing 2>&1
  foo missing b.md 2>&1
  -H foo < b.md
  -c foo - b.md < a.txt
  -f - b.md < patterns
  -n filler late.bin | head -3
  -j1 -L --no-config --no-heading --color=never foo b.md
  -m x foo
  --nonsense foo
  -n
`
  .trim()
  .split(/\n\s*/);

let folder;
let workspace;

beforeAll(async () => {
  folder = makeFolder(FILES);
  for (const [age, name] of ["b.md", "a.txt", "bom.txt"].entries())
    utimesSync(join(folder, name), 1e9 + age, 1e9 + age);
  workspace = await workspaceOf(folder);
});

describe.skipIf(!hasTool("rg", /ripgrep 15/))("as ripgrep", () => {
  test.each(ARGUMENTS)("rg %s", (args) => expectSameAsBash(workspace, folder, `rg --sort path ${args}`));

  test.each([
    "--json -C1 foo a.txt latin.txt le.txt bom.txt empty",
    "--json -r X -U 'three\\nfour' a.txt",
    "--json -v -N -A1 o b.md",
    "--stats foo a.txt b.md docs",
    "--stats -q foo a.txt b.md",
  ])("rg %s, but for the times", async (args) => {
    const timeless = ({ stdout }) => stdout.replace(/"(secs|nanos|human)":[^,}]+|[\d.]+ seconds/g, "");
    const script = `rg --sort path ${args}`;
    const ours = Buffer.from((await run(workspace, script)).stdoutBytes).toString("latin1");
    expect(timeless({ stdout: ours })).toBe(timeless(runInBash(script, folder)));
  });

  test("each of our types chooses the files that ripgrep's does", async () => {
    const globsByType = (list) => new Map(list.split("\n").map((line) => line.split(": ")));
    const ours = globsByType((await run(workspace, "rg --type-list")).stdout);
    const theirs = globsByType(runInBash("rg --type-list", folder).stdout);
    for (const name of ["c", "cpp", "go", "html", "java", "js", "json", "md", "py", "rust", "ts", "txt", "yaml"]) {
      expect(ours.get(name), name).toBe(theirs.get(name));
    }
  });
});

test("searches piped input even when it is empty", async () => {
  expect(await run(workspace, "printf '' | rg foo")).toEqual({ stdout: "", stderr: "", exitCode: 1 });
});

test("honours ignore files in scratch space", async () => {
  const script = "cd /tmp; echo foo > a; echo foo > b; echo a > .ignore; rg foo; echo b > .ignore; rg foo";
  expect((await run(workspace, script)).stdout).toBe("b:foo\na:foo\n");
});

test.each(["--pre cat", "--debug", "-p --colors match:fg:blue"])("refuses %s", async (flags) => {
  const { stdout, stderr, exitCode } = await run(workspace, `rg ${flags} foo`);
  expect({ stdout, exitCode }).toEqual({ stdout: "", exitCode: 2 });
  expect(stderr).toMatch(/not supported/);
});

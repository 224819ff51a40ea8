import { Bash, InMemoryFs, MountableFs } from "just-bash";
import { describe, expect, test } from "vitest";
import { makeFolder } from "./support/folders.js";
import { expectSameAsBash, hasTool } from "./support/gnu.js";
import { WatchedStore } from "./support/watched-store.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

const FILES = {
  "a.md": "alpha\n",
  "b c.md": "beta\n",
  ".hidden.md": "dot\n",
  "B.txt": "upper\n",
  "guide/start.md": "start é\n",
  "guide/deep/more.md": "more\n",
  "guide/.drafts/draft.md": "draft\n",
  "odd[1]/x.md": "odd\n",
  "bom.txt": "\ufeffmarked\r\n",
  "latin.txt": Buffer.from("caf\xe9\n", "latin1"),
};
const folder = makeFolder(FILES);
const workspace = await workspaceOf(folder);

describe.runIf(hasTool("bash"))("answers as bash does", () => {
  test.each([
    "echo */",
    "echo */*/ ./*/",
    "echo * .*.md",
    "echo *.nope 'a*' \"*\".md \\*.md",
    "echo [a-b]*.?? ?.txt [!a]*.md",
    "echo 'odd[1]'/*",
    "echo guide/*/more.md guide/../*.txt",
    "echo {guide,nope}/*",
    'd=guide; echo $d/* "$d"/*/',
    'for f in *.md; do echo "<$f>"; done',
    'for d in */; do for f in "$d"*; do echo "$f"; done; done',
    'a=(*.md); echo "${#a[@]}" "${a[1]}"',
    "declare -A m=([k]=v); echo ${m[k]}; a=([2]=x); echo ${a[2]}",
    "shopt -s globstar; echo **/*.md; echo guide/**; echo **/; echo **/deep/*.md",
    "shopt -s nullglob; echo x *.nope y",
    "shopt -s dotglob; echo *.md",
    "shopt -s nocaseglob; echo b*",
    "set -f; echo *",
    "false; echo $? *.md",
    "set -e; false || echo *.md; echo after",
    "f() { echo *; }; f; cd guide; f",
    "echo $(echo *.md | wc -w)",
    "! cat *.nope 2>/dev/null",
    "cat *.md",
    "cat bom.txt latin.txt guide/start.md",
    "cat bom.txt; echo é; cat latin.txt",
    "for f in bom.txt latin.txt; do cat $f; done",
    "cat a.md nope 'b c.md' 2>&1",
    "cat a.md nopé a.md 2>&1 | cat; :",
    "cat < latin.txt",
    "cat a.md/ a.md/x nope/../a.md",
    "echo hi > /dev/null; cat /dev/null; wc -c < /dev/null",
    "diff <(echo a) <(echo b)",
    "echo a; exit 3",
    'cat guide/start.md a.md | while read -r a b; do echo "$b ${#b} $a"; done',
    'while IFS= read -r line || [ -n "$line" ]; do echo "<$line>"; done < guide/start.md',
    'printf "é\\0中 文\\0" | while IFS= read -rd "" x; do echo "$x"; done',
    'read <<< é; echo $REPLY; read -ra w <<< "中 é"; echo ${w[1]}${w[0]}; read x < /dev/null; echo $?',
    'mapfile -t all < guide/start.md; echo "${all[@]}"; cat a.md guide/start.md | { read a; read b; echo $b $a; }',
    "set -e; grep -q nope *.md || echo none; if grep -q nope *.md; then :; fi; ! grep -q nope *.md; read x </dev/null || echo eof",
    "set -e; f=/dev/null; false > $f || echo failed; false > $f && :; echo on; grep -q nope *.md; echo unreachable",
    "for f in *.md; do grep -q alpha *.md && continue; echo no; done; f() { cat *.nope 2>/dev/null || return 4; }; f",
    "yes | head -2; yes a b | head -c 9",
    "(exit 2); echo $?",
    "cd guide && cat start.md; cd nope || echo no\ncd ../a.md 2>/dev/null && echo yes || true; cd ..; ls -d guide",
    "cat latin.txt | md5sum; :",
    "{ cat latin.txt bom.txt; echo é; } | od -c; cat <(head -c 7 guide/start.md); sh -c 'cat bom.txt latin.txt'",
    'x=$(cat latin.txt bom.txt); echo "$x"; printf "%s\\n" "$x" | wc -c; f() { cat bom.txt latin.txt; }; f',
    "LC_ALL=C grep -cP '[\\x80-\\xff]' guide/start.md latin.txt; LC_ALL=C grep -c '[é中]' guide/start.md",
    "while read -r l <&3; do echo $l; done 3< guide/start.md",
    "f() { local all=(*/) n=($(ls guide)); echo ${#all[@]} ${#n[@]}; }; f; eval 'echo */'",
    "f=start.md; cd guide; echo $(( $(wc -c < $f) + 1 )); for ((i=0; i<$(wc -w < $f); i++)); do echo $i; done",
    "for f in a.md nope a.md; do cat $f; done 2>&1",
    "echo guide | while read d; do cd $d; done; cat a.md",
  ])("%s", (script) => expectSameAsBash(workspace, folder, script));
});

describe("writing", () => {
  test.each([
    ["echo x > a.md", "bash: a.md: Read-only file system"],
    ["echo x >> new", "bash: new: Read-only file system"],
    ["f=new; echo x &> $f", "bash: new: Read-only file system"],
    ["echo x > nope/new", "bash: nope/new: No such file or directory"],
    ["eval 'echo x > new'", "bash: new: Read-only file system"],
    ["touch new", "touch: cannot touch 'new': Read-only file system"],
    ["rm a.md", "rm: cannot remove 'a.md': Read-only file system"],
    ["rm -rf guide", "rm: cannot remove 'guide': Read-only file system"],
    ["mkdir -p x/y", "mkdir: cannot create directory 'x/y': Read-only file system"],
    ["tee new < /dev/null", "tee: new: Read-only file system"],
    ["cp a.md new", "Read-only file system"],
    ["mv a.md /tmp/a", "Read-only file system"],
    ["chmod 600 a.md", "Read-only file system"],
    ["ln -s a.md new", "Read-only file system"],
    ["rmdir guide", "rmdir: failed to remove 'guide'"],
  ])("%s fails, and the script goes on", async (script, message) => {
    const { stdout, stderr } = await run(workspace, `${script}; echo $?; cat a.md`);
    expect(stderr).toContain(message);
    expect(stdout).toBe("1\nalpha\n");
  });

  test("/tmp is private to a session, and unlisted", async () => {
    const session = await workspace.session();
    await session.exec(
      "mkdir -p /tmp/d && cat latin.txt > /tmp/d/x && echo alpha | tee -a /tmp/d/x && cp -r guide /tmp",
    );
    expect((await session.exec("wc -c < /tmp/d/x; ls /tmp /tmp/guide")).stdout).toBe(
      "11\n/tmp:\nd\nguide\n\n/tmp/guide:\ndeep\nstart.md\n",
    );
    expect(
      (await session.exec("grep -rl alpha /; grep -rl alpha /tmp; ls -a / | grep -c 'tmp\\|dev\\|bin'")).stdout,
    ).toBe("/a.md\n/tmp/d/x\n0\n");
    expect(await run(workspace, "ls /tmp")).toEqual({ stdout: "", stderr: "", exitCode: 0 });
  });

  test("/tmp is capped", async () => {
    const small = await workspaceOf(FILES, {}, { limits: { scratchBytes: 1000 } });
    const { stdout, stderr } = await run(small, "seq 1000 > /tmp/x; echo $?; echo ok > /tmp/x; cat /tmp/x");
    expect(stderr).toContain("No space left on device");
    expect(stdout).toBe("1\nok\n");
  });
});

test("a source's own bin, usr, dev and tmp read normally and shadow nothing", async () => {
  const script = "echo shadowed\n";
  const files = {
    "bin/cat": script,
    "usr/bin/seq": script,
    "bin/other": script,
    "dev/notes": "n\n",
    "tmp/own": "own\n",
  };
  const session = await (await workspaceOf(files)).session();
  const { stdout, stderr } = await session.exec(
    "cat /bin/cat /usr/bin/seq dev/notes; seq 1; echo x >/dev/null; echo s > /tmp/s; ls /tmp; find / -path '/tmp/*'; echo y > /tmp/own; cat /tmp/own",
  );
  expect(stdout).toBe(`${script}${script}n\n1\nown\ns\n/tmp/own\nown\n`);
  expect(stderr).toBe("bash: /tmp/own: Read-only file system\n");
});

test("the directory, variables, arrays, functions and options last", async () => {
  const session = await workspace.session();
  await session.exec("cd guide; x='1 2'; export y=$'a\\nb'; list=(p 'q r'); declare -A map=([k]=v); shopt -s nullglob");
  await session.exec(
    'if true; then f() { for g in *.md; do echo "$g $1"; done; }; else f() { echo wrong; }; fi; (f() { :; }); false',
  );
  expect(session.cwd).toBe("/guide");
  expect((await session.exec('echo $? "$x" "${list[1]}" ${map[k]} *.nope; f z; bash -c \'echo "$x$y"\'')).stdout).toBe(
    "1 1 2 q r v\nstart.md z\na\nb\n",
  );
  await session.exec("cat() { echo mine; }; unset -f f; list+=(s)");
  expect((await session.exec("cat start.md")).stdout).toBe("mine\n");
  expect(await session.exec("echo ${#list[@]}; cd -; f")).toMatchObject({ stdout: "3\n/\n", exitCode: 127 });
});

test.each([
  ["echo 'f() { echo */; }' > /tmp/lib; source /tmp/lib", "f", "guide/ odd[1]/\n"],
  ["eval 'f() { echo é; }'", "f", "é\n"],
  [String.raw`a=($'\t\'(' '\'); declare -A m=([k]=x); m[k]=$'\t'`, 'echo "${a[@]}${m[k]}"', "\t'( \\\t\n"],
  ["cd guide && cd deep", "cd -; echo $OLDPWD", "/guide\n/guide/deep\n"],
])("%s lasts", async (first, second, stdout) => {
  const session = await workspace.session();
  await session.exec(first);
  expect(await session.exec(second)).toEqual({ stdout, stderr: "", exitCode: 0 });
});

test("scripts of one session run in order", async () => {
  const session = await workspace.session();
  const results = await Promise.all([session.exec("sleep 0.05; cd guide"), session.exec("pwd")]);
  expect(results[1].stdout).toBe("/guide\n");
});

test("a result shows an agent only its output", async () => {
  expect(JSON.stringify(await run(workspace, "grep -c alpha a.md"))).toBe('{"stdout":"1\\n","stderr":"","exitCode":0}');
});

test("stdin reaches the script", async () => {
  const session = await workspace.session();
  expect((await session.exec("cat", { stdin: "é" })).stdout).toBe("é");
  expect((await session.exec("read x; echo $x", { stdin: Buffer.from("line\n") })).stdout).toBe("line\n");
});

test("there is no network and no host", async () => {
  const { stdout } = await run(
    workspace,
    "for c in curl python3 node sqlite3; do $c -V 2>/dev/null; echo $?; done; cat /etc/passwd; echo $?",
  );
  expect(stdout).toBe("127\n127\n127\n127\n1\n");
});

test("the mount option moves the documents", async () => {
  const moved = await workspaceOf(FILES, {}, { mount: "/srv/docs" });
  const { stdout } = await run(
    moved,
    "pwd; ls / /srv; grep -rl alpha /; cd /; cat srv/docs/a.md; cd; echo /srv/*/guide",
  );
  expect(stdout).toBe("/srv/docs\n/:\nsrv\n\n/srv:\ndocs\n/srv/docs/a.md\nalpha\n/srv/docs/guide\n");
});

test("a workspace mounts in someone else's Bash", async () => {
  const { fs, commands } = await workspace.mount("/workspace");
  const base = new InMemoryFs({ "/notes.txt": "alpha too\n" });
  const bash = new Bash({
    fs: new MountableFs({ base, mounts: [{ mountPoint: "/workspace", filesystem: fs }] }),
    customCommands: commands,
    cwd: "/workspace",
  });
  const { stdout } = await bash.exec(
    "grep -rn alpha . /notes.txt; md5sum a.md | cut -c1-4; rg -l 'é$' > /out; cat /out",
  );
  expect(stdout).toBe("./a.md:1:alpha\n/notes.txt:1:alpha too\n9f9f\nguide/start.md\n");
});

describe("a failure never looks like an answer", () => {
  const lines = Array.from({ length: 9000 }, (_, i) => `line ${i}\n`).join("");

  test.each([
    "grep -r line .",
    "rg line",
    "grep -r line . 2>/dev/null | head",
    "grep -q line big.txt 2>/dev/null || echo none",
    "cat big.txt 2>/dev/null | wc -l",
    "md5sum big.txt 2>/dev/null; true",
    "wc -l < big.txt; true",
    "echo $(grep -c line big.txt 2>&1)",
    "find . -type f -exec sh -c 'cat $0 2>/dev/null' {} \\; | wc -l",
  ])("%s", async (script) => {
    const store = new WatchedStore();
    const failing = await workspaceOf({ "big.txt": lines }, {}, { store });
    await run(failing, "ls");
    store.before = async (operation) => {
      if (operation === "get") throw new Error("connection reset");
    };
    expect(await run(failing, script)).toEqual({
      stdout: "",
      stderr: expect.stringContaining("connection reset"),
      exitCode: 2,
    });
    store.before = async () => {};
    expect((await run(failing, "grep -c line big.txt")).stdout).toBe("9000\n");
  });

  test("a store that hangs, and a loop that never ends, stop at the time limit", async () => {
    const store = new WatchedStore();
    const slow = await workspaceOf({ "big.txt": lines }, {}, { store, limits: { timeoutMs: 400 } });
    const timedOut = { stderr: expect.stringContaining("time limit"), exitCode: 124 };
    expect(await run(slow, "echo before; while :; do :; done; echo after")).toEqual({
      ...timedOut,
      stdout: "before\n",
    });
    await run(slow, "ls");
    store.before = (operation) => new Promise((resolve) => operation === "get" || resolve());
    expect(await run(slow, "grep line big.txt 2>/dev/null | head")).toMatchObject({ ...timedOut, exitCode: 2 });
    expect(await run(slow, "wc -l < big.txt")).toMatchObject(timedOut);
  });

  test("an abort stops the script", async () => {
    const session = await workspace.session();
    const result = await session.exec("sleep 20; echo after", { signal: AbortSignal.timeout(20) });
    expect(result).toEqual({ stdout: "", stderr: expect.stringContaining("cancelled"), exitCode: 130 });
  });

  test("output and scripts over their limits are refused", async () => {
    const small = await workspaceOf({ "big.txt": lines }, {}, { limits: { outputBytes: 1000, scriptBytes: 100 } });
    for (const script of [
      "cat big.txt 2>/dev/null | tail -1",
      "for i in $(seq 100); do echo 0123456789; done",
      `: ${"x".repeat(100)}`,
    ]) {
      expect(await run(small, script)).toMatchObject({
        stderr: expect.stringContaining("over the limit"),
        exitCode: 2,
      });
    }
  });

  test("an empty or closed workspace says so", async () => {
    const empty = await open();
    const session = await empty.session();
    expect(await session.exec("ls")).toMatchObject({
      stderr: expect.stringContaining("no documents yet"),
      exitCode: 2,
    });
    await empty.close();
    expect(await session.exec("ls")).toMatchObject({ stderr: expect.stringContaining("is closed"), exitCode: 2 });
  });

  test.each(["echo 'open", "if", "echo $((1/0))", "f() { f; }; f", "echo ${x?}"])(
    "%s does not throw",
    async (script) => {
      const { stderr, exitCode } = await run(workspace, script);
      expect([stderr !== "", exitCode !== 0]).toEqual([true, true]);
    },
  );
});

test.each([{ groups: "staff" }, { group: ["staff"] }, { paths: "/a" }, { signedIn: "no" }])(
  "refuses the caller %j",
  async (caller) => {
    await expect(workspace.session(caller)).rejects.toMatchObject({ code: "invalid_input" });
  },
);

test("null options count as none", async () => {
  expect((await (await workspace.session()).exec("cat a.md", null)).stdout).toBe("alpha\n");
});

test("refuses an option that it would ignore", async () => {
  await expect(open({ defaultAccess: "signed-in" })).rejects.toThrow("defaultAccess");
});

test("trap says that it is missing", async () => {
  const result = await run(workspace, "trap 'echo x' EXIT");
  expect(result).toEqual({ stdout: "", stderr: expect.stringContaining("no traps"), exitCode: 127 });
});

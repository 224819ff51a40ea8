import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, it } from "vitest";
import { completer } from "../src/repl/complete.js";
import { makeFolder } from "./support/folders.js";
import { workspaceOf } from "./support/workspaces.js";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const BINARY = Buffer.from([0xff, 0, 0xe9, 13, 10, 0x80]);
const { GREPFS_STORE: _, ...ENV } = process.env;
let home;

function grepfs(args, options = {}) {
  return spawnSync(process.execPath, [MAIN, ...args], { cwd: home, env: ENV, encoding: "utf8", ...options });
}

beforeAll(() => {
  home = makeFolder({
    "docs/a.md": "oauth\n",
    "docs/binary": BINARY,
    "docs/big": "line\n".repeat(200_000),
    "docs/hr/pay.md": "pay\n",
    "docs/members.md": "---\npublic: false\n---\n",
    "docs/.env": "",
    "access.yaml": "- {path: hr, groups: [staff]}\n- {path: typo, public: false}\n",
  });
  const { stdout, stderr, status } = grepfs(["index", "docs", "--access", "access.yaml"]);
  expect(stdout).toMatch(
    /^Indexed 5 files \(1\.0 MB\).*members of staff \(rule hr\): \/hr\/pay.md.*secret.*\/\.env\n$/s,
  );
  expect([stderr, status]).toEqual(['grepfs: warning: the access rule "typo" matches no file\n', 0]);
});

describe("index", () => {
  it("prints JSON, for the store and workspace that are named", () => {
    const env = { ...ENV, GREPFS_STORE: "sqlite:other.db" };
    const { stdout } = grepfs(["index", "docs/hr", "--workspace", "w", "--json", "--default-access", "groups:a,b"], {
      env,
    });
    expect(JSON.parse(stdout)).toMatchObject({ files: 1, restricted: [{ visibleTo: "members of a or b" }] });
    expect(grepfs(["exec", "ls", "--store", "sqlite:other.db", "--workspace", "w", "--groups", "b"]).stdout).toBe(
      "pay.md\n",
    );
  });

  it("watches until it is stopped", async () => {
    const cwd = makeFolder({ a: "" });
    const child = spawn(process.execPath, [MAIN, "index", ".", "--watch", "--json"], { cwd, env: ENV });
    try {
      await once(child.stdout, "data");
      writeFileSync(join(cwd, "b"), "");
      expect(JSON.parse((await once(child.stdout, "data"))[0])).toMatchObject({ files: 2, added: 1 });
    } finally {
      child.kill();
    }
    expect(await once(child, "exit")).toEqual([0, null]);
  });
});

describe("exec", () => {
  it("passes on bytes and the exit code", () => {
    const options = { encoding: "buffer", input: BINARY };
    const { stdout, stderr, status } = grepfs(["exec", "cat binary -; echo é >&2; exit 7"], options);
    expect([stdout, String(stderr), status]).toEqual([Buffer.concat([BINARY, BINARY]), "é\n", 7]);
  });

  it("acts as the caller that is named", () => {
    const list = (...flags) => grepfs(["exec", "echo [h-m]* $PWD", ...flags]).stdout;
    expect(list("--groups", "")).toBe("[h-m]* /\n");
    expect(list("--signed-in")).toBe("members.md /\n");
    expect(list("--groups", "x, staff", "--mount", "/docs")).toBe("hr members.md /docs\n");
  });

  it("explains a search on stderr", () => {
    const { stdout, stderr } = grepfs(["exec", "--explain", "grep -rl oauth ."]);
    expect(stdout).toBe("./a.md\n");
    expect(stderr).toMatch(/^search: .*\n {2}plan: .*\n {2}cost: .*blocks? read.*\ntotal: /);
  });

  it("is quiet when its reader leaves", () => {
    const script = '"$0" "$1" exec "cat big" | head -1';
    const { stdout, stderr } = spawnSync("sh", ["-c", script, process.execPath, MAIN], { cwd: home, env: ENV });
    expect(`${stdout}${stderr}`).toBe("line\n");
  });
});

describe("shell", () => {
  it("runs piped lines in one session, up to exit", () => {
    const input = "cd hr\nfor i in 1 2\ndo echo $i |\ncat\ndone\nfi\ncat <<E\n$PWD\nE\nexit 3\necho late\n";
    const { stdout, stderr, status } = grepfs(["shell", "--groups", "staff"], { input });
    expect([stdout, status]).toEqual(["1\n2\n/hr\n", 3]);
    expect(stderr).toContain("syntax error");
  });

  it("indexes a folder first", () => {
    expect(grepfs(["shell", "."], { cwd: makeFolder({ a: "" }), input: "ls -A" })).toMatchObject({
      stdout: "a\n",
      status: 0,
    });
  });

  it("completes the paths that the caller can see", async () => {
    const files = {
      "guide/my page.md": "",
      "guide/.dot": "",
      "guide/more/a": "",
      "guide/mine.md": "---\ngroups: x\n---\n",
    };
    const complete = completer(await (await workspaceOf(files)).session(), { cwd: "/guide" });
    expect(await complete("cat ")).toEqual([["more/", "my\\ page.md"], ""]);
    expect(await complete("ls|cat ../guide/my\\ p")).toEqual([["my\\ page.md "], "my\\ p"]);
    expect(await complete("cat /guide/.")).toEqual([[".dot "], "."]);
    expect(await complete("cat nothing/")).toEqual([[], ""]);
  });
});

it.each([
  [["exec", "ls"], 'run "grepfs index" first'],
  [["shell"], 'run "grepfs index" first'],
  [["shell", "--store", "memory:"], "no documents yet"],
  [["shell", "--access", "a.yaml"], "need a folder"],
  [["exec", "ls", "--grups", "a"], "Did you mean --groups?"],
  [["exec", "ls", "docs"], "too many arguments"],
  [["index", "nowhere", "--store", "memory:"], "does not exist"],
])("%j fails with the cause, and creates nothing", (args, message) => {
  const cwd = makeFolder();
  expect(grepfs(args, { cwd })).toMatchObject({ stdout: "", stderr: expect.stringContaining(message), status: 2 });
  expect(readdirSync(cwd)).toEqual([]);
});

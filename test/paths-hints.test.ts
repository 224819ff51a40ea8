import { describe, expect, test } from "vitest";
import { run, workspaceOf } from "./support/workspaces.js";

const files = {
  "README.md": "",
  "quickstart.mdx": "",
  "deploy/rate-limits.mdx": "",
  "deploy/sso.mdx": "",
  "es/deploy/sso.mdx": "",
  "fr/deploy/sso.mdx": "",
  "zh/deploy/sso.mdx": "",
  "api/v1.2.md": "",
};
const workspace = await workspaceOf(files);
const hintOf = async (script, target = workspace) => /^hint: (.*)/m.exec((await run(target, script)).stderr)?.[1];

describe("a missing path", () => {
  test("gets GNU's message, then the hint", async () => {
    expect(await run(workspace, "ls quickstart")).toEqual({
      stdout: "",
      stderr: "ls: cannot access 'quickstart': No such file or directory\nhint: did you mean 'quickstart.mdx'?\n",
      exitCode: 2,
    });
  });

  test.each([
    ["cat quickstart.md", "'quickstart.mdx'"],
    ["head readme.md", "'README.md'"],
    ["stat /deploy/sso", "'/deploy/sso.mdx'"],
    ["du api/v1.2", "'api/v1.2.md'"],
    ["grep x deploy/rate_limits.mdx", "'deploy/rate-limits.mdx'"],
    ["find API", "'api'"],
    ["tree docs/api", "'api'"],
    ["file rate-limits", "'deploy/rate-limits.mdx'"],
    ["cd api; cat quickstart.mdx", "'/quickstart.mdx'"],
    ["cat fr/sso.mdx", "'fr/deploy/sso.mdx' or 'deploy/sso.mdx' or 'es/deploy/sso.mdx' (and 1 more)"],
  ])("in %s suggests %s", async (script, paths) => {
    expect(await hintOf(script)).toBe(`did you mean ${paths}?`);
  });

  test.each(["cat nothing.md", "cat api/sso.py", "cat deploy", "grep -s x quickstart"])(
    "in %s gets no hint",
    async (script) => {
      expect(await hintOf(script)).toBeUndefined();
    },
  );

  test("is suggested under the mount point", async () => {
    const mounted = await workspaceOf(files, {}, { mount: "/workspace" });
    expect(await hintOf("cat /quickstart.mdx", mounted)).toBe("did you mean '/workspace/quickstart.mdx'?");
  });

  test("among thousands gets its message, but only the first few get hints", async () => {
    const { stderr } = await run(workspace, `ls ${"sso ".repeat(3000)}`);
    expect([stderr.match(/^ls: /gm).length, stderr.match(/^hint: /gm).length]).toEqual([3000, 5]);
  });
});

describe("a missing command", () => {
  test.each([
    ["python3 -c 'print(1)'", /awk/],
    ["curl https://example.com", /no network/],
    ["cat README.md | less", /no pager/],
    ["name=fd; $name sso", /find/],
    ["sh -c 'git log'", /no version history/],
    ["echo sso | xargs ag", /rg/],
    ["frobnicate", /help/],
  ])("in %s says what to use", async (script, advice) => {
    const { stderr, exitCode } = await run(workspace, script);
    expect(stderr).toMatch(/^(?:bash: \w+: command not found|xargs: ag: No such file or directory)\nhint: .*\n$/);
    expect(stderr).toMatch(advice);
    expect(exitCode).toBe(127);
  });

  test("says so through 2>&1, and the script goes on", async () => {
    const { stdout } = await run(workspace, "node -v 2>&1; echo $?");
    expect(stdout).toMatch(/^bash: node: command not found\nhint: .*\n127\n$/);
  });

  test("is missing for which and command -v too", async () => {
    expect((await run(workspace, "which python || command -v git || echo none")).stdout).toBe("none\n");
  });

  test("can be defined as a function", async () => {
    const session = await workspace.session();
    expect((await session.exec("fd() { echo mine; }; fd")).stdout).toBe("mine\n");
    expect((await session.exec("fd")).stdout).toBe("mine\n");
  });
});

describe("help", () => {
  test("fits on one screen, wherever it runs", async () => {
    const { stdout } = await run(workspace, "help");
    expect(stdout.split("\n").length).toBeLessThanOrEqual(24);
    expect(stdout).not.toMatch(/.{81}/);
    expect((await run(workspace, "true && help")).stdout).toBe(stdout);
  });

  test("names only commands that exist", async () => {
    const lists = (await run(workspace, "help")).stdout.split("\n\n")[2].replace(/^Bash.*|^\w+/gm, "");
    expect(await run(workspace, `which -s ${lists.replace(/\s+/g, " ")}`)).toMatchObject({ exitCode: 0 });
  });

  test.each("ls find tree du stat file xargs basename dirname realpath readlink".split(" "))(
    "explains %s",
    async (name) => {
      expect((await run(workspace, `help ${name}`)).stdout).toMatch(new RegExp(`^Usage: ${name} `));
    },
  );

  test("explains a builtin", async () => {
    expect((await run(workspace, "help cd")).stdout).toMatch(/^cd: /);
  });
});

import { execFileSync } from "node:child_process";
import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, beforeAll, expect, it, vi } from "vitest";
import { makeFolder } from "./support/folders.js";
import { serve, urlsOf } from "./support/sources.js";
import { visible } from "./support/visible.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

let repository;
let url;
let firstCommit;

function git(...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  return execFileSync("git", [...identity, ...args], { cwd: repository, encoding: "utf8", stdio: "pipe" }).trim();
}

beforeAll(() => {
  repository = makeFolder({
    ".gitattributes": "*.md text eol=crlf\n",
    "docs/a b.md": "one\n",
    "docs/staff.md": "---\ngroups: staff\n---\n",
    "docs/.env": "A=1",
    "src/main.c": "",
  });
  url = pathToFileURL(repository).href;
  symlinkSync(makeFolder({ outside: "" }), join(repository, "docs/out"));
  git("init", "-b", "main");
  git("add", "-f", ".");
  git("commit", "-m", "First");
  git("tag", "v1");
  firstCommit = git("rev-parse", "HEAD");
  writeFileSync(join(repository, "docs/a b.md"), "two\n");
  git("commit", "-am", "Second");
  writeFileSync(join(repository, "docs/a b.md"), "not committed\n");
});

afterEach(() => vi.unstubAllEnvs());

it("indexes the default branch as it was committed, like any folder", async () => {
  const workspace = await workspaceOf(url);
  expect(await visible(workspace)).toEqual([".gitattributes", "docs/a b.md", "src/main.c"]);
  expect((await run(workspace, "cat docs/a*")).stdout).toBe("two\n");
  expect(await workspace.index(url)).toMatchObject({ changed: 0, bytesWritten: 0 });
});

it("takes a ref and a subfolder", async () => {
  for (const [source, ref, text] of [
    [url, "v1", "one\n"],
    [`git+${url}`, firstCommit, "one\n"],
    [repository, "main", "two\n"],
  ]) {
    expect((await run(await workspaceOf(source, { ref, subfolder: "docs/" }), "cat *")).stdout).toBe(text);
  }
});

it("keeps each file's address", async () => {
  const options = { ref: "v1", subfolder: "docs" };
  expect((await urlsOf(url, options))["/a b.md"]).toBe(`${url}#v1:docs/a%20b.md`);
  const withSite = await urlsOf(url, { ...options, baseUrl: "https://example.com/{page}/" });
  expect(withSite["/a b.md"]).toBe("https://example.com/a%20b/");
});

it("names what is wrong, and leaves no checkout behind", async () => {
  const [notRepository, temporary] = [pathToFileURL(makeFolder()).href, makeFolder()];
  const workspace = await open();
  vi.stubEnv("TMPDIR", temporary);
  for (const [source, options, message] of [
    [url, { ref: "nope" }, "nope"],
    [url, { ref: "--help" }, "not a branch"],
    [url, { subfolder: "nope" }, "has no folder nope"],
    [url, { subfolder: ".." }, "leads out"],
    [url, { subfolder: "docs/out" }, "leads out"],
    [notRepository, {}, "git cannot fetch"],
  ]) {
    await expect(workspace.index(source, options)).rejects.toThrow(message);
  }
  await workspace.index(url);
  expect(readdirSync(temporary)).toEqual([]);
});

it("works from inside a git hook", async () => {
  vi.stubEnv("GIT_DIR", join(repository, ".git"));
  expect(await visible(await workspaceOf(url, { ref: "v1" }))).toHaveLength(3);
  expect(git("symbolic-ref", "HEAD")).toBe("refs/heads/main");
});

it("keeps a password out of its messages", async () => {
  const { origin } = await serve({});
  const error = await workspaceOf(`${origin.replace("//", "//me:hunter2@")}/docs.git`).catch((error) => error);
  expect(error.message).toContain(`git cannot fetch ${origin}/docs.git`);
  expect(`${error.stack}${error.cause}`).not.toContain("hunter2");
});

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { bearer, MAIN, SECRET } from "./support/doors.js";
import { makeFolder } from "./support/folders.js";

const cwd = makeFolder({
  "docs/a.md": "oauth\n",
  "docs/hr/pay.md": "---\ngroups: [staff]\n---\n",
  "hooks.mjs": `export function resolve(name, context, next) {
    if (/^(@?hono|jose|zod|mime|@modelcontextprotocol)/.test(name)) throw new Error("loaded " + name);
    return next(name, context);
  }`,
});
const env = { PATH: process.env.PATH, GREPFS_SECRET: SECRET };
const grepfs = (args, options = {}) =>
  spawnSync(process.execPath, [MAIN, ...args], { cwd, env, encoding: "utf8", ...options });
grepfs(["index", "docs"]);

test("serve takes a token from the token command, audits, and finishes its requests on SIGTERM", async () => {
  const server = spawn(process.execPath, [MAIN, "serve", "--port", "0", "--audit", "audit.log"], { cwd, env });
  onTestFinished(() => server.kill("SIGKILL"));
  const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(await once(server.stderr, "data"));
  const token = grepfs([
    "token",
    "--groups",
    "staff",
    "--path",
    "hr",
    "--subject",
    "ann",
    "--expires",
    "5m",
  ]).stdout.trim();
  const body = JSON.stringify({ command: "sleep 1; find -type f" });
  const answer = fetch(`${url}/exec`, { method: "POST", body, headers: bearer(token) });
  await vi.waitFor(async () => expect(await (await fetch(`${url}/metrics`)).text()).toContain("in_progress 1"), 10_000);
  const exited = once(server, "exit");
  server.kill("SIGTERM");
  expect(await (await answer).json()).toEqual({ stdout: "./hr/pay.md\n", stderr: "", exitCode: 0 });
  expect(await exited).toEqual([0, null]);
  expect(JSON.parse(readFileSync(join(cwd, "audit.log")))).toMatchObject({ caller: "sub:ann", result: "ok" });
});

test.each([
  [["serve"], undefined, "no key"],
  [["serve"], "short", "weak"],
  [["serve", "--limit", "speed=1"], SECRET, "not a limit"],
  [["serve", "--port", "99999"], SECRET, "cannot listen"],
  [["token"], undefined, "no secret"],
  [["token", "--expires", "soon"], SECRET, "such as 90s"],
  [["mcp", "--workspace", "typo"], undefined, "typo"],
])("%j with the secret %s stops with a message", (args, secret, message) => {
  const result = grepfs(args, { env: { GREPFS_SECRET: secret }, timeout: 30_000 });
  expect(result).toMatchObject({ stdout: "", stderr: expect.stringContaining(message), status: 2 });
});

test("mcp ends when its input does", () => {
  expect(grepfs(["mcp"], { input: "", timeout: 30_000 })).toMatchObject({ stdout: "", stderr: "", status: 0 });
});

test("the library and exec load nothing that only servers need", () => {
  const hooks = pathToFileURL(join(cwd, "hooks.mjs"));
  const library = new URL("../index.js", pathToFileURL(MAIN));
  const preload = `import { register } from "node:module"; register("${hooks}"); await import("${library}");`;
  const watched = { env: { ...env, NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(preload)}` } };
  expect(grepfs(["exec", "grep -rl oauth ."], watched)).toMatchObject({ stdout: "./a.md\n", stderr: "" });
  expect(grepfs(["token"], watched).stderr).toContain("loaded jose");
});

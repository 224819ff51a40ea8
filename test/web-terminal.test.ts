import { execFileSync } from "node:child_process";
import { Hono } from "hono";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createHandler, listen } from "../src/http/index.js";
import { serve, tokenFor } from "./support/doors.js";
import { hasTool } from "./support/gnu.js";
import { workspaceOf } from "./support/workspaces.js";

const MARKUP = `<img src=x onerror="document.title='owned'">`;
const FILES = [
  { path: "guides/auth.md", content: "# Auth\nUse OAuth, café.\n" },
  { path: "guides/audit.md", content: "" },
  { path: `odd/${MARKUP} $(echo x)\x1b[2J\r.md`, content: `${MARKUP}\x1b]0;owned\x07\x1b[6n\x1b[8mend\x9b` },
  { path: "staff/plan.md", content: "the secret plan\n", groups: ["staff"] },
  ...Array.from({ length: 1001 }, (_, i) => ({ path: `many/${1000 + i}`, content: "" })),
];
const workspace = await workspaceOf(FILES);
const server = await serve(workspace, { allowAnonymous: true });
const staff = await tokenFor({ groups: ["staff"] });
const PROMPT = "grepfs:/$";

test("the page needs no token, its routes do, and it can be left out", async () => {
  const [closed, bare] = [await serve(workspace), await serve(workspace, { terminal: false })];
  const policy = (await fetch(closed.url)).headers.get("content-security-policy");
  expect(policy).toMatch(/^default-src 'none'; script-src 'nonce-[\w-]+';/);
  expect(policy).not.toContain("unsafe");
  expect((await fetch(`${closed.url}/terminal/caller`)).status).toBe(401);
  expect((await closed.post("/terminal/run", { command: "ls" })).status).toBe(401);
  expect((await closed.post("/terminal/complete", { line: "", cwd: "/" })).status).toBe(401);
  expect((await closed.post("/terminal/run", { command: 1 }, staff)).status).toBe(400);
  expect((await closed.post("/terminal/run", { command: "x".repeat(9000) }, staff)).status).toBe(413);
  expect((await fetch(`${closed.url}/terminal/..%2Fterminal.js`)).status).toBe(404);
  expect((await fetch(bare.url)).status).toBe(404);
});

describe.skipIf(!hasTool("chromium", /Chromium/))("in Chromium", () => {
  let browser;
  beforeAll(async () => {
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => browser.close());

  async function visit(url) {
    const page = await browser.newPage({ viewport: { width: 1000, height: 800 } });
    const [problems, requests] = [[], []];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => /status of 40[14]/.test(message.text()) || problems.push(message.text()));
    page.on("request", (request) => requests.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
      expect(requests.filter((each) => !each.startsWith(url) || each.includes(staff))).toEqual([]);
    });
    await page.goto(url);
    const screen = async () =>
      (await page.locator(".xterm-rows > div").allTextContents())
        .map((row) => row.replaceAll("\xa0", " ").trimEnd())
        .join("\n")
        .trimEnd();
    const sees = (expected) => expect.poll(screen, { timeout: 20_000 }).toMatch(expected);
    const enter = async (line) => {
      await page.keyboard.insertText(line);
      await page.keyboard.press("Enter");
    };
    const useToken = async (token) => {
      await page.getByLabel("Token").fill(token);
      await page.keyboard.press("Enter");
    };
    return { page, screen, sees, enter, useToken, press: (key) => page.keyboard.press(key) };
  }

  test("runs commands, with their time, history, completion, editing and Ctrl-C", async () => {
    const { page, sees, enter, press } = await visit(server.url);
    await sees(PROMPT);
    await enter("grep -rn OAuth .");
    await sees(/\n\.\/guides\/auth\.md:2:Use OAuth, café\.\n[\d.]+ m?s\ngrepfs:\/\$$/);
    await page.keyboard.type("cd gu\t\nhead -1 a\t\t");
    await sees(/\naudit\.md {2}auth\.md\ngrepfs:\/guides\$ head -1 au$/);
    await page.keyboard.type("t\t\n");
    await sees("\n# Auth\n");
    for (const key of ["ArrowUp", "Home", "Delete", "Delete", "Delete", "Delete"]) await press(key);
    await enter("tail");
    await sees("$ tail -1 auth.md\nUse OAuth, café.\n");
    await enter("for i in 1 2");
    await enter("do echo $((i * 21)); done; false");
    await sees(/\n> do.*\n21\n42\n[\d.]+ m?s · exit 1\n/);
    await enter("sleep 25");
    await sees(/sleep 25$/);
    await press("Control+c");
    await enter("echo $PWD");
    await sees("^C\ngrepfs:/guides$ echo $PWD\n/guides\n");
    await enter("clear");
    await sees(/^[\d.]+ m?s\ngrepfs:\/guides\$$/);
  });

  test("edits a line that wraps, with wide characters", async () => {
    const { page, screen, sees, enter, press } = await visit(server.url);
    await sees(PROMPT);
    await page.keyboard.insertText(`cho ${"日本x".repeat(50)} | wc -c😀`);
    await sees("😀");
    for (const key of ["Backspace", "Home"]) await press(key);
    await sees(/-c$/);
    await enter("e");
    await sees("\n351\n");
    expect((await screen()).match(/cho /g)).toHaveLength(1);
  });

  test("a token shows its holder's view, and changing it leaves nothing behind", async () => {
    const { page, screen, sees, enter, useToken, press } = await visit(server.url);
    await useToken(staff);
    await page.getByText("Signed in · staff").waitFor();
    await page.locator("summary", { hasText: "staff" }).click();
    await page.getByRole("button", { name: "plan.md" }).click();
    await enter("kept=$(cat staff/plan.md); cd staff");
    await sees(/the secret plan.*grepfs:\/staff\$$/s);
    await enter("sleep 0.3; cat plan.md");
    expect(await page.evaluate(() => [localStorage.length, sessionStorage.length, document.cookie])).toEqual([
      0,
      0,
      "",
    ]);

    await useToken("");
    await page.getByText("Anonymous").waitFor();
    await press("ArrowUp");
    await enter('sleep 0.5; echo "[$kept]" */');
    await sees("\n[] guides/ many/ odd/\n");
    expect((await screen()) + (await page.locator("body").innerText())).not.toMatch(/staff|plan/);

    await useToken(await tokenFor({ workspace: "other" }));
    await sees(/^grepfs: the token is not for this workspace/);
    expect(await page.locator("#tree").innerText()).toBe("");
  });

  test("names and content are text", async () => {
    const { page, screen, sees } = await visit(server.url);
    await page.locator("summary", { hasText: "odd" }).click();
    await page.getByRole("button", { name: MARKUP }).click();
    await sees(`\n${MARKUP}\\x1b]0;owned\\x07\\x1b[6n\\x1b[8mend\\x9b\n`);
    expect(await screen()).toMatch(/^A read-only shell.*grepfs:\/\$$/s);
    expect([await page.title(), await page.locator("img").count()]).toEqual(["grepfs", 0]);
  });

  test("a large folder comes a page at a time", async () => {
    const { page } = await visit(server.url);
    await page.locator("summary", { hasText: "many" }).click();
    await page.locator("button.more").click();
    await expect.poll(() => page.locator("details[open] button").count()).toBe(1001);
  });

  test("says when a session has expired, and goes on", async () => {
    const { sees, enter } = await visit((await serve(workspace, { public: true, limits: { sessionIdleMs: 1 } })).url);
    await sees(PROMPT);
    await enter("cd guides");
    await sees("grepfs:/guides$");
    await enter("ls");
    await enter("pwd");
    await sees(/session has expired.*\$ pwd\n\/\n/s);
  });

  test.each(["/tools/docs", "/tools/docs/"])("works when mounted at %s, with documents at /workspace", async (path) => {
    const handler = await createHandler(await workspaceOf(FILES, {}, { mount: "/workspace" }), { public: true });
    const app = new Hono().mount("/tools/docs", (request) => handler.fetch(request));
    const listener = await listen({ ...handler, fetch: async (request) => app.fetch(request) }, { port: 0 });
    onTestFinished(() => listener.close(0));
    const { page, sees } = await visit(listener.url + path);
    await page.locator("summary", { hasText: "guides" }).click();
    await page.getByRole("button", { name: "auth.md" }).click();
    await sees("grepfs:/workspace$ cat /workspace/guides/auth.md\n# Auth\n");
  });
});

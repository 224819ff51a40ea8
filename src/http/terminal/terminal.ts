import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type { Hono } from "hono";
import type { Env, HttpDoor } from "../door.js";
import { respond } from "../responses.js";
import { pageHtml } from "./html.js";
import { complete, describeCaller, run } from "./routes.js";

/** By way of the package's root, so that the same files are found from src/ in tests. */
const PAGE_FOLDER = new URL("../../../dist/http/terminal/page/", import.meta.url);
const PAGE_SCRIPTS = ["main.js", "api.js", "line-editor.js", "screen.js", "shell.js", "tree.js"];
const LIBRARY_SCRIPTS = {
  "xterm.mjs": "@xterm/xterm/lib/xterm.mjs",
  "addon-fit.mjs": "@xterm/addon-fit/lib/addon-fit.mjs",
};

const { resolve } = createRequire(import.meta.url);

/** The page at `/`. It and its scripts hold nothing of the documents, so they need no token. */
export function addTerminal(app: Hono<Env>, door: HttpDoor): void {
  app.get("/", async () => {
    const nonce = crypto.randomUUID();
    const html = pageHtml(nonce, await readFile(resolve("@xterm/xterm/css/xterm.css"), "utf8"));
    return respond(html, { "content-type": "text/html; charset=utf-8", "content-security-policy": policy(nonce) });
  });
  const addScript = (name: string, file: () => string | URL) =>
    app.get(`/terminal/${name}`, async () =>
      respond(await readFile(file()), { "content-type": "text/javascript; charset=utf-8" }),
    );
  for (const name of PAGE_SCRIPTS) addScript(name, () => new URL(name, PAGE_FOLDER));
  for (const [name, path] of Object.entries(LIBRARY_SCRIPTS)) addScript(name, () => resolve(path));

  const route = (operation: string, work: typeof run) => door.route(operation, (exchange) => work(door.gate, exchange));
  app.get("/terminal/caller", route("caller", describeCaller));
  app.post("/terminal/run", route("exec", run));
  app.post("/terminal/complete", route("complete", complete));
}

/** Only the page's first script, and what it imports, may run. No string can become markup. */
function policy(nonce: string): string {
  return [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "connect-src 'self'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
}

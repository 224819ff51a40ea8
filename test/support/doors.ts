import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll } from "vitest";
import { createHandler, listen } from "../../src/http/index.js";
import { mintToken } from "../../src/index.js";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
export const SECRET = "3f9a1c7e5b2d8046aa51c0de97b3e6f2";
/** The official client speaks the 2025 protocol unless it is told to negotiate. */
const ERAS = { 2025: {}, 2026: { versionNegotiation: { mode: "auto" } } };

const opened = [];

afterAll(async () => {
  for (const each of opened.splice(0).reverse()) await each.close(0);
});

export const tokenFor = (options = {}) => mintToken({ secret: SECRET, ...options });
export const bearer = (token) => (token === undefined ? {} : { authorization: `Bearer ${token}` });

/** A server on a free port of this machine, closed after the test file. */
export async function serve(workspace, options = {}) {
  const keys = options.public || options.jwks ? {} : { secret: SECRET };
  const listener = await listen(await createHandler(workspace, { ...keys, ...options }), { port: 0 });
  opened.push(listener);
  const post = async (path, body, token = undefined, init = {}) => {
    const headers = { "content-type": "application/json", ...bearer(token), ...init.headers };
    const response = await fetch(listener.url + path, { method: "POST", body: JSON.stringify(body), ...init, headers });
    return { status: response.status, ...(await response.json()) };
  };
  return { ...listener, post };
}

async function connect(transport, era) {
  const client = new Client({ name: "test", version: "1" }, ERAS[era]);
  await client.connect(transport);
  opened.push(client);
  return client;
}

export function mcpOverHttp(url, token, era = 2025) {
  const requestInit = { headers: bearer(token) };
  return connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }), era);
}

export function mcpOverStdio(flags, era = 2025) {
  return connect(new StdioClientTransport({ command: process.execPath, args: [MAIN, "mcp", ...flags] }), era);
}

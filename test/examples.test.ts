import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { MAIN, serve, tokenFor } from "./support/doors.js";
import { makeFolder } from "./support/folders.js";
import { workspaceOf } from "./support/workspaces.js";

const example = (name) => fileURLToPath(new URL(`../examples/${name}`, import.meta.url));
const cwd = makeFolder({
  "docs/auth.md": "Use OAuth.\n",
  // The AI SDK looks a model's name up in this provider.
  "model.mjs": `import { modelCalling } from "${new URL("support/mock-model.js", import.meta.url)}";
    globalThis.AI_SDK_DEFAULT_PROVIDER = { languageModel: () => modelCalling(["bash", { command: "grep -rn OAuth ." }]) };`,
});
const node = (...args) => spawnSync(process.execPath, args, { cwd, env: {}, encoding: "utf8" });
node(MAIN, "index", "docs");

test("the documentation assistant searches, and answers", () => {
  expect(node("--import", "./model.mjs", example("docs-assistant.mjs"), "docs", "How do I sign in?")).toMatchObject({
    stdout: "./auth.md:1:Use OAuth.\n\n",
    stderr: "$ grep -rn OAuth .\n",
    status: 0,
  });
});

test.each(["claude-desktop", "vscode", "claude-code", "cursor"])("the MCP settings for %s connect", async (name) => {
  const { url } = await serve(await workspaceOf(join(cwd, "docs")));
  const text = readFileSync(example(`mcp/${name}.json`), "utf8")
    .replace("/path/to/grepfs/dist/cli/main.js", MAIN)
    .replace(/\/path\/to\/store\.db|\$\{workspaceFolder}[^"]*/, join(cwd, ".grepfs/store.db"))
    .replace("http://127.0.0.1:8080", url)
    .replace(/\$\{(?:env:)?GREPFS_TOKEN}/, await tokenFor());
  const [{ docs }] = Object.values(JSON.parse(text));
  const client = new Client({ name: "test", version: "1" });
  onTestFinished(() => client.close());
  await client.connect(
    docs.url
      ? new StreamableHTTPClientTransport(new URL(docs.url), { requestInit: { headers: docs.headers } })
      : new StdioClientTransport(docs),
  );
  const { content } = await client.callTool({ name: "bash", arguments: { command: "cat auth.md" } });
  expect(content[0].text).toBe("Use OAuth.\n");
});

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { embedLocally } from "../src/rank/embed/local.js";
import { hasChroma, startChroma } from "./support/chroma.js";
import { makeFolder } from "./support/folders.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

const MODEL = "Xenova/all-MiniLM-L6-v2";
const FILES = {
  "billing.md": "# Billing\n\nInvoices are sent monthly, and you pay by card.\n",
  "fonts.md": "# Fonts\n\nChoose a font family for headings.\n",
  "sso.md": "# Single sign-on\n\nAuthenticate with SAML.\n",
  "zh.md": "# 域名\n\n设置自定义域名。\n",
};

const hasModel = await embedLocally(MODEL, ["probe"]).then(
  () => true,
  (error) => {
    if (process.env.GREPFS_TEST_ALL) throw error;
    console.warn(`Skipping the tests of the local model, because ${MODEL} did not load: ${error.message}`);
    return false;
  },
);

describe.skipIf(!hasModel)("the local model", () => {
  test("indexes from the command line, and a reader needs no option", async () => {
    const store = `sqlite:${join(makeFolder(), "store.db")}`;
    const grepfs = (...args) => promisify(execFile)("node", ["dist/cli/main.js", ...args, "--store", store]);
    await grepfs("index", makeFolder(FILES), "--embed", "local");
    expect((await grepfs("exec", "search -ln1 'change the typeface'")).stdout).toBe("fonts.md\n");
    await expect(grepfs("exec", "search typeface", "--embed", "local:intfloat/e5-small-v2")).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringContaining("come from local:all-MiniLM-L6-v2, not local:e5-small-v2"),
    });
    expect((await run(await open({ store }), "search -ln1 'what does it cost'; search -l 域名")).stdout).toBe(
      "billing.md\nzh.md\n",
    );
  });

  test("loads from a folder", async () => {
    const { env } = await import("@huggingface/transformers");
    const workspace = await workspaceOf(FILES, { embed: join(env.cacheDir, MODEL) });
    expect((await run(workspace, "search -ln1 'corporate login'")).stdout).toBe("sso.md\n");
  });

  test.skipIf(!hasChroma())(
    "serves a Chroma collection that records Chroma's default function",
    async ({ onTestFinished }) => {
      const chroma = await startChroma();
      onTestFinished(() => chroma.stop());
      const embeddingFunction = {
        name: "default",
        getConfig: () => ({}),
        buildFromConfig: () => embeddingFunction,
        generate: async (texts) => (await embedLocally(MODEL, texts)).map((vector) => [...vector]),
      };
      embeddingFunction.constructor = embeddingFunction;
      const collection = await chroma.client.createCollection({ name: "defaulted", embeddingFunction });
      const ids = Object.keys(FILES);
      await collection.add({ ids, documents: Object.values(FILES), metadatas: ids.map((source) => ({ source })) });
      expect((await run(await open({ store: chroma.url("defaulted") }), "search -ln1 typeface")).stdout).toBe(
        "fonts.md\n",
      );
    },
  );
});

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { openWorkspace } from "../src/index.js";
import { ADDED_FILES, OPEN_FILES, STAFF_FILES } from "./fixtures/formats/documents.js";
import { toyModel } from "./support/embedding.js";
import { makeFolder } from "./support/folders.js";

const FIXTURES = new URL("fixtures/formats/", import.meta.url);

describe.each(readdirSync(FIXTURES).filter((name) => name.endsWith(".sqlite.gz")))("the stored format %s", (name) => {
  async function openCopy() {
    const folder = makeFolder({ "store.db": gunzipSync(readFileSync(new URL(name, FIXTURES))) });
    const lazy = { resolvers: { echo: (key) => key } };
    const workspace = await openWorkspace({ store: `sqlite:${join(folder, "store.db")}`, embed: toyModel(), lazy });
    onTestFinished(() => workspace.close());
    const exec = async (script, caller) => (await workspace.session(caller)).exec(script);
    return { workspace, exec };
  }

  test("gives every file's bytes", async () => {
    const { exec } = await openCopy();
    const files = { ...OPEN_FILES, ...STAFF_FILES, ...ADDED_FILES, "lazy.txt": "fetched late\n" };
    for (const [path, content] of Object.entries(files)) {
      const { stdoutBytes, exitCode } = await exec(`cat '${path}'`, { groups: ["staff"] });
      expect([path, exitCode, Buffer.from(stdoutBytes)]).toEqual([path, 0, Buffer.from(content)]);
    }
  });

  test("is searched by its index and its vectors", async () => {
    const { exec } = await openCopy();
    expect((await exec("grep -rn 'line 555 ' guides")).stdout).toBe("guides/long.txt:555:line 555 of the long page\n");
    expect((await exec("grep -ril éCOLE guides")).stdout).toBe("guides/Ünï code.md\n");
    expect((await exec("search -l -n 1 automobile")).stdout).toBe("cars.md\n");
  });

  test("keeps its access rules, for new files too", async () => {
    const { workspace, exec } = await openCopy();
    await workspace.update({ upsert: [["internal/next.md", "the next staff plan\n"]] });
    expect((await exec("grep -rl 'staff plan' .")).stdout).toBe("");
    expect((await exec("grep -rl 'staff plan' .", { groups: ["staff"] })).stdout).toBe(
      "./internal/next.md\n./internal/plan.md\n",
    );
  });
});

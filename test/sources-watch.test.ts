import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { makeFolder } from "./support/folders.js";
import { visible } from "./support/visible.js";
import { open } from "./support/workspaces.js";

const PATIENCE = { timeout: 20_000 };

async function watching(folder, options = {}, store = "memory:") {
  const workspace = await open({ store });
  const [published, errors] = [[], []];
  const watcher = await workspace.watch(folder, {
    ...options,
    onPublish: (summary) => published.push(summary),
    onError: (error) => errors.push(error.message),
  });
  const sees = (files) => expect.poll(() => visible(workspace), PATIENCE).toEqual(files);
  return { workspace, watcher, published, errors, sees };
}

it("publishes new, moved, restricted and removed files", async () => {
  const folder = makeFolder({ "a.md": "", "b.md": "" });
  const { watcher, published, sees } = await watching(folder, {}, `sqlite:${folder}/store.db`);
  expect(watcher.summary.files).toBe(2);
  mkdirSync(join(folder, "x/y"), { recursive: true });
  writeFileSync(join(folder, "x/y/c.md"), "");
  await sees(["a.md", "b.md", "x/y/c.md"]);
  renameSync(join(folder, "x"), join(folder, "z"));
  await sees(["a.md", "b.md", "z/y/c.md"]);
  writeFileSync(join(folder, "z/y/c.md"), "---\ngroups: staff\n---\n");
  await sees(["a.md", "b.md"]);
  rmSync(join(folder, "a.md"));
  await sees(["b.md"]);
  await watcher.close();
  expect(published.at(-1)).toMatchObject({ added: 0, changed: 0, removed: 1 });
});

it("follows the access file", async () => {
  const access = join(makeFolder({ "access.yaml": "[]" }), "access.yaml");
  const { sees } = await watching(makeFolder({ a: "", b: "" }), { access });
  writeFileSync(access, "- {path: a, public: false}");
  await sees(["b"]);
});

it("follows an access file that is a link", async () => {
  const [link, real] = [join(makeFolder(), "access.yaml"), join(makeFolder({ rules: "[]" }), "rules")];
  symlinkSync(real, link);
  const { sees } = await watching(makeFolder({ a: "", b: "" }), { access: link });
  writeFileSync(real, "- {path: a, public: false}");
  await sees(["b"]);
});

it("keeps the last snapshot through errors, and recovers", async () => {
  const folder = makeFolder({ "a.md": "" });
  const { errors, sees } = await watching(folder);
  writeFileSync(join(folder, "b.md"), "---\ngroups: [\n---\n");
  await expect.poll(() => errors.join(), PATIENCE).toContain("/b.md");
  rmSync(folder, { recursive: true });
  await expect.poll(() => errors.join(), PATIENCE).toContain("does not exist");
  await sees(["a.md"]);
  mkdirSync(folder);
  writeFileSync(join(folder, "c.md"), "");
  await sees(["c.md"]);
  writeFileSync(join(folder, "d.md"), "");
  await sees(["c.md", "d.md"]);
});

it("stops with its workspace", async () => {
  const folder = makeFolder({ a: "" });
  const { workspace, published, errors } = await watching(folder);
  writeFileSync(join(folder, "b"), "");
  await workspace.close();
  await sleep(200);
  expect([...published, ...errors]).toEqual([]);
});

it("refuses what it cannot watch or index", async () => {
  await expect(watching([["a", ""]])).rejects.toThrow("only a folder");
  await expect(watching(makeFolder())).rejects.toThrow("nothing to index");
});

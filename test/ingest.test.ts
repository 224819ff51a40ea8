import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { MemoryStore } from "../src/index.js";
import { makeFolder } from "./support/folders.js";
import { skippedOf, visible } from "./support/visible.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

async function index(folder, options = {}) {
  const workspace = await open();
  const summary = await workspace.index(folder, options);
  return { workspace, summary, files: await visible(workspace), skipped: skippedOf(summary) };
}

const pemOf = (type, options = {}) =>
  generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem" });

describe("a folder", () => {
  it("comes back byte for byte", async () => {
    const files = {
      "crlf.md": "\ufeff# a\r\nb\r\n",
      binary: Buffer.from([0, 255, 254, 10, 128]),
      "nul.md": "a\0b",
      empty: "",
      ".hidden/.file": "no newline",
      "long.txt": "x".repeat(300_000),
    };
    const { workspace } = await index(makeFolder(files));
    for (const [path, content] of Object.entries(files)) {
      expect(Buffer.from((await run(workspace, `cat ${path}`)).stdoutBytes)).toEqual(Buffer.from(content));
    }
  });

  it.runIf(process.platform === "linux")("takes any file name", async () => {
    const names = [" ", "*", "-n", "...", "a\nb", "a\\b", "é", "\ufffd"];
    const folder = makeFolder({ ".gitignore": "*.log", ...Object.fromEntries(names.map((name) => [name, "x"])) });
    for (const name of ["caf\xe8", "caf\xe9"]) {
      fs.mkdirSync(Buffer.from(`${folder}/${name}`, "latin1"));
      fs.writeFileSync(Buffer.from(`${folder}/${name}/menu`, "latin1"), "x");
    }
    fs.symlinkSync(Buffer.from("caf\xe9/menu", "latin1"), join(folder, "link"));
    const { files, summary } = await index(folder);
    expect(files.sort()).toEqual([...names, ".gitignore", "cafè/menu", "café/menu", "link"].sort());
    expect(summary.warnings).toHaveLength(2);
  });

  it("leaves out what git does", async () => {
    const paths = [
      "a.log",
      "keep.log",
      "build/x",
      "src/build",
      "sub/b.log",
      "sub/top",
      "sub/deep/top",
      "top",
      "doc/a/b.o",
    ];
    const folder = makeFolder({
      ".gitignore": "\ufeff*.log\r\n!keep.log\r\nbuild/\r\ndoc/**/*.o\r\n",
      "sub/.gitignore": "!b.log\n/top\n",
      ...Object.fromEntries(paths.map((path) => [path, ""])),
    });
    const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8" }).trim().split("\n");
    git(folder, "init", "-q");
    fs.writeFileSync(join(folder, "sub/deep/c.log"), "");
    for (const root of [folder, join(folder, "sub")]) {
      expect((await index(root)).files.sort()).toEqual(git(root, "ls-files", "-o", "--exclude-standard").sort());
    }
    expect((await index(join(folder, "build"))).files).toEqual(["x"]);
  });

  it("says what it skipped, and brings it back on request", async () => {
    const folder = makeFolder({
      ".mintignore": "drafts/\n",
      "a.md": "",
      "drafts/b.md": "",
      "drafts/.env": "",
      ".git/config": "",
      "node_modules/x/README.md": "",
      "node_modules/y/README.md": "",
    });
    execFileSync("mkfifo", [join(folder, "pipe")]);
    expect((await index(folder)).skipped).toEqual({
      "/.git/": "version control data",
      "/drafts/": ".mintignore",
      "/node_modules/": "installed packages",
      "/pipe": "not a regular file",
    });
    const back = await index(folder, { include: ["drafts", "node_modules/x/**"], exclude: [".mintignore"] });
    expect(back.files).toEqual(["a.md", "drafts/b.md", "node_modules/x/README.md"]);
    expect((await index(folder, { ignoreFiles: false })).files).toEqual([".mintignore", "a.md", "drafts/b.md"]);
  });

  it("leaves out its store, a copy of it, and the access file", async () => {
    const folder = makeFolder({ "a.md": "", "rules.json": "[]" });
    const workspace = await open({ store: `sqlite:${folder}/docs.db` });
    const options = { access: join(folder, "rules.json") };
    await workspace.index(folder, options);
    fs.copyFileSync(join(folder, "docs.db"), join(folder, "backup"));
    await workspace.index(folder);
    expect(await visible(workspace)).toEqual(["a.md"]);
  });

  it("leaves out secrets, and keeps pages about them", async () => {
    const [begin, end] = ["BEGIN", "END"].map((edge) => `-----${edge} PRIVATE KEY-----`);
    const secrets = {
      ".env": "A=1",
      "app/.env.production": "A=1",
      id_ed25519: "",
      ".npmrc": "//host/:_authToken=abc",
      "server.pem": pemOf("rsa", { modulusLength: 1024 }),
      "account.json": JSON.stringify({ private_key: pemOf("ed25519") }),
      "notes.md": `Ours:\n\n${pemOf("ec", { namedCurve: "P-256" }).replace(/^/gm, "    ")}`,
    };
    const harmless = {
      ".env.example": "A=",
      "id_ed25519.pub": "",
      "app/.npmrc": "//host/:_authToken=${TOKEN}",
      "header.md": `It starts with ${begin} and ends with ${end}.`,
      "cut.md": `${begin}\n${pemOf("ed25519").split("\n")[1]}\n...\n${end}`,
      "placeholder.md": `${begin}\n${"X".repeat(64)}\n${end}`,
    };
    const folder = makeFolder({ ...secrets, ...harmless });
    expect((await index(folder)).files).toEqual(Object.keys(harmless).sort());
    expect((await index(folder, { allowSecrets: ["notes.md"] })).files).toContain("notes.md");
  });

  it("follows only links to what it indexes", async () => {
    const top = makeFolder({
      "outside/x": "",
      "docs-more/y": "",
      "docs/real/a": "A",
      "docs/.env": "",
      "docs/.git/c": "",
    });
    const links = {
      file: "real/a",
      folder: "real",
      chain: "file",
      out: "../outside",
      sibling: "../docs-more/y",
      absolute: join(top, "outside/x"),
      broken: "nothing",
      self: "self",
      "real/up": "..",
      env: ".env",
      git: ".git/c",
    };
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(top, "docs", name));
    fs.symlinkSync("docs", join(top, "alias"));
    const { workspace, files, skipped } = await index(join(top, "alias"));
    expect(files).toEqual(["chain", "file", "folder/a", "real/a"]);
    expect((await run(workspace, "cat chain folder/a")).stdout).toBe("AA");
    expect(skipped).toMatchObject({ "/real/up": "link loop", "/env": "secret: environment file" });
    await expect(index(join(top, "docs"), { subfolder: "out" })).rejects.toThrow("leads out");
  });

  it("keeps the last snapshot when the source is unusable", async () => {
    const workspace = await workspaceOf({ "good.md": "" });
    const huge = makeFolder({ huge: "" });
    fs.truncateSync(join(huge, "huge"), 300 * 2 ** 20);
    const cases = [
      ["/no/such/folder", "does not exist"],
      ["", "does not exist"],
      [makeFolder(), "it is empty"],
      [makeFolder({ ".env": "" }), "all of it was skipped"],
      [[], "it is empty"],
      [huge, "/huge is over the limit"],
      [join(huge, "huge"), "is a file"],
      [makeFolder({ ".gitignore": Buffer.from("\ufeffa", "utf16le"), a: "" }), "save it as UTF-8"],
    ];
    for (const [source, message] of cases) await expect(workspace.index(source)).rejects.toThrow(message);
    await expect(workspace.index([["a", ""]], { signal: AbortSignal.abort() })).rejects.toThrow("cancelled");
    expect(await visible(workspace)).toEqual(["good.md"]);
  });

  it.skipIf(process.getuid?.() === 0)("stops at what it cannot read", async () => {
    for (const path of ["a/b", "a"]) {
      const folder = makeFolder({ "a/b": "", c: "" });
      fs.chmodSync(join(folder, path), 0);
      await expect(index(folder)).rejects.toThrow("permission denied");
      fs.chmodSync(join(folder, path), 0o700);
    }
  });

  it("notices an edit that keeps size and mtime", async () => {
    const folder = makeFolder({ "a.md": "one", "b.md": "two" });
    const edit = (text) => {
      fs.writeFileSync(join(folder, "a.md"), text);
      fs.utimesSync(join(folder, "a.md"), 1000, 1000);
      return sleep(60);
    };
    await edit("old");
    const { workspace, summary } = await index(folder);
    expect(await workspace.index(folder)).toMatchObject({ snapshot: summary.snapshot, bytesWritten: 0 });
    await edit("new");
    expect(await workspace.index(folder)).toMatchObject({ added: 0, changed: 1, removed: 0 });
    expect((await run(workspace, "cat a.md")).stdout).toBe("new");
  });
});

describe("documents", () => {
  it("come as objects or pairs, sync or async", async () => {
    async function* reusingOneBuffer() {
      const content = new Uint8Array(1);
      for (const name of "ab")
        yield { path: `.//x/${name}`, content: content.fill(name.charCodeAt(0)), mtime: new Date(5000) };
    }
    const { workspace } = await index(reusingOneBuffer());
    await workspace.update({ upsert: new Map([["/c", "é"]]) });
    expect((await run(workspace, "cat x/* c")).stdout).toBe("abé");
    expect((await run(workspace, "ls -l x/a")).stdout).toContain("1970");
  });

  it.each([
    [[["../a", ""]], '".."'],
    [[["/", ""]], "names no file"],
    [[["a\0", ""]], "NUL"],
    [[["a".repeat(5000), ""]], "over 4096 bytes"],
    [[["a", 1]], "string or a Uint8Array"],
    [Object.entries({ a: "", "/a": "" }), "appears twice"],
    [Object.entries({ a: "", "a/b": "" }), "also the folder"],
    [[{ path: "a", content: "", group: "staff" }], "unknown key 'group'"],
    [[{ path: "a", content: "", groups: null }], '"groups" is empty'],
    [[{ path: "a", content: "", mtime: "today" }], "mtime"],
    [[{ path: "a", pointer: { url: "file:///a" } }], "http://"],
    [[{ path: "a", pointer: { resolver: "r" } }], "{ resolver, key }"],
    [[{ path: "a", content: "", pointer: { resolver: "r", key: "k" } }], "give one"],
    [{ "a.md": "" }, "Object.entries"],
  ])("refuses bad input %#", async (source, message) => {
    await expect(index(source)).rejects.toThrow(message);
  });

  it("lists a pointer without fetching it", async () => {
    const { workspace } = await index([{ path: "spec.json", pointer: { resolver: "specs", key: "1" }, size: 12 }]);
    expect((await run(workspace, "stat -c '%n %s' *")).stdout).toBe("spec.json 12\n");
  });
});

describe("update", () => {
  it("upserts and removes under the stored rules", async () => {
    const access = [{ path: "internal", groups: ["staff"] }];
    const workspace = await workspaceOf({ a: "", key: "", "old/b": "", "old/c": "" }, { access });
    const upsert = Object.entries({ "internal/new": "", "old/c": "kept", key: pemOf("ed25519") });
    const summary = await workspace.update({ upsert, remove: ["old/", "nothing"] });
    expect(summary).toMatchObject({
      added: 1,
      changed: 1,
      removed: 2,
      warnings: [expect.stringContaining("/nothing")],
    });
    expect(await visible(workspace)).toEqual(["a", "old/c"]);
    expect(await visible(workspace, { groups: ["staff"] })).toContain("internal/new");
  });

  it("loses none of several at once", async () => {
    const store = new MemoryStore();
    const workspace = await workspaceOf({ a: "" }, {}, { store });
    const names = ["b", "c", "d", "e", "f"];
    await Promise.all(names.map(async (name) => (await open({ store })).update({ upsert: [[name, name]].values() })));
    expect((await workspace.update({})).files).toBe(6);
  });
});

import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { makeFolder } from "./support/folders.js";
import { expectNewerRulesToLast, visible } from "./support/visible.js";
import { open, workspaceOf } from "./support/workspaces.js";

const STAFF = { groups: ["staff"] };
const emptyFiles = (paths) => Object.fromEntries(paths.map((path) => [path, ""]));

describe("rules", () => {
  it.each([
    ["internal/**", ["internal/.env.example", "internal/.a/b", "internal/a\nb/c\r", "Internal/x"], ["internals/x"]],
    ["./internal/**", ["internal/a"], ["x/internal/a"]],
    ["/internal//**", ["internal/a"], []],
    ["internal", ["internal/a/b"], ["internal.md", "x/internal/a"]],
    ["internal/ ", ["internal/a/b"], []],
    ["internal/*", ["internal/a", "internal/b/c"], []],
    ["internal\\**", ["internal/a"], []],
    ["*.private.md", ["a.private.md", "x/.b.private.md", "\n.private.md"], ["private.md"]],
    ["/*.md", ["a.md"], ["x/a.md"]],
    ["**/hr/**", ["hr/a", "x/.y/hr/a"], ["chr/a"]],
    ["{hr,legal}/*.md", ["hr/a.md", "legal/b.MD", "{hr,legal}/c.md"], ["hr/a.txt"]],
    ["app/[id]/(admin)/**", ["app/[id]/(admin)/a"], ["app/[id]/b"]],
    ["c++ (old)/a|b$.md", ["c++ (old)/a|b$.md"], []],
    ["caf\u00e9/**", ["cafe\u0301/a", "CAF\u00c9/b"], []],
    ["cafe\u0301/**", ["caf\u00e9/a"], []],
    ["hr/**.md", ["hr/a.md", "hr/x/b.md"], ["hr/a.txt"]],
    ["{hr, legal }/**", ["hr/a", "legal/b"], ["x/legal"]],
    ["x/a.csv", ["x/a.csv~", "x/a.csv.bak", "x/a.csv.orig~", "x/#a.csv#", "x/.a.csv.swp", "x/a.csv.~2~"], ["x/a.csv2"]],
    ["a/**", ["a/b\\c", "a/\u2028", "a/..."], []],
  ])("%j hides %j", async (path, hidden, shown) => {
    const workspace = await workspaceOf(emptyFiles([...hidden, ...shown, "zz"]), { access: [{ path, ...STAFF }] });
    expect((await visible(workspace)).sort()).toEqual([...shown, "zz"].sort());
    expect(await visible(workspace, STAFF)).toHaveLength(hidden.length + shown.length + 1);
  });

  it("open only what they spell out", async () => {
    const files = emptyFiles(["a.md", "sub/b.md", "pub/c", "Pub/d", "top/e", "top/deep/f", "team/g", "Team/h"]);
    const access = [
      ...["*.md", "pub", "top/*"].map((path) => ({ path, public: true })),
      { path: "team", groups: ["t"] },
    ];
    const workspace = await workspaceOf(files, { access, defaultAccess: STAFF });
    expect(await visible(workspace)).toEqual(["a.md", "pub/c", "top/e"]);
    expect(await visible(workspace, { groups: ["t"] })).toEqual(["a.md", "pub/c", "team/g", "top/e"]);
  });

  it("must all be met, with front matter", async () => {
    const files = {
      "a/open.md": "---\npublic: true\n---\n",
      "a/b/c.md": "---\ngroups: [x, y]\n---\n",
      "d.md": "",
      e: "",
    };
    const access = [
      { path: "a", groups: ["a"] },
      { path: "a/b", groups: ["b"] },
      { path: "d.md", public: false },
    ];
    const workspace = await workspaceOf(files, { access });
    expect(await visible(workspace)).toEqual(["e"]);
    expect(await visible(workspace, { signedIn: true })).toEqual(["d.md", "e"]);
    expect(await visible(workspace, { groups: ["a", "b"] })).toEqual(["a/open.md", "d.md", "e"]);
    expect(await visible(workspace, { groups: ["a", "b", "y"] })).toContain("a/b/c.md");
  });

  it.each([
    [{ acess: [] }, "unknown key 'acess'"],
    [{ access: null }, "must be a list"],
    [{ access: { path: "a", ...STAFF } }, "must be a list"],
    [{ access: ["a/**"] }, "must be an object"],
    [{ access: [{ path: "a", group: ["x"] }] }, "unknown key 'group'"],
    [{ access: [{ path: "a" }] }, 'needs "groups" or "public"'],
    [{ access: [{ path: "a", groups: [] }] }, "is empty"],
    [{ access: [{ path: "a", groups: [""] }] }, "not a name"],
    [{ access: [{ path: "a", public: "false" }] }, "true or false"],
    [{ access: [STAFF] }, 'needs a "path"'],
    [{ access: [{ path: "", ...STAFF }] }, "is empty"],
    [{ access: [{ path: "!a", ...STAFF }] }, "negated"],
    [{ access: [{ path: "../a", ...STAFF }] }, '".."'],
    [{ defaultAccess: "signedin" }, "defaultAccess must be"],
    [{ defaultAccess: null }, "defaultAccess must be"],
    [{ defaultAccess: {} }, "defaultAccess must be"],
    [{ defaultAccess: { groups: [] } }, "is empty"],
  ])("refuses %j", async (options, message) => {
    await expect(workspaceOf({ a: "" }, options)).rejects.toThrow(message);
  });

  it("are accounted for alike when nothing is read again", async () => {
    const folder = makeFolder({ "hr/a": "", "b.md": "---\ngroups: x\n---\n", c: "", "d.md": "---\ngroup: x\n---\n" });
    const access = ["hr", "typo/**"].map((path) => ({ path, ...STAFF }));
    const workspace = await open();
    await sleep(60);
    for (const _ of [1, 2]) {
      const { restricted, warnings } = await workspace.index(folder, { access });
      expect(restricted).toEqual([
        { path: "/b.md", visibleTo: "members of x", reason: "its own groups or public field" },
        { path: "/hr/a", visibleTo: "members of staff", reason: "rule hr" },
      ]);
      expect(warnings).toEqual([expect.stringContaining("/d.md"), 'the access rule "typo/**" matches no file']);
    }
  });

  it("stay until they are replaced", async () => {
    const folder = makeFolder(emptyFiles(["hr/a", "b"]));
    await sleep(60);
    const workspace = await workspaceOf(folder, { access: [{ path: "hr", ...STAFF }], defaultAccess: "signed-in" });
    expect((await workspace.index(folder)).warnings).toHaveLength(2);
    expect(await visible(workspace)).toEqual([]);
    await workspace.index(folder, { defaultAccess: "anyone" });
    expect(await visible(workspace)).toEqual(["b"]);
    await workspace.index(folder, { access: [] });
    expect(await visible(workspace)).toEqual(["b", "hr/a"]);
  });

  it("keep their own file and its backups out, in updates too", async () => {
    const folder = makeFolder({ a: "", "access.json": "[]", "access.json~": "[]" });
    const workspace = await workspaceOf(folder, { access: join(folder, "access.json") });
    await workspace.update({ upsert: [["access.json", "[]"]] });
    expect(await visible(workspace)).toEqual(["a"]);
  });

  it.each([{ access: [{ path: "hr", ...STAFF }] }, { defaultAccess: STAFF }])(
    "outlast a run that began before them %#",
    async (rules) => expectNewerRulesToLast(await open(), rules),
  );

  it("follow links", async () => {
    const folder = makeFolder({ "hr/a": "", "page.md": "---\ngroups: staff\n---\n", open: "" });
    const links = { file: "hr/a", folder: "hr", "page.txt": "page.md", "hr/out": "../open" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
    const workspace = await open();
    const { warnings } = await workspace.index(folder, { access: [{ path: "hr/**", ...STAFF }] });
    expect(await visible(workspace)).toEqual(["open"]);
    expect(await visible(workspace, STAFF)).toHaveLength(7);
    expect(warnings).toEqual([expect.stringContaining("/hr/out is restricted, but it is a link to /open")]);
  });

  it("come from a JSON or YAML file", async () => {
    const folder = makeFolder({
      json: '\ufeff[\r\n\t{"path": "hr/**", "groups": ["007"]}\r\n]',
      yaml: "defaultAccess: anyone\naccess:\n  - path: hr/**\n    groups: [007]\n",
      twice: '[{"path": "hr/**", "path": "x", "groups": ["a"]}]',
      empty: "# nothing\n",
      wrong: "rule: []",
    });
    const indexWith = (name) => workspaceOf(emptyFiles(["hr/a", "b"]), { access: join(folder, name) });
    for (const workspace of [await indexWith("json"), await indexWith("yaml")]) {
      expect(await visible(workspace, { groups: ["7"] })).toEqual(["b"]);
      expect(await visible(workspace, { groups: ["007"] })).toEqual(["b", "hr/a"]);
    }
    for (const name of ["twice", "empty", "wrong", "missing"])
      await expect(indexWith(name)).rejects.toThrow(`/${name}: `);
  });
});

describe("front matter", () => {
  it.each([
    "---\ngroups: staff\n---\n",
    "\ufeff---\r\ngroups: [staff]\r\n---\r\n",
    "---\rgroups:\r  - staff\r---\r",
    "\n\n--- \nGroups : ['staff', 7]\n---  ",
    "<!-- licence -->\n---\ngroups: staff\n...\n",
    '---yaml\n{"groups": [" staff "], "public": true}\n---\n',
    "---\n  title: a\n  groups: staff # only\n---\n",
    "---\nbase: &base\n  groups: staff\n<<: *base\n---\n",
    "---\ntitle: a\n\u200bgroups: staff\n---\n",
    `---\ndescription: ${"é".repeat(5000)}\ngroups: staff\n---\n`,
    `<!-- ${"x".repeat(5000)} -->\n---\ngroups: staff\n---\n`,
    `${"\n".repeat(5000)}---\ngroups: staff\n---\n`,
  ])("restricts a page %#", async (text) => {
    const names = ["a.MD", "a.markdown", "a.md", "a.md.orig", "a.mdx", "a.md~"];
    const workspace = await workspaceOf(Object.fromEntries(names.map((name) => [name, text])));
    expect(await visible(workspace, { groups: ["other"] })).toEqual([]);
    expect(await visible(workspace, STAFF)).toEqual(names);
  });

  it.each([
    "---\ntitle: a: b\ngroups: staff\n---\n",
    "---\ngroups: [staff\n---\n",
    "---\ngroups:[staff]\n---\n",
    "---\ntitle: a\ngroups:staff\n---\n",
    "---\ntitle: a\n\tgroups: staff\n---\n",
    "---\ngroups: a\ngroups: b\n---\n",
    "---\ngroups: a\nGroups: b\n---\n",
    "---\ngroups:\n---\n",
    "---\ngroups: []\n---\n",
    "---\ngroups: a, b\n---\n",
    "---\ngroups: [{name: a}]\n---\n",
    '---\npublic: "false"\n---\n',
    "---\npublic: no\n---\n",
    "---\ngroups: staff\n\n# Never closed\n",
    "title: a\ngroups: [staff]\n---\n",
    "—\ngroups:\n  - staff\n—\n",
    "---\ntitle: a\n---\ngroups: staff\n---\n",
    "import A from 'a'\n\n---\ngroups: staff\n---\n",
    "# Title\r\r---\rpublic: false\r---\r",
    "\u200b---\ntitle: a\n\ngroups: [staff]\n---\n",
    "title: a\ngroups: [staff] # only\n---\n",
    '+++\ngroups = ["staff"]\n+++\n',
    Buffer.from("\ufeff# Page", "utf16le"),
    Buffer.from("---\ngroups: staff\n---\n", "utf16le").swap16(),
  ])("stops the index when it cannot be read %#", async (text) => {
    await expect(workspaceOf({ "x/page.md": text })).rejects.toThrow("cannot tell who may see /x/page.md");
  });

  it.each([
    "---\ntitle: broken: but silent on access\n---\n",
    "---\ntitle: Make groups public\nmenu:\n  groups: [a]\n---\n",
    "---\n\nA rule, then text for the public.\n\n---\n",
    "---\n---\n",
    "Groups: how they work\n",
    "# Example\n\n```\n---\ngroups: staff\n---\n```\n",
    "---\ntitle: a\n---\n```yaml\ngroups: [a]\n```\n",
    '+++\ntitle = "Public: the API"\n+++\n',
  ])("leaves other pages to the default %#", async (text) => {
    expect(await visible(await workspaceOf({ "a.md": text }))).toEqual(["a.md"]);
    expect(await visible(await workspaceOf({ "a.md": text }, { defaultAccess: "signed-in" }))).toEqual([]);
  });

  it("restricts other kinds of page, and leaves data files alone", async () => {
    const pages = ["a.html", "a.mkdn", "a.rst", "a.txt", "a.txt~", "slug"];
    const text = "\ufeff---\ngroups: [staff]\n---\n";
    const workspace = await workspaceOf({
      ...Object.fromEntries([...pages, "alerts.yaml"].map((name) => [name, text])),
      vars: "---\ngroups: []\n",
      "wide.txt": Buffer.from("\ufeffa", "utf16le"),
      ".a.markdown.swp": "",
      ".a.md.un~": "",
    });
    expect(await visible(workspace)).toEqual(["alerts.yaml", "vars", "wide.txt"]);
    expect(await visible(workspace, STAFF)).toHaveLength(pages.length + 3);
  });

  it.each(["Private: true", "isPublic: false", "visibility: private", "roles:\n  - hr"])(
    "warns that %j restricts nothing",
    async (field) => {
      const { warnings } = await (await open()).index([["a.md", `---\n${field}\n---\n`]]);
      expect(warnings).toEqual([expect.stringContaining("restricts nothing")]);
    },
  );

  it("overrules the default, as a document's own fields do", async () => {
    const workspace = await open();
    const documents = [
      { path: "a.md", content: "---\npublic: true\n---\n" },
      { path: "b", content: "", public: true },
      { path: "c.md", content: "---\npublic: true\n---\n", groups: "x" },
      { path: "d.md", content: "---\npublic: false\n---\n" },
      { path: "e", content: "" },
    ];
    await workspace.index(documents, { defaultAccess: STAFF });
    expect(await visible(workspace)).toEqual(["a.md", "b"]);
    expect(await visible(workspace, { groups: ["x"] })).toEqual(["a.md", "b", "c.md", "d.md"]);
  });
});

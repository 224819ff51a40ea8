import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { makeFolder } from "./support/folders.js";
import { urlsOf } from "./support/sources.js";
import { visible } from "./support/visible.js";
import { workspaceOf } from "./support/workspaces.js";

const MINTLIFY = { mintlify: true };
const SIGNED_IN = { signedIn: true };

function project(config = {}) {
  const groups = [
    {
      group: "Open",
      public: true,
      root: "index",
      pages: ["/staff", { group: "Closed", public: false, pages: ["closed"] }],
    },
    { group: "private", pages: ["shy", "noindex", "unsearchable", { $ref: "nav/more.json" }] },
    { group: "Hidden", hidden: true, pages: ["hidden", { group: "Inner", pages: ["inner"] }] },
    { group: "Found", hidden: true, searchable: true, pages: ["found.mdx"] },
  ];
  const plain = ["index", "closed", "hidden", "inner", "found", "private", "more", "snippets/a"];
  return makeFolder({
    "docs.json": JSON.stringify({ navigation: { tabs: [{ tab: "Docs", groups }] }, ...config }),
    "nav/more.json": '\ufeff{"group": "More", "pages": {"$ref": "./pages.json"}}',
    "nav/pages.json": '["more"]',
    ...Object.fromEntries(plain.map((page) => [`${page}.mdx`, ""])),
    "staff.mdx": "---\ngroups: staff\n---\n",
    "shy.mdx": "---\nhidden: true\n---\n",
    "noindex.mdx": "---\nnoindex: true\n---\n",
    "unsearchable.mdx": "---\nsearchable: false\n---\n",
    "openapi.json": "{}",
    "README.md": "",
  });
}

it("opens public groups and leaves hidden pages out", async () => {
  const workspace = await workspaceOf(project(), MINTLIFY);
  expect(await visible(workspace)).toEqual(["index.mdx"]);
  expect(await visible(workspace, SIGNED_IN)).toEqual([
    "closed.mdx",
    "found.mdx",
    "index.mdx",
    "more.mdx",
    "openapi.json",
  ]);
  expect(await visible(workspace, { groups: ["staff"] })).toContain("staff.mdx");
});

it("closes a group that says it is not public, with no public one beside it", async () => {
  const navigation = { groups: [{ group: "A", public: false, pages: ["a"] }] };
  const workspace = await workspaceOf(
    makeFolder({ "docs.json": JSON.stringify({ navigation }), "a.mdx": "" }),
    MINTLIFY,
  );
  expect([await visible(workspace), await visible(workspace, SIGNED_IN)]).toEqual([[], ["a.mdx"]]);
});

it("closes the other pages when one says that it is public", async () => {
  const files = {
    "docs.json": '{"navigation": {"pages": ["a", "b"]}}',
    "a.mdx": "",
    "b.mdx": "---\npublic: true\n---\n",
  };
  expect(await visible(await workspaceOf(makeFolder(files), MINTLIFY))).toEqual(["b.mdx"]);
});

it("reads docs.json only when asked", async () => {
  expect(await visible(await workspaceOf(project()))).toEqual(
    expect.arrayContaining(["docs.json", "shy.mdx", "private.mdx"]),
  );
});

it("brings hidden pages back for seo.indexing", async () => {
  const files = await visible(await workspaceOf(project({ seo: { indexing: "all" } }), MINTLIFY), SIGNED_IN);
  expect(files).toEqual(expect.arrayContaining(["hidden.mdx", "inner.mdx", "private.mdx", "shy.mdx"]));
  expect(files).not.toContain("noindex.mdx");
});

it("closes an unchanged page when its group stops being public", async () => {
  const folder = project();
  await sleep(60);
  const workspace = await workspaceOf(folder, MINTLIFY);
  writeFileSync(join(folder, "docs.json"), '{"navigation": {"pages": ["index"]}}');
  await workspace.index(folder, MINTLIFY);
  expect(await visible(workspace)).toEqual([]);
});

it("cites pages as the site publishes them", async () => {
  const baseUrl = "https://example.com/docs/";
  expect(await urlsOf(project(), { ...MINTLIFY, baseUrl })).toMatchObject({
    "/index.mdx": baseUrl,
    "/more.mdx": `${baseUrl}more`,
  });
  expect((await urlsOf(project(), { baseUrl }))["/more.mdx"]).toBe(`${baseUrl}more.mdx`);
});

it.each([
  [undefined, "docs.json"],
  ["{", "JSON"],
  ["{}", 'no "navigation"'],
  ['{"navigation": {"$ref": "docs.json"}}', "back to itself"],
  ['{"navigation": {"$ref": "../outside.json"}}', "outside the project"],
  ['{"navigation": {"public": "false"}}', "true or false"],
])("refuses the docs.json %s", async (text, message) => {
  const folder = makeFolder({ "outside.json": "{}", "docs/a.mdx": "", ...(text && { "docs/docs.json": text }) });
  await expect(workspaceOf(join(folder, "docs"), MINTLIFY)).rejects.toThrow(message);
});

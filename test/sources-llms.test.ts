import { truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { makeFolder } from "./support/folders.js";
import { serve, urlsOf } from "./support/sources.js";
import { skippedOf, visible } from "./support/visible.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

const redirect = (location) => (response) => response.writeHead(302, { location }).end();
const status = (code) => (response) => response.writeHead(code).end();
const listOf = (...links) => `# Site\n\n## Docs\n\n${links.map((link) => `- [A page](${link}): note\n`).join("")}`;
const fileOf = (name, content) => join(makeFolder({ [name]: content }), name);

describe("llms-full.txt", () => {
  const pages = {
    "index.md": "# Home\nSource: https://docs.example.com/\n\n# Not a page\n\n",
    "guide/café.md":
      "# Café\nSource: https://docs.example.com/guide/caf%C3%A9\n```\n# Example\nSource: https://x.test/y\n```\n",
    "v1.2.md": "# Open fence\n\nSource: https://docs.example.com/v1.2\n```\n",
    "blog.example.com/a.md": "",
    "last.md": "# Last\nSource: https://docs.example.com/last.md\n# More\nSource: https://docs.example.com/last#more\n",
  };
  const other = "# Other\nSource: https://blog.example.com/a\nend";
  const text = Object.values(pages).join("") + other;

  it.each([
    ["as written", (part) => part],
    ["with CRLF", (part) => part.replaceAll("\n", "\r\n")],
  ])("splits into pages that keep every byte, %s", async (_, save) => {
    const workspace = await workspaceOf(fileOf("llms-full.txt", save(`Preamble\n${text}`)));
    const expected = { ...pages, "blog.example.com/a.md": other, "llms-full.txt": "Preamble\n" };
    expect(await visible(workspace)).toEqual(Object.keys(expected).sort());
    for (const [path, content] of Object.entries(expected)) {
      expect((await run(workspace, `cat ${path}`)).stdout).toBe(save(content));
    }
  });

  it("comes from a URL in one request, and keeps each page's address", async () => {
    const { origin, requests } = await serve({ "/llms-full.txt": `\ufeff${text}` });
    expect(await urlsOf(`${origin}/llms-full.txt`)).toMatchObject({
      "/index.md": "https://docs.example.com/",
      "/guide/café.md": "https://docs.example.com/guide/caf%C3%A9",
    });
    expect(requests).toHaveLength(1);
  });

  it("stays one file if it has no page marks", async () => {
    const summary = await (await open()).index(fileOf("llms-full.txt", "# A\n[b](https://example.com/b)\n"));
    expect(summary).toMatchObject({ files: 1, warnings: [expect.stringContaining("one file")] });
  });

  it("refuses broken and oversized files", async () => {
    const huge = fileOf("llms-full.txt", "");
    truncateSync(huge, 300 * 2 ** 20);
    const many = Array.from({ length: 50_001 }, (_, page) => `# A\nSource: /${page}\n`).join("");
    await expect(workspaceOf(huge)).rejects.toThrow("over the limit");
    await expect(workspaceOf(fileOf("llms-full.txt", many))).rejects.toThrow("over 50000 pages");
    await expect(workspaceOf(fileOf("llms-full.txt", "\n"))).rejects.toThrow("nothing to index");
    await expect(workspaceOf(fileOf("llms-full.txt", Buffer.from(text, "utf16le")))).rejects.toThrow("UTF-8");
  });
});

describe("llms.txt", () => {
  it("fetches its pages from its own origin only", async () => {
    const elsewhere = await serve({ "/x.md": "x" });
    const { origin, routes } = await serve({
      "/docs/a.md": "A",
      "/docs/b(1)": "B",
      "/moved.md": redirect("/docs/a.md"),
      "/away.md": redirect(`${elsewhere.origin}/x.md`),
      "/loop.md": redirect("/loop.md"),
      "/staff.md": "---\ngroups: staff\n---\n",
      "/shell.md": "<!DOCTYPE html><p>Loading",
    });
    const links = [
      "a.md",
      `${origin}/docs/a.md#top`,
      "b(1)",
      '</moved.md> "title"',
      "/away.md",
      "/loop.md",
      "/staff.md",
    ];
    const bad = [
      "/shell.md",
      "/gone.md",
      "/%2e%2e%2fup.md",
      "/%zz",
      "mailto:a@example.com",
      `${elsewhere.origin}/x.md`,
    ];
    routes["/docs/llms.txt"] = listOf(...links, ...bad);
    const workspace = await open();
    const skipped = skippedOf(await workspace.index(`${origin}/docs/llms.txt`));
    expect((await run(workspace, "grep -r '' *")).stdout).toBe("docs/a.md:A\ndocs/b(1).md:B\nmoved.md:A\n");
    expect(Object.keys(skipped)).toHaveLength(bad.length + 2);
    expect(skipped).toMatchObject({ "/gone.md": "HTTP 404", "/away.md": expect.stringContaining("another origin") });
    routes["/llms.txt"] = redirect(`${elsewhere.origin}/llms.txt`);
    await expect(workspace.index(`${origin}/llms.txt`)).rejects.toThrow("another origin");
    expect(elsewhere.requests).toEqual([]);
  });

  it("as a file, fetches only from the site that the operator names", async () => {
    const { origin, requests } = await serve({ "/docs/a.md": "A", "/b.md": "B" });
    const file = fileOf("llms.txt", listOf("a.md", `${origin}/b.md`));
    await expect(workspaceOf(file)).rejects.toThrow("baseUrl");
    expect(requests).toEqual([]);
    expect(await urlsOf(file, { baseUrl: `${origin}/docs` })).toEqual({
      "/docs/a.md": `${origin}/docs/a.md`,
      "/b.md": `${origin}/b.md`,
    });
  });

  it("sends credentials without keeping them", async () => {
    const { origin, requests } = await serve({ "/llms.txt": listOf("a.md"), "/a.md": "A" });
    expect(await urlsOf(`${origin.replace("//", "//me:pass@")}/llms.txt`)).toEqual({ "/a.md": `${origin}/a.md` });
    expect(requests[1].headers.authorization).toBe(`Basic ${btoa("me:pass")}`);
  });

  it("keeps the last snapshot when the site fails or sends too much", async () => {
    const { origin, routes } = await serve({ "/llms.txt": listOf("a.md", "b.md"), "/a.md": "A", "/b.md": "B" });
    const workspace = await workspaceOf(`${origin}/llms.txt`);
    const bomb = gzipSync(Buffer.alloc(33 * 2 ** 20));
    for (const [path, route, message] of [
      ["/b.md", status(503), "HTTP 503"],
      ["/b.md", (response) => response.writeHead(200).write("half", () => response.destroy()), "cannot fetch"],
      ["/b.md", (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(bomb), "over the limit"],
      ["/llms.txt", (response) => response.writeHead(200, { "content-length": 2 ** 30 }).write("#"), "over the limit"],
      ["/llms.txt", "<html>", "is a web page"],
      ["/llms.txt", "# Only a title", "has no links"],
      ["/llms.txt", listOf("gone.md"), "HTTP 404"],
      ["/llms.txt", status(404), "HTTP 404"],
    ]) {
      routes[path] = route;
      await expect(workspace.index(`${origin}/llms.txt`)).rejects.toThrow(message);
    }
    routes["/llms.txt"] = () => {};
    await expect(workspace.index(`${origin}/llms.txt`, { signal: AbortSignal.timeout(50) })).rejects.toThrow(
      "cancelled",
    );
    expect(await visible(workspace)).toEqual(["a.md", "b.md"]);
  });
});

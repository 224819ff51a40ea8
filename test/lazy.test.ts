import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { freePort, HOST } from "./support/servers.js";
import { pages } from "./support/stores.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

const SIGNATURE = "X-Amz-Signature=sesame";
let origin;
let routes;
let requests;

const server = createServer((request, response) => {
  const name = request.url.slice(1).split("?")[0];
  requests.push(name);
  const route = routes[name];
  if (typeof route === "function") route(response, request);
  else response.writeHead(route === undefined ? 403 : 200).end(route ?? `denied: ${request.url}`);
});

beforeAll(async () => {
  await once(server.listen(0, HOST), "listening");
  origin = `http://${HOST}:${server.address().port}`;
});
beforeEach(() => {
  [routes, requests] = [{}, []];
});
afterAll(() => server.close().closeAllConnections());

const remote = (path, fields = {}) => ({ path, pointer: { url: `${origin}/${path}?${SIGNATURE}` }, ...fields });
const resolved = (path, resolver = "files") => ({ path, pointer: { resolver, key: path } });

async function workspaceWith(documents, lazy = {}) {
  const workspace = await open({ lazy });
  await workspace.index(documents);
  return workspace;
}

test("a pointer is listed at once, fetched on first read, and then cached", async () => {
  routes["api.json"] = '{"a":1}\n';
  const workspace = await workspaceWith([remote("api.json"), remote("sized.json", { size: 12 }), ["a.md", "text\n"]]);
  const listing = await run(workspace, "ls; echo *.json; ls -l sized.json | awk '{print $5}'; grep text a.md");
  expect(listing.stdout).toBe("a.md\napi.json\nsized.json\napi.json sized.json\n12\ntext\n");
  await run(workspace, "tree; find . -type f -name '*.json'; ls -R; rg --files; for f in /*; do echo $f; done");
  expect(requests).toEqual([]);
  const results = await Promise.all([1, 2, 3].map(() => run(workspace, "cat a.md api.json; wc -c < api.json")));
  for (const { stdout } of results) expect(stdout).toBe('text\n{"a":1}\n8\n');
  expect(requests).toEqual(["api.json"]);
});

test("a size that is unknown or wrong becomes the true one", async () => {
  routes = { unknown: "12345", wrong: "123" };
  const workspace = await workspaceWith([remote("unknown"), remote("wrong", { size: 99 })]);
  expect((await run(workspace, "stat -c %s unknown; cat wrong; stat -c %s wrong")).stdout).toBe("5\n1233\n");
});

test("commands cannot tell pointers from stored files", async () => {
  const files = {
    ...Object.fromEntries(
      pages(60, 5000).map(([path, text], page) => [path, page % 4 ? text : `${text}needle ${page}\nend\n`]),
    ),
    "pages/binary": Buffer.from("needle\0\xff\n", "latin1"),
    "pages/empty": "",
    "pages/unended": "\ufeffé needle\r\nlast",
  };
  const stored = await workspaceOf(files);
  const documents = Object.entries(files).map(([path, content], at) =>
    at % 3 === 1 && at < 60 ? [path, content] : resolved(path),
  );
  for (const script of [
    "grep -rn needle .",
    "grep -rn -C2 needle .",
    "grep -rI needle .",
    "grep -rc needle .",
    "grep -rL needle .",
    "grep -rvc needle .",
    "grep -rl needle . | head -3",
    "rg -n needle",
    "cat pages/* | md5sum",
    "head -n2 pages/*",
    "tail -n2 pages/*",
    "tail -c3 pages/*",
    "head -c -3 pages/unended",
    "sed -n '2p;$p' pages/1*",
    "wc pages/*",
    "wc -c pages/*",
    "du -ab",
    "find . -empty",
    "find . -type f -size -2",
  ]) {
    const lazy = await workspaceWith(documents, { resolvers: { files: (key) => files[key] }, concurrency: 2 });
    expect(await run(lazy, script), script).toEqual(await run(stored, script));
  }
});

test("a search fetches only the pointers that it covers and the caller may see", async () => {
  routes = { "a/open": "needle\n", "a/hidden": "needle\n", "b/other": "needle\n" };
  const workspace = await workspaceWith([
    remote("a/open"),
    remote("a/hidden", { groups: ["staff"] }),
    remote("b/other"),
  ]);
  expect((await run(workspace, "grep -r needle a")).stdout).toBe("a/open:needle\n");
  expect(requests).toEqual(["a/open"]);
});

test("a hidden pointer's failure does not reach a caller that shares a fetch", async () => {
  routes.open = (response) => setTimeout(() => response.end("text\n"), 50);
  const workspace = await workspaceWith([remote("open"), remote("hidden", { groups: ["staff"] })]);
  const [staff, anyone] = await Promise.all(
    [{ groups: ["staff"] }, undefined].map((caller) => run(workspace, "grep -r text .", caller)),
  );
  expect([staff.exitCode, anyone.stdout]).toEqual([2, "./open:text\n"]);
});

test("content outlasts a new snapshot, until its pointer's time changes", async () => {
  routes.a = "old\n";
  const workspace = await workspaceWith([remote("a", { mtime: 1000 })]);
  await run(workspace, "cat a");
  routes.a = "newer\n";
  await workspace.update({ upsert: [["b", "other\n"]] });
  expect((await run(workspace, "stat -c %s a; cat a")).stdout).toBe("4\nold\n");
  await workspace.update({ upsert: [remote("a", { mtime: 2000 })] });
  expect((await run(workspace, "cat a")).stdout).toBe("newer\n");
});

test("fetches are bounded over all sessions", async () => {
  let [running, most] = [0, 0];
  const files = async (key) => {
    most = Math.max(most, ++running);
    await sleep(5);
    running--;
    return `${key}\n`;
  };
  const documents = Array.from({ length: 40 }, (_, at) => resolved(`${at % 2}/${at}`));
  const workspace = await workspaceWith(documents, { resolvers: { files }, concurrency: 3 });
  const results = await Promise.all(["cat 0/* | wc -l", "grep -r . 1 | wc -l"].map((script) => run(workspace, script)));
  expect([most, ...results.map(({ stdout }) => stdout)]).toEqual([3, "20\n", "20\n"]);
});

test("a resolver may give text, bytes, a stream or a Response", async () => {
  const forms = {
    a: () => "é",
    b: () => Uint8Array.of(98),
    c: () => Readable.from([Buffer.from("c"), "c"]),
    d: () => new Response("d"),
  };
  const workspace = await workspaceWith(
    Object.keys(forms).map((key) => resolved(key)),
    { resolvers: { files: (key) => forms[key]() } },
  );
  expect((await run(workspace, "cat *")).stdout).toBe("ébccd");
});

test("a URL's login is sent, and redirects within its origin are followed", async () => {
  routes = {
    a: (response) => response.writeHead(302, { location: "/b" }).end(),
    b: (response, { headers }) => response.end(headers.authorization),
  };
  const workspace = await workspaceWith([{ path: "a", pointer: { url: `${origin.replace("//", "//me:p%40ss@")}/a` } }]);
  expect((await run(workspace, "cat a")).stdout).toBe(`Basic ${btoa("me:p@ss")}`);
});

describe("a pointer that fails is a failure that names only the file", () => {
  async function expectFailure(workspace, reason) {
    for (const script of ["cat a", "grep -rc x . 2>/dev/null | head -1", "read line < a"]) {
      const { stdout, stderr, exitCode } = await run(workspace, script);
      expect({ stdout, exitCode }, script).toEqual({ stdout: "", exitCode: 2 });
      expect(stderr).toMatch(new RegExp(`cannot fetch /a: .*${reason}`));
      expect(stderr).not.toMatch(/sesame|127\.0\.0\.1/);
    }
  }

  test.each([
    ["an expired link", undefined, "HTTP 403"],
    ["no content", (response) => response.writeHead(204).end(), "HTTP 204"],
    [
      "a body cut short",
      (response) => response.writeHead(200, { "content-length": 9 }).write("x", () => response.destroy()),
      "request failed",
    ],
    ["a body that stalls", (response) => response.write("x"), "within 0.5 s"],
    ["too much", "x".repeat(1001), "limit of 1000 bytes"],
    [
      "too much once inflated",
      (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("x".repeat(99_999))),
      "limit of",
    ],
    ["a loop", (response) => response.writeHead(302, { location: `/a?${SIGNATURE}` }).end(), "redirects over"],
    [
      "another origin",
      (response) => response.writeHead(302, { location: origin.replace(HOST, "localhost") }).end(),
      "another origin",
    ],
  ])("%s", async (_, route, reason) => {
    routes.a = route;
    const workspace = await workspaceWith([remote("a")], { maxBytes: 1000, timeoutMs: 500 });
    await expectFailure(workspace, reason);
    routes.a = "mended\n";
    expect((await run(workspace, "cat a")).stdout).toBe("mended\n");
  });

  test("a server that is down", async () => {
    const url = `http://${HOST}:${await freePort()}/?${SIGNATURE}`;
    await expectFailure(await workspaceWith([{ path: "a", pointer: { url } }]), "ECONNREFUSED");
  });

  test.each([
    ["files", () => Promise.reject(new Error(SIGNATURE)), 'resolver "files" failed'],
    ["files", () => undefined, "gave no string"],
    ["files", () => new Promise(() => {}), "within 0.1 s"],
    ["toString", () => "", 'without the resolver "toString"'],
  ])("a resolver (%#)", async (name, files, reason) => {
    await expectFailure(await workspaceWith([resolved("a", name)], { resolvers: { files }, timeoutMs: 100 }), reason);
  });
});

test.each([{ maxBytes: 0 }, { concurrency: 1.5 }, { timeout: 5 }, { resolvers: { s3: "bucket" } }])(
  "%o is refused",
  async (lazy) => {
    await expect(open({ lazy })).rejects.toMatchObject({
      code: "invalid_input",
      message: expect.stringMatching(/^lazy\./),
    });
  },
);

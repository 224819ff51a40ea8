import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { ChromaServer } from "../src/chroma/http.js";
import { hasChroma, startChroma, upsert } from "./support/chroma.js";
import { startCloudFront } from "./support/chroma-cloud.js";
import { samplePages } from "./support/chroma-pages.js";
import { createProxy, HOST } from "./support/servers.js";
import { expectNewerRulesToLast } from "./support/visible.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

const TOKEN = "hunter2";
const pages = Object.entries(samplePages(60));
const numbered = (count) =>
  Array.from({ length: count }, (_, at) => `line ${at} ${"of some length ".repeat(6)}\n`).join("");

describe.skipIf(!hasChroma())("a Chroma collection that grepfs writes", () => {
  let chroma;
  let cloud;
  let name;
  const cold = (options = {}) => open({ store: `${chroma.url(name, cloud.port)}?token=${TOKEN}`, ...options });
  const indexed = async (source, indexOptions = {}, options = {}) => {
    name = chroma.newName();
    const workspace = await cold(options);
    await workspace.index(source, indexOptions);
    return workspace;
  };
  const coldOutput = async (script, caller = undefined) => {
    const { stdout, stderr } = await run(await cold(), script, caller);
    return stdout + stderr;
  };

  /** What a reader that knows only Mintlify's layout sees. */
  async function mintlifyView() {
    const { ids, documents, metadatas } = await (await chroma.collection(name)).get();
    const tree = JSON.parse(gunzipSync(Buffer.from(documents[ids.indexOf("__path_tree__")], "base64")).toString());
    const chunks = documents
      .map((text, at) => ({ ...metadatas[at], text }))
      .sort((a, b) => a.chunk_index - b.chunk_index);
    const textOf = (slug) => chunks.flatMap(({ page, text }) => (page === slug ? text : [])).join("");
    return Object.fromEntries(Object.entries(tree).map(([slug, entry]) => [slug, { ...entry, text: textOf(slug) }]));
  }

  beforeAll(async () => {
    chroma = await startChroma();
    cloud = await startCloudFront(chroma.port, TOKEN);
  });
  afterEach(() => Object.assign(cloud, { isBlind: false, intercept: async () => {}, log: [] }));
  afterAll(() => Promise.all([cloud.close(), chroma.stop()]));

  test("answers as a snapshot store does, cold and warm, for any bytes and names", async () => {
    const files = [
      ...pages,
      ["binary.bin", Buffer.concat([randomBytes(20_000), Buffer.from("\0needle\0"), Buffer.alloc(9000, 0xff)])],
      ["latin1.txt", Buffer.from("caf\xe9 needle\n", "latin1")],
      ["bom.txt", "\ufeffneedle\r\n\uef41\n"],
      ["utf16.txt", Buffer.from("\ufeffneedle\n", "utf16le")],
      ["empty", ""],
      ["long-line.txt", `${"é".repeat(2558)}-needle-${"😀".repeat(20_000)}\nlast`],
      ["many-lines.txt", numbered(500)],
      [`${"deep/".repeat(700)}__proto__`, "needle"],
      ["__path_tree__", "needle\n"],
    ].map(([path, content], at) => ({ path, content, mtime: at * 1e10 }));
    const [warm, reference] = [await indexed(files), await open()];
    await reference.index(files);
    await warm.preload();
    for (const script of [
      "find . -type f -exec cat {} +",
      "ls -lR | head -n 100",
      "grep -rna needle . | cut -c 1-80",
      "grep -rl '^needle' .; grep -rc 'é-needle-😀' .",
      "grep -rn -B 45 -A 90 'line 250 ' .",
      "grep -rPzo '(?s)line 10 .*line 300 ' .",
      "rg -n --sort path '^needle'",
      "grep -rniE 'kasi|munri' .",
      "tail -n 100 many-lines.txt; tail -c 5000 many-lines.txt; sed -n 200,300p many-lines.txt; head -c 9000 many-lines.txt",
    ]) {
      const answer = async (workspace) => {
        const { stdoutBytes, stderr, exitCode } = await run(workspace, script);
        return { script, stdout: Buffer.from(stdoutBytes).toString("latin1"), stderr, exitCode };
      };
      const expected = await answer(reference);
      expect(await answer(await cold())).toEqual(expected);
      expect(await answer(warm)).toEqual(expected);
    }
    cloud.isBlind = true;
    expect(await coldOutput("grep -rl 'line 499' .")).toBe("./many-lines.txt\n");
  });

  test("keeps access rules and pointers, and shows other readers no more than they allow", async () => {
    const access = [{ path: "hr/**", groups: ["hr", "admin"] }];
    const workspace = await indexed(
      [
        { path: "open.md", content: numbered(100) },
        { path: "members.md", content: "m", public: false },
        { path: "hr/either.md", content: "e", groups: ["admin", "board"] },
        { path: "hr/both.md", content: "b", groups: ["board"] },
        { path: "lazy.txt", pointer: { resolver: "echo", key: "resolved" } },
      ],
      { access },
    );
    await workspace.update({ upsert: [["hr/new.md", "n"]], remove: ["members.md"] });
    expect(await mintlifyView()).toEqual({
      "open.md": { isPublic: true, groups: [], text: numbered(100) },
      "hr/either.md": { isPublic: false, groups: ["admin"], text: "e" },
      "hr/new.md": { isPublic: false, groups: ["admin", "hr"], text: "n" },
    });
    expect(await coldOutput("ls")).toBe("lazy.txt\nopen.md\n");
    expect(await coldOutput("cat hr/*", { groups: ["hr"] })).toBe("n");
    expect(await coldOutput("cat hr/*", { groups: ["hr", "board"] })).toBe("ben");
    expect((await run(await cold({ lazy: { resolvers: { echo: (key) => key } } }), "cat lazy.txt")).stdout).toBe(
      "resolved",
    );
  });

  test("wherever a writer dies, readers see whole pages under the right access, and the next writer mends it", async () => {
    const version = (text, secret) => [
      { path: "page.md", content: numbered(90) + text },
      ...["a.md", "b.md"].map((path) =>
        path === secret ? { path, content: "secret", groups: "staff" } : { path, content: "open" },
      ),
    ];
    const [before, after] = [version("old", "a.md"), version("new", "b.md")];
    for (let dyingAt = 0, isDone = false; !isDone; dyingAt++) {
      const workspace = await indexed(before);
      let writes = 0;
      const isContent = (action, body) => action !== "get" && body?.ids && !body.ids[0].startsWith("__turn__");
      cloud.intercept = async (action, body) => isContent(action, body) && writes++ >= dyingAt && [500, '"down"'];
      isDone = await workspace.index(after).then(
        () => true,
        () => false,
      );
      cloud.intercept = async () => {};
      const { "page.md": page, ...others } = await mintlifyView();
      expect([before[0].content, after[0].content]).toContain(page.text);
      for (const { isPublic, text } of Object.values(others))
        expect(["", isPublic ? "open" : "secret"]).toContain(text);
      expect(await coldOutput("tail -n 1 page.md; ls [ab].md")).toMatch(/^(oldb|newa).md\n$/);
      await workspace.index(after);
      expect(Object.values(await mintlifyView()).map(({ text }) => text)).toEqual(["open", "secret", after[0].content]);
    }
  });

  test("writers at once leave one whole snapshot, and lose no update", async () => {
    name = chroma.newName();
    const writers = await Promise.all([0, 1, 2].map(() => cold()));
    await Promise.all(writers.map((writer, at) => writer.index(["a", "b"].map((path) => [path, `${at}`]))));
    const winner = await coldOutput("cat a");
    await Promise.all(writers.map((writer, at) => writer.update({ upsert: [[`c${at}`, "c"]] })));
    expect(await coldOutput("cat *")).toBe(`${winner}${winner}ccc`);
    expect(
      Object.values(await mintlifyView())
        .map(({ text }) => text)
        .join(""),
    ).toBe(`${winner}${winner}ccc`);
  });

  test("a run that gives no rules does not undo those published meanwhile", async () => {
    name = chroma.newName();
    await expectNewerRulesToLast(await cold(), { defaultAccess: "signed-in" });
  });

  test("writes only what changed, rolls back, collects and removes", async () => {
    const workspace = await indexed(pages);
    expect(await workspace.index(pages)).toMatchObject({ bytesWritten: 0 });
    const [path, text] = pages[0];
    cloud.log = [];
    await workspace.update({ upsert: [[path, "new"]] });
    expect(cloud.log.flatMap(({ action, body }) => (action === "add" ? body.ids : []))).toHaveLength(3);
    await workspace.rollback();
    expect([await coldOutput(`cat ${path}`), (await mintlifyView())[path].text]).toEqual([text, text]);
    expect((await workspace.status()).unusedBytes).toBeGreaterThan(0);
    expect(await workspace.gc({ graceMs: 0 })).toMatchObject({ objects: 2 });
    expect(await workspace.status()).toMatchObject({ files: 60, unusedBytes: 0, previous: undefined });
    await expect(workspace.rollback()).rejects.toThrow(/no earlier snapshot/);
    await workspace.remove();
    expect(await coldOutput("ls")).toMatch(/no documents yet/);
    expect(await (await chroma.collection(name)).count()).toBe(1);
  });

  test("a tree over the quota is sharded for grepfs alone", async () => {
    const files = Array.from({ length: 300 }, () => [randomBytes(60).toString("hex"), ""]);
    await indexed(files);
    expect(await coldOutput("ls | wc -l")).toBe("300\n");
    await expect(mintlifyView()).rejects.toThrow();
    name = chroma.newName();
    await workspaceOf(Object.fromEntries(files), {}, { store: chroma.url(name) });
    expect(Object.keys(await mintlifyView())).toHaveLength(300);
  });

  test("round trips from a cold process", async () => {
    await indexed([...pages, ["big.txt", numbered(20_000)]]);
    const proxy = createProxy(150);
    const workspace = await open({ store: chroma.url(name, await proxy.listen(chroma.port)) });
    const trips = async (script) => {
      await run(workspace, "ls");
      const { cost, exitCode } = await run(workspace, script);
      expect(exitCode).toBe(0);
      return cost;
    };
    await run(workspace, "ls");
    // One of them finds the collection.
    expect(proxy.roundTrips).toBe(3);
    expect(await trips("grep -r 'line 12345 ' .")).toMatchObject({ roundTrips: 2, blocksRead: 1 });
    expect(await trips("cat part[0-3]/*")).toMatchObject({ roundTrips: 1 });
    for (const command of ["head", "tail", "sed -n 1,240p"]) {
      expect((await trips(`${command} big.txt`)).bytesFetched).toBeLessThan(200_000);
    }
    await proxy.close();
  });

  test("a missing or changed chunk is an error, never no match", async () => {
    await indexed([...pages, ["lost.md", "needle\n"], ["edited.md", "text\n"]]);
    const collection = await chroma.collection(name);
    const idOf = async (page) => (await collection.get({ where: { page } })).ids[0];
    await collection.delete({ ids: [await idOf("lost.md")] });
    await upsert(collection, [["test\n", { page: "edited.md" }, await idOf("edited.md")]]);
    for (const script of ["grep -r needle . --exclude edited.md", "cat edited.md"]) {
      expect(await coldOutput(script)).toMatch(/missing or was changed/);
    }
  });

  test("a reader whose snapshot was collected under it does not report no match", async () => {
    const writer = await indexed([...pages, ["a.md", "needle"]], {}, { graceMs: 0 });
    const reader = await cold();
    await run(reader, "ls");
    await writer.update({ upsert: [["a.md", "needle, still"]] });
    const { stdout, stderr } = await run(reader, "grep -r needle");
    expect(stdout + stderr).toMatch(/still|missing/);
  });

  test("a key with no tenant or database asks the server for them", async () => {
    await indexed([["a", ""]]);
    const server = new ChromaServer({ origin: `http://${HOST}:${chroma.port}`, collection: name }, 10_000);
    expect(await server.find()).toMatchObject({ name });
    server.close();
  });

  test("a collection holds one workspace, of a known layout, and is never someone else's", async () => {
    await indexed([["a", "text"]], {}, { name: "acme" });
    await expect((await cold()).index([["b", ""]])).rejects.toThrow(/holds the workspace "acme"/);
    name = (await chroma.create([], { grepfs_layout: 2 })).name;
    expect(await coldOutput("ls")).toMatch(/layout version 2/);
    name = (await chroma.create([])).name;
    await expect((await cold()).index([["b", ""]])).rejects.toThrow(/did not create/);
    name = "";
    expect(await coldOutput("ls")).toMatch(/no collection .*\/default/);
    await (await cold({ name: "named" })).index([["a", "by name"]]);
    expect((await run(await open({ store: await chroma.collection("named"), name: "named" }), "cat a")).stdout).toBe(
      "by name",
    );
  });

  test("the caller's own collection object is written if it is marked for grepfs", async () => {
    const store = await chroma.create([], { grepfs_layout: 1 });
    const workspace = await workspaceOf({ a: "one" }, {}, { store });
    await workspace.update({ upsert: [["a", "two"]] });
    name = store.name;
    expect([await coldOutput("cat a"), (await mintlifyView()).a.text]).toEqual(["two", "two"]);
  });

  test("a collection that is made anew is found again", async () => {
    const workspace = await indexed([["a", "one"]]);
    await run(workspace, "ls");
    await chroma.client.deleteCollection({ name });
    await (await cold()).index([["a", "two"]]);
    await sleep(2000);
    expect((await run(workspace, "cat a")).stdout).toBe("two");
  });

  test("a wrong token is not repeated", async () => {
    const { stderr } = await run(await cold({ storeOptions: { token: "hunter3" } }), "ls");
    expect(stderr).toMatch(/HTTP 403/);
    expect(stderr).not.toMatch(/hunter/);
  });

  test("a server that hangs or dies gives an error in time, and service returns with it", async () => {
    await indexed(pages);
    const workspace = await open({ store: chroma.url(name), storeOptions: { timeoutMs: 1500 } });
    await run(workspace, "ls");
    const search = () => run(workspace, "grep -rl kasi . 2>/dev/null | head -n 1");
    chroma.freeze();
    expect(await search()).toMatchObject({ stdout: "", stderr: expect.stringMatching(/no answer within 1500 ms/) });
    await chroma.kill();
    expect(await search()).toMatchObject({ stdout: "", stderr: expect.stringMatching(/ECONN/) });
    await chroma.start();
    expect(await search()).toMatchObject({ stdout: expect.stringMatching(/page/), exitCode: 0 });
  });
});

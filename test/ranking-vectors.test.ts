import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { startEndpoint, toyModel } from "./support/embedding.js";
import { makeFolder } from "./support/folders.js";
import { WatchedStore } from "./support/watched-store.js";
import { open, run, workspaceOf } from "./support/workspaces.js";

const GARAGE = "# Garage\n\nOpen daily.\n\n## Parking\n\ncar car car\n\n## Prices\n\nLow.\n";
const FILES = { "garage.md": GARAGE, "pets.md": "cat cat\n", "health.md": "doctor\n" };

const best = async (workspace, query) => {
  const { stdout, stderr } = await run(workspace, `search -n1 ${query}`);
  return stdout + stderr;
};
const modesOf = async (workspace) => (await (await workspace.session()).afi.manifest()).search.modes;

afterEach(() => vi.unstubAllEnvs());

describe.each([false, true])("with isolate %s", async (isolate) => {
  const toy = toyModel();
  const workspace = await workspaceOf(FILES, { embed: toy }, { isolate });
  const { afi } = await workspace.session();

  test("search finds what keywords cannot, and the manifest says so", async () => {
    expect(await best(workspace, "automobile")).toBe("garage.md:5:## Parking\n");
    expect((await run(workspace, "true; search -ln1 feline; jq -c .search.modes /.afi/manifest.json")).stdout).toBe(
      'pets.md\n["exact","regex","semantic"]\n',
    );
  });

  test("AFI gives falling scores in [0, 1], with a threshold, a scope, context and pages", async () => {
    const semantic = "feline automobile doctor garage";
    const { matches } = await afi.search({ semantic });
    const scores = matches.map(({ score }) => score);
    expect(scores).toEqual(scores.toSorted((a, b) => b - a));
    expect([scores.length > 3, scores[0] <= 1, scores.at(-1) > 0]).toEqual([true, true, true]);
    expect(await afi.search({ semantic, threshold: scores[1] })).toEqual({ matches: matches.slice(0, 2) });
    const first = await afi.search({ semantic }, { limit: 2 });
    const rest = await afi.search({ semantic }, { cursor: first.next_cursor });
    expect([...first.matches, ...rest.matches, rest.next_cursor]).toEqual([...matches, undefined]);
    expect((await afi.search({ semantic: "car" }, { path: "/garage.md", limit: 1, context: 2 })).matches).toMatchObject(
      [{ path: "/garage.md", line: 7, context: { before: ["## Parking", ""], after: ["", "## Prices"] } }],
    );
    await expect(afi.search({ semantic: "" })).rejects.toMatchObject({ code: "invalid_path" });
  });

  test("a failed embedding is a failure, not a search by keywords", async () => {
    toy.failure = "out of order";
    onTestFinished(() => {
      toy.failure = undefined;
    });
    expect(await run(workspace, "search cat 2>/dev/null | head")).toEqual({
      stdout: "",
      stderr: expect.stringContaining("custom:toy failed: out of order"),
      exitCode: 2,
    });
    await expect(afi.search({ semantic: "cat" })).rejects.toMatchObject({ code: "internal" });
  });
});

test("only changed passages are embedded again", async () => {
  const toy = toyModel();
  const workspace = await workspaceOf(FILES, { embed: toy });
  const embeddedBy = async (work) => {
    toy.texts = [];
    await work();
    return toy.texts;
  };
  const changed = { ...FILES, "garage.md": GARAGE.replace("Open daily.", "Open\nnightly.") };
  expect(await embeddedBy(() => workspace.index(Object.entries(FILES)))).toEqual([]);
  expect(await embeddedBy(() => workspace.index(Object.entries(changed)))).toEqual(["Garage Garage Open nightly."]);
  expect(await best(workspace, "automobile")).toBe("garage.md:6:## Parking\n");
  expect(
    await embeddedBy(() => workspace.update({ upsert: [["moved.md", "cat cat\n"]], remove: ["pets.md"] })),
  ).toEqual([]);
  expect(await best(workspace, "feline")).toBe("moved.md:1:cat cat\n");
  expect(await embeddedBy(() => workspace.index(Object.entries(FILES), { rebuild: true }))).toHaveLength(5);
});

test("a folder that was indexed plainly gains vectors with progress, keeps them under watch, and can drop them", async () => {
  const folder = makeFolder(FILES);
  const workspace = await workspaceOf(folder);
  const [onProgress, onPublish] = [vi.fn(), vi.fn()];
  const watcher = await workspace.watch(folder, { embed: toyModel(), onProgress, onPublish });
  expect(onProgress).toHaveBeenLastCalledWith(expect.objectContaining({ files: 3, totalFiles: 3, embedded: 5 }));
  writeFileSync(join(folder, "pets.md"), "\ndog\n\n# Also\ncat cat cat\n");
  await vi.waitFor(() => expect(onPublish).toHaveBeenCalled(), 10_000);
  await watcher.close();
  expect(await best(workspace, "feline")).toBe("pets.md:4:# Also\n");
  await workspace.index(folder, { embed: false });
  expect([await best(workspace, "feline"), await modesOf(workspace)]).toEqual(["", ["exact", "regex"]]);
});

test("a change writes few bytes, and rollback, gc and remove cover vectors", async () => {
  const store = new WatchedStore();
  const files = Array.from({ length: 1500 }, (_, at) => [`${at}.md`, `${at.toString(26).replace(/\d/g, "q$&z")}\n`]);
  const workspace = await open({ store, embed: toyModel("toy", 384) });
  const full = await workspace.index(files);
  const one = await workspace.update({ upsert: [["7.md", "car\n"]] });
  expect(one.bytesWritten).toBeLessThan(full.bytesWritten / 5);
  await workspace.update({ upsert: [["7.md", "cat\n"]] });
  await workspace.rollback();
  expect(await best(workspace, "automobile")).toBe("7.md:1:car\n");

  for (let at = 10; at < 30; at++) await workspace.update({ upsert: [[`${at}.md`, `doctor ${"x".repeat(at)}\n`]] });
  expect(JSON.parse(await store.readHead("default")).current.vectors.length).toBeLessThan(8);
  await workspace.update({ remove: files.slice(900).map(([path]) => path) });
  await workspace.gc({ graceMs: 0, compact: true });
  expect(store.bytes).toBeLessThan(0.65 * full.bytesWritten);
  expect(await best(await open({ store, embed: toyModel("toy", 384) }), "automobile")).toBe("7.md:1:car\n");
  await workspace.remove();
  expect(store.bytes).toBe(0);
});

test("another model, or none, is an error for readers and writers, and changes nothing", async () => {
  const store = new WatchedStore();
  const writer = await workspaceOf(FILES, { embed: toyModel() }, { store });
  for (const [embed, message] of [
    [toyModel("other"), /come from custom:toy, not custom:other/],
    [undefined, /come from custom:toy, a function that this process was not given/],
    [toyModel("toy", 32), /32 dimensions, and the other vectors have 64/],
  ]) {
    const workspace = await open({ store, embed });
    expect(await best(workspace, "cat")).toMatch(message);
    await expect(workspace.update({ upsert: [["new.md", "new\n"]] })).rejects.toThrow(message);
    await expect(workspace.index([["new.md", "new\n"]])).rejects.toThrow(message);
    expect((await modesOf(workspace)).includes("semantic")).toBe(embed?.model === "toy");
  }
  expect(await best(await open({ store, embed: false }), "cat")).toBe("pets.md:1:cat cat\n");
  await writer.index(Object.entries(FILES), { embed: toyModel("other", 32) });
  expect(await best(writer, "feline")).toBe("pets.md:1:cat cat\n");
});

test("a function with no name is known by what it does", async () => {
  const store = new WatchedStore();
  await workspaceOf(FILES, { embed: toyModel().embed }, { store });
  expect(await best(await open({ store, embed: toyModel().embed }), "feline")).toBe("pets.md:1:cat cat\n");
  const embed = (texts) =>
    toyModel()
      .embed(texts)
      .map((vector) => vector.reverse());
  const other = await open({ store, embed });
  expect(await best(other, "feline")).toMatch(/is not the one that made/);
  await expect(other.update({ upsert: [["new.md", "new\n"]] })).rejects.toThrow(/is not the one that made/);
  await other.index(Object.entries(FILES), { rebuild: true });
  expect(await best(other, "feline")).toBe("pets.md:1:cat cat\n");
});

test.each([
  ["miniLM", /must be "local"/],
  [{ model: "x" }, /embed must be/],
  ["./no-such-model", /folder is missing/],
  ["openai:x", /set GREPFS_EMBED_URL/],
  [() => [[1]], /1 vectors for 5 texts/],
  [(texts) => texts.map(() => [Number.NaN]), /not a list of numbers/],
])("a bad model is refused: %s", async (embed, message) => {
  vi.stubEnv("GREPFS_EMBED_URL", undefined);
  await expect(workspaceOf(FILES, { embed })).rejects.toThrow(message);
});

test("an OpenAI-compatible endpoint serves, and neither its key nor its address is stored or shown", async () => {
  const endpoint = await startEndpoint("key-123");
  onTestFinished(endpoint.close);
  const store = new WatchedStore();
  endpoint.refusals.push(429, 503);
  await workspaceOf(FILES, { embed: { model: "small", url: endpoint.url, apiKey: "key-123" } }, { store });
  expect(endpoint.requests.at(-1)).toMatchObject({ path: "/v1/embeddings", model: "small" });
  const stored = (await store.get([...store.sizes.keys()])).map((object) => inflateSync(object));
  expect(stored.join() + (await store.readHead("default"))).not.toMatch(/key-123|\/v1/);

  const reader = await open({ store });
  vi.stubEnv("GREPFS_EMBED_URL", undefined);
  expect(await modesOf(reader)).not.toContain("semantic");
  vi.stubEnv("GREPFS_EMBED_URL", `${endpoint.url}/embeddings`);
  vi.stubEnv("GREPFS_EMBED_KEY", "key-123");
  expect(await best(reader, "physician")).toBe("health.md:1:doctor\n");
  vi.stubEnv("GREPFS_EMBED_KEY", "key-456");
  expect(await best(reader, "physician")).toMatch(
    /openai:small failed: the endpoint answered HTTP 401: check the API key\n$/,
  );
});

import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openStore } from "../src/stores/open.js";
import { MAX_OBJECT_BYTES } from "../src/stores/store.js";
import { ALL_STORES, describeStores, pages } from "./support/stores.js";
import { open, run } from "./support/workspaces.js";

const hex = (values) => values.map((value) => value && Buffer.from(value).toString("hex"));

describeStores(ALL_STORES, (server) => {
  let store;
  beforeAll(async () => {
    store = await openStore(server.url, true);
  });
  afterAll(() => store.close());
  const openNamed = (name, options = {}) => open({ store: server.url, name, ...options });
  const groupsOf = async (name) => JSON.parse(await store.readHead(name));

  test("a new store is empty", async () => {
    expect(await store.readHead("none")).toBeUndefined();
    expect(await store.workspaces()).toEqual([]);
    expect(await store.get(["a/0"])).toEqual([undefined]);
    await store.delete(["a/0"]);
    const result = await run(await openNamed("none"), "ls");
    expect(result).toMatchObject({ stdout: "", stderr: expect.stringContaining("no documents yet"), exitCode: 2 });
  });

  test("of many writers that race for a head, one wins each round", async () => {
    const writers = await Promise.all(Array.from({ length: 6 }, () => openStore(server.url, true)));
    let head;
    for (let round = 0; round < 10; round++) {
      const won = await Promise.all(writers.map((writer, at) => writer.swapHead("race", head, `${round}:${at}`)));
      expect(won.filter(Boolean)).toHaveLength(1);
      head = `${round}:${won.indexOf(true)}`;
      expect(await store.readHead("race")).toBe(head);
    }
    expect(await store.swapHead("race", head, undefined)).toBe(true);
    await Promise.all(writers.map((writer) => writer.close()));
  });

  test("heads change only from the expected value, under any name", async () => {
    const names = ["123", "null", "a b{c}*", "x'; DROP TABLE grepfs_heads; --", "文書", "Case", "case"];
    for (const name of names) {
      expect(await store.swapHead(name, "1", "2")).toBe(false);
      expect(await store.swapHead(name, undefined, undefined)).toBe(true);
      expect(await store.swapHead(name, undefined, '{ "é": 1 }')).toBe(true);
      expect(await store.swapHead(name, undefined, "3")).toBe(false);
      expect(await store.swapHead(name, "other", undefined)).toBe(false);
      expect(await store.readHead(name)).toBe('{ "é": 1 }');
    }
    expect((await store.workspaces()).sort()).toEqual(names.toSorted());
    for (const name of names) expect(await store.swapHead(name, '{ "é": 1 }', undefined)).toBe(true);
    expect(await store.workspaces()).toEqual([]);
  });

  test("objects come back exactly, in the order asked", async () => {
    const everyByte = Uint8Array.from({ length: 256 }, (_, byte) => byte);
    const likeJson = ["1234", "null", "true"].map((text) => Buffer.from(text, "base64"));
    const values = [everyByte, everyByte.subarray(9, 20), Buffer.alloc(0), Buffer.from("\ufeff123"), ...likeJson];
    await store.put(values.map((value, at) => ({ key: `b/${at}`, value })));
    await store.put([{ key: "b/0", value: everyByte }]);
    const order = [6, 5, 4, 3, 99, 2, 1, 0, 1];
    expect(hex(await store.get(order.map((at) => `b/${at}`)))).toEqual(hex(order.map((at) => values[at])));
    await store.delete(["b/1", "b/99"]);
    expect(hex(await store.get(["b/0", "b/1"]))).toEqual(hex([everyByte, undefined]));
    await store.put([]);
    await store.delete([]);
    expect(await store.get([])).toEqual([]);
  });

  test.each([
    [5000, 20],
    [24, MAX_OBJECT_BYTES + 200],
  ])("takes %i objects of %i bytes in one call", async (count, bytes) => {
    const objects = Array.from({ length: count }, (_, at) => ({ key: `c/${at}`, value: randomBytes(bytes) }));
    const keys = objects.map(({ key }) => key);
    await store.put(objects);
    const values = await store.get(keys);
    expect(objects.filter(({ value }, at) => !value.equals(values[at]))).toHaveLength(0);
    await store.delete(keys);
    expect((await store.get(keys)).filter(Boolean)).toHaveLength(0);
  });

  test("another process reads what was indexed, under its access rules", async () => {
    const binary = randomBytes(700_000);
    const documents = [...pages(20), ["open.md", "use OAuth\n"], ["staff/plan.md", "oauth plan\n"], ["image", binary]];
    await (await openNamed("docs")).index(documents, { access: [{ path: "staff/**", groups: ["staff"] }] });
    const reader = await openNamed("docs");
    expect((await run(reader, "grep -rniI auth .")).stdout).toBe("./open.md:1:use OAuth\n");
    expect((await run(reader, "grep -rliI auth .", { groups: ["staff"] })).stdout).toBe("./open.md\n./staff/plan.md\n");
    expect(binary.equals((await run(reader, "cat image")).stdoutBytes)).toBe(true);
  });

  test("two indexers at once leave one whole snapshot", async () => {
    const versions = ["first", "second"].map((mark) =>
      pages(30).map(([path, text]) => [path, `version ${mark}\n${text}`]),
    );
    await Promise.all(versions.map(async (documents) => (await openNamed("both")).index(documents)));
    const { stdout } = await run(await openNamed("both"), "grep -rh ^version .");
    expect(["version first\n".repeat(30), "version second\n".repeat(30)]).toContain(stdout);
  });

  test("replaced data is collected", async () => {
    const workspace = await openNamed("collected");
    await workspace.index(pages(5));
    const { current } = await groupsOf("collected");
    await workspace.index([["only.md", "new\n"]]);
    await workspace.gc({ graceMs: 0 });
    expect(await store.get([`${current.id}/0`, `${current.segments[0]}/1`])).toEqual([undefined, undefined]);
    expect((await run(await openNamed("collected"), "cat *")).stdout).toBe("new\n");
  });

  test.each([
    ["missing", (key) => store.delete([key]), "lacks data"],
    ["damaged", (key) => store.put([{ key, value: Buffer.from("junk") }]), "damaged"],
  ])("%s data is an error, never an answer", async (name, spoil, message) => {
    await (await openNamed(name)).index([["a.md", "needle\n"]]);
    await spoil(`${(await groupsOf(name)).current.segments[0]}/1`);
    const reader = await openNamed(name);
    for (const script of ["grep -r needle . 2>/dev/null | head -1", "cat a.md", "read line < a.md"]) {
      expect(await run(reader, script)).toMatchObject({
        stdout: "",
        stderr: expect.stringContaining(message),
        exitCode: 2,
      });
    }
  });
});

import { deflateSync, inflateSync } from "node:zlib";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { GrepfsError, MemoryStore, openWorkspace } from "../src/index.js";
import { Script } from "../src/shell/script.js";
import { JAVASCRIPT_ERROR, runs } from "./support/fuzz.js";
import { run, workspaceOf } from "./support/workspaces.js";

const rows = (count) => Array.from({ length: count }, (_, row) => `row ${row} é\n`).join("");
const DOCUMENTS = [
  { path: "a/long.md", content: rows(1500), url: "https://example.com/long" },
  { path: "a/b/staff.md", content: "row secret\n", groups: ["staff"] },
  { path: "bin", content: Buffer.from("row\0\xff", "latin1") },
  { path: "empty", content: "" },
  { path: "z.md", content: rows(3) },
];
const SCRIPTS = [
  "ls -lR",
  "tree -sD",
  "grep -rn -C1 'row 7' .",
  "rg -c '[0-9]{4}'",
  "search row",
  "url a/long.md",
  "tail -n 2 a/long.md z.md",
  "sed -n 900p a/long.md",
  "wc a/long.md bin empty z.md",
];

const original = new MemoryStore();
await workspaceOf(DOCUMENTS, {}, { store: original });
const HEAD = await original.readHead("default");
const { groups, current } = JSON.parse(HEAD);
const KEYS = Object.entries(groups).flatMap(([id, { objects }]) =>
  Array.from({ length: objects }, (_, at) => `${id}/${at}`),
);
const OBJECTS = (await original.get(KEYS)).map((value, at) => ({ key: KEYS[at], value }));
const failures = vi.spyOn(Script.prototype, "fail");

/** Reads, updates and collects a copy of the store that has this head and these objects in place of its own. */
async function expectAnswersOrErrors(head, changed = []) {
  const store = new MemoryStore();
  await store.put([...OBJECTS, ...changed]);
  await store.swapHead("default", undefined, head);
  const workspace = await openWorkspace({ store, limits: { timeoutMs: 5000 } });
  const { afi } = await workspace.session({ groups: ["staff"] });
  failures.mockClear();
  for (const script of SCRIPTS) expect((await run(workspace, script)).stderr, script).not.toMatch(JAVASCRIPT_ERROR);
  for (const [{ code, message }] of failures.mock.calls) expect(code, message).not.toMatch(/internal|timeout/);
  for (const call of [
    () => afi.list("/a"),
    () => afi.read("/a/long.md").then(({ bytes }) => expect(bytes.length).toBeLessThan(1e6)),
    () => workspace.status(),
    () => workspace.update({ upsert: [["new.md", "new\n"]] }),
    () => workspace.gc({ graceMs: 0, compact: true }),
    () => workspace.remove(),
  ]) {
    await call().catch((error) => {
      if (!(error instanceof GrepfsError) || JAVASCRIPT_ERROR.test(error.message)) throw error.cause ?? error;
    });
  }
  await workspace.close();
}

const ODD_VALUES = fc.constantFrom(
  undefined,
  null,
  true,
  -1,
  0,
  1.5,
  2 ** 31,
  2 ** 53,
  "",
  "x",
  "__proto__",
  [],
  [null],
  [[1]],
  {},
);

/** The JSON with one value, at any depth, replaced. */
function withOddValue(json) {
  let count = 0;
  JSON.parse(json, (_, value) => ++count && value);
  return fc.tuple(fc.noBias(fc.nat(count - 2)), ODD_VALUES).map(([place, odd]) => {
    let seen = 0;
    return JSON.stringify(JSON.parse(json, (_, value) => (seen++ === place ? odd : value)));
  });
}

const contentOf = (key) => inflateSync(OBJECTS.find((object) => object.key === key).value);
const expectOfContent = (key, content) => expectAnswersOrErrors(HEAD, [{ key, value: deflateSync(content) }]);

test("a damaged head", () =>
  fc.assert(
    fc.asyncProperty(withOddValue(HEAD), (head) => expectAnswersOrErrors(head)),
    runs(100),
  ));

test("a damaged manifest header", async () => {
  const key = `${current.id}/0`;
  const content = contentOf(key);
  const length = content.readUInt32LE(0);
  const property = fc.asyncProperty(withOddValue(content.toString("utf8", 8, 8 + length)), (json) => {
    const section = Buffer.alloc(8 + 8 * Math.ceil(json.length / 8));
    section.writeUInt32LE(section.write(json, 8));
    return expectOfContent(key, Buffer.concat([section, content.subarray(8 + 8 * Math.ceil(length / 8))]));
  });
  await fc.assert(property, runs(60));
});

const segment = KEYS.filter((key) => key.startsWith(current.segments[0]));

test.each([
  ["manifest", KEYS.filter((key) => key.startsWith(current.id))],
  ["segment table", segment.slice(0, 1)],
  ["pack or shard", segment.slice(1)],
])("a damaged %s whose checksum passes", async (_, keys) => {
  const edit = fc.tuple(fc.noBias(fc.nat()), fc.constantFrom(0, 1, 2, 0x0a, 0x2e, 0x2f, 0x40, 0x7f, 0x80, 0xff));
  const property = fc.asyncProperty(
    fc.constantFrom(...keys),
    fc.array(edit, { minLength: 1, maxLength: 3 }),
    (key, edits) => {
      const content = contentOf(key);
      for (const [place, byte] of edits) content[place % content.length] = byte;
      return expectOfContent(key, content);
    },
  );
  await fc.assert(property, runs(80));
});

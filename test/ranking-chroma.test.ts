import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasChroma, startChroma } from "./support/chroma.js";
import { startCloudFront } from "./support/chroma-cloud.js";
import { toyModel, vectorOf } from "./support/embedding.js";
import { open, run } from "./support/workspaces.js";

const GARAGE = ["# Garage\n\nOpen daily, é.\n\nRoom for one ", "car\nand no more car\n"];
const PUBLIC = { garage: GARAGE, pets: ["cat\n"] };
for (let at = 0; at < 20; at++) PUBLIC[`filler/${at}`] = [`${"word ".repeat(at)}number${"x".repeat(at)}\n`];
/** Nearer to "automobile" than any public chunk, and more than one reply holds. Equal vectors would break up Chroma's graph. */
const SECRET = {
  secret: Array.from({ length: 320 }, (_, at) => `car car ${String.fromCharCode(97 + (at % 26), 97 + at / 26)}\n`),
};

describe.skipIf(!hasChroma())("search on Chroma", () => {
  let chroma;
  let cloud;
  beforeAll(async () => {
    chroma = await startChroma();
    cloud = await startCloudFront(chroma.port);
  });
  afterAll(() => Promise.all([cloud?.close(), chroma?.stop()]));

  async function collectionOf(pages, { space = "cosine", listed = Object.keys(pages), embeddingFunction = null } = {}) {
    const configuration = { hnsw: { space } };
    const collection = await chroma.client.createCollection({
      name: chroma.newName(),
      configuration,
      embeddingFunction,
    });
    const tree = Object.fromEntries(
      listed.map((page) => [page, page === "secret" ? { groups: ["staff"] } : { isPublic: true }]),
    );
    const rows = Object.entries(pages).flatMap(([page, chunks]) =>
      chunks.map((text, chunk_index) => [`${page}:${chunk_index}`, text, { page, chunk_index }]),
    );
    rows.push(["__path_tree__", JSON.stringify(tree), { kind: "tree" }]);
    const [ids, documents, metadatas] = [0, 1, 2].map((field) => rows.map((row) => row[field]));
    await collection.add({ ids, documents, metadatas, embeddings: documents.map((text) => vectorOf(text)) });
    return collection;
  }

  const throughCloud = ({ name }) => open({ store: chroma.url(name, cloud.port), embed: toyModel() });
  const matchesOf = async (workspace, semantic) => (await (await workspace.session()).afi.search({ semantic })).matches;

  test.each(["cosine", "l2", "ip"])(
    "uses the collection's vectors and %s distance, and gives real lines",
    async (space) => {
      const workspace = await throughCloud(await collectionOf(PUBLIC, { space }));
      expect((await run(workspace, "search -n1 automobile")).stdout).toBe("garage.mdx:5:Room for one car\n");
      const cosine = vectorOf("car").reduce((sum, value, at) => sum + value * vectorOf(GARAGE[1])[at], 0);
      const [{ score }] = await matchesOf(workspace, "automobile");
      expect(score).toBeCloseTo(space === "l2" ? 1 / (3 - 2 * cosine) : cosine, 4);
    },
  );

  test("hidden and unlisted pages take no place, within Chroma Cloud's quotas", async () => {
    const expected = await matchesOf(await throughCloud(await collectionOf(PUBLIC)), "automobile");
    const restricted = await throughCloud(await collectionOf({ ...PUBLIC, ...SECRET }));
    cloud.log.length = 0;
    expect(await matchesOf(restricted, "automobile")).toEqual(expected);
    expect(cloud.log.filter(({ action, reply }) => action === "query" && reply.includes("secret"))).toEqual([]);
    expect((await run(restricted, "search -ln1 automobile", { groups: ["staff"] })).stdout).toBe("secret.mdx\n");
    const unlisted = await collectionOf({ ...PUBLIC, ...SECRET }, { listed: Object.keys(PUBLIC) });
    expect(await matchesOf(await throughCloud(unlisted), "automobile")).toEqual(expected);
  });

  test("a client's embedding function serves, and with no model it ranks by keywords", async () => {
    const collection = await collectionOf(PUBLIC, {
      embeddingFunction: { generate: async (texts) => toyModel().embed(texts) },
    });
    expect((await run(await open({ store: collection }), "search -ln1 feline")).stdout).toBe("pets.mdx\n");
    const plain = await open({ store: chroma.url(collection.name, cloud.port) });
    expect((await run(plain, "search 'feline opening'")).stdout).toBe("garage.mdx:3:Open daily, é.\n");
    expect((await (await plain.session()).afi.manifest()).search.modes).not.toContain("semantic");
  });

  test("a model of another size is an error", async () => {
    const workspace = await open({ store: chroma.url((await collectionOf(PUBLIC)).name), embed: toyModel("toy", 8) });
    expect(await run(workspace, "search cat")).toMatchObject({
      stderr: expect.stringMatching(/8 dimensions/),
      exitCode: 2,
    });
  });

  test("a collection that grepfs writes takes no vectors, and ranks by keywords", async () => {
    const workspace = await open({ store: chroma.url(chroma.newName()) });
    const files = [["a.md", "one\ntwo cats\n"]];
    await expect(workspace.index(files, { embed: "local" })).rejects.toThrow("writes no vectors to Chroma");
    await workspace.index(files);
    expect((await run(workspace, "search cat")).stdout).toBe("a.md:2:two cats\n");
  });
});

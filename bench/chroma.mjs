// Usage: node bench/chroma.mjs FOLDER PORT [ROUNDS] [OWN_PORT]
// Times grep on one collection, in 1,000-character chunks, on an otherwise empty Chroma server at 127.0.0.1:PORT.
// With OWN_PORT, grepfs reads a collection that it wrote itself, on a second such server.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ChromaClient } from "chromadb";
import { Bash } from "just-bash";
import { openWorkspace } from "../dist/index.js";
import { listFiles } from "./corpus.mjs";
import { median, printTable, timed } from "./figures.mjs";
import { makeQueries } from "./queries.mjs";

const CHUNK_CHARACTERS = 1000;
const WARM_UP_ROUNDS = 4;
/** Stock just-bash takes many seconds on these. */
const SKIPPED_KINDS = ["no literal", "\\w+_word"];

const [folder, port, rounds = 3, ownPort] = process.argv.slice(2);
const paths = listFiles(folder).filter((path) => /\.(mdx?|rst|txt)$/.test(path));
const client = new ChromaClient({ host: "127.0.0.1", port: Number(port) });
const collection = await client.getOrCreateCollection({ name: "grepfs-bench", embeddingFunction: null });
if ((await collection.count()) === 0) await fill();
const open = () => openWorkspace({ store: `chroma://127.0.0.1:${ownPort ?? port}/grepfs-bench?refreshMs=1000000000` });

const preloaded = await open();
if (ownPort) await preloaded.index(paths.map((path) => [path, readFileSync(join(folder, path))]));
await preloaded.preload();
const results = [];
const queries = makeQueries(folder, paths, WARM_UP_ROUNDS + Number(rounds), 1).map((round) =>
  round
    .filter(({ kind }) => !SKIPPED_KINDS.includes(kind))
    .map(({ kind, grep }) => ({ kind, script: grep.replace("-rIE", "-rE") })),
);
// Other queries, so that neither side is timed while V8 compiles it.
for (const { script } of queries.splice(0, WARM_UP_ROUNDS).flat()) {
  await publishedDesign(script, new Map());
  await timeSearch(preloaded, script);
}
// In a pass of their own, or they would pay for collecting just-bash's garbage.
const warmTimes = [];
for (const { script } of queries.flat()) warmTimes.push(await timeSearch(preloaded, script));
for (const { kind, script } of queries.flat()) {
  const pages = new Map();
  const workspace = await open();
  const times = [
    (await timed(() => publishedDesign(script, pages))).ms,
    await timeSearch(workspace, script),
    (await timed(() => publishedDesign(script, pages))).ms,
    warmTimes.shift(),
  ];
  results.push({ kind, figures: [...times, times[0] / times[1], times[2] / times[3]] });
  await workspace.close();
}
await preloaded.close();

const rowOf = (name, chosen) => [name, ...chosen[0].figures.map((_, at) => median(chosen.map((r) => r.figures[at])))];
const kinds = [...new Set(results.map(({ kind }) => kind))];
printTable(
  "grep on Chroma, median ms",
  ["query", "ChromaFs cold", "grepfs cold", "ChromaFs warm", "grepfs warm", "cold, times faster", "warm, times faster"],
  [
    ...kinds.map((name) =>
      rowOf(
        name,
        results.filter(({ kind }) => kind === name),
      ),
    ),
    rowOf("all", results),
  ],
);

/** Neither side is timed while it reads the tree. */
async function timeSearch(workspace, script) {
  const session = await workspace.session();
  await session.exec("ls");
  const { ms, value } = await timed(() => session.exec(script));
  if (value.exitCode > 1) throw new Error(`${script}: ${value.stderr}`);
  return ms;
}

/** ChromaFs as Mintlify describes it: filter chunks, prefetch their pages into `pages`, and run just-bash's grep. */
async function publishedDesign(script, pages) {
  const [, flags, pattern] = /^grep -rE (\S+) '(.*)' \.$/.exec(script);
  const isFixed = /^[\w ]+$/.test(pattern) && !flags.includes("i");
  const whereDocument = isFixed ? { $contains: pattern } : { $regex: (flags.includes("i") ? "(?i)" : "") + pattern };
  const hits = await collection.get({ whereDocument, include: ["metadatas"] });
  const slugs = [...new Set(hits.metadatas.flatMap((metadata) => metadata?.page ?? []))];
  const lacking = slugs.filter((slug) => !pages.has(slug));
  if (lacking.length > 0) {
    const { documents, metadatas } = await collection.get({ where: { page: { $in: lacking } } });
    for (const slug of lacking) pages.set(slug, []);
    for (const [at, { page, chunk_index }] of metadatas.entries()) pages.get(page)[chunk_index] = documents[at];
  }
  if (slugs.length === 0) return;
  const files = Object.fromEntries(slugs.map((slug) => [`/docs/${slug}`, pages.get(slug).join("")]));
  await new Bash({ files, cwd: "/docs" }).exec(script);
}

async function fill() {
  const tree = Object.fromEntries(paths.map((path) => [path, { isPublic: true, groups: [] }]));
  await collection.add({ ids: ["__path_tree__"], documents: [JSON.stringify(tree)], embeddings: [[0]] });
  const chunks = paths.flatMap((page) => {
    const texts = readFileSync(join(folder, page), "utf8").match(new RegExp(`.{1,${CHUNK_CHARACTERS}}`, "gsu")) ?? [];
    return texts.map((text, chunk_index) => ({ text, metadata: { page, chunk_index } }));
  });
  for (let start = 0; start < chunks.length; start += 1000) {
    const batch = chunks.slice(start, start + 1000);
    await collection.add({
      ids: batch.map((_, at) => String(start + at)),
      documents: batch.map(({ text }) => text),
      metadatas: batch.map(({ metadata }) => metadata),
      embeddings: batch.map((_, at) => [start + at]),
    });
  }
}

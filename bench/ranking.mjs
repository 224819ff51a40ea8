import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { noCost } from "../dist/backend/backend.js";
import { Deadline } from "../dist/deadline.js";
import { MemoryStore, openWorkspace } from "../dist/index.js";
import { bestPlaces } from "../dist/rank/evidence.js";
import { scoreVectors } from "../dist/rank/vectors.js";
import { quote } from "../dist/shell/syntax.js";
import { printTable } from "./figures.mjs";

const USAGE = `Usage: node bench/ranking.mjs FOLDER [options]
FOLDER is a checkout of github.com/mintlify/docs.
  --store URL    keeps the vectors for the next run (default: memory)
  --embed MODEL  default: local
  --whole        index the translations and data files too, not only the English pages
  --verbose      print each miss on stderr`;

const TOP = 5;
const ENGLISH_PAGES = { exclude: ["{es,fr,zh}/**", "snippets/{es,fr,zh}/**", "**/*.{json,yaml,yml,js,jsx,css}"] };

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    store: { type: "string" },
    embed: { type: "string", default: "local" },
    whole: { type: "boolean" },
    verbose: { type: "boolean" },
  },
});
if (positionals.length !== 1) {
  console.error(USAGE);
  process.exit(2);
}

const place = { store: options.store ?? new MemoryStore(), name: options.whole ? "whole" : "english" };
const workspace = await openWorkspace(place);
await workspace.index(positionals[0], { ...(!options.whole && ENGLISH_PAGES), embed: options.embed });
const withoutVectors = await openWorkspace({ ...place, embed: false });
const ways = {
  keywords: await bySearch(withoutVectors),
  vectors: await byVectors(workspace),
  both: await bySearch(workspace),
};

const questions = readQuestions();
for (const question of questions) {
  for (const [way, rank] of Object.entries(ways)) {
    const top = await rank(question.text);
    question[way] = question.pages.some((page) => top.includes(`${page}.mdx`));
    if (options.verbose && !question[way]) console.error(`${way}: ${question.text}\n  ${top.join(" ")}`);
  }
}
const rows = ["topic", "detail", "all"].flatMap((kind) =>
  ["tuning", "held out", "all"].map((part) => {
    const some = questions.filter((each) => [each.kind, "all"].includes(kind) && [each.part, "all"].includes(part));
    const found = Object.keys(ways).map((way) => some.filter((each) => each[way]).length);
    return [kind, part, `${some.length}`, ...found.map((n) => `${n} (${Math.round((100 * n) / some.length)}%)`)];
  }),
);
printTable(`An answering page in the top ${TOP}`, ["kind", "part", "questions", ...Object.keys(ways)], rows);
await withoutVectors.close();
await workspace.close();

function readQuestions() {
  const found = [];
  let kind;
  for (const line of readFileSync(new URL("ranking-questions.tsv", import.meta.url), "utf8").split("\n")) {
    kind = /^# (\w+):/.exec(line)?.[1] ?? kind;
    const [text, pages] = line.split("\t");
    if (pages)
      found.push({ text, pages: pages.split(" "), kind, part: found.length % 3 === 2 ? "held out" : "tuning" });
  }
  return found;
}

async function bySearch(workspace) {
  const session = await workspace.session();
  return async (text) => {
    const { stdout, stderr } = await session.exec(`search -l -n ${TOP} ${quote(text)}`);
    if (stderr) throw new Error(stderr);
    return stdout.trim().split("\n");
  };
}

/** No option ranks by vectors alone, so this calls that half of the ranker. */
async function byVectors(workspace) {
  const { tree, vectors } = await (await workspace.session()).reader.current(noCost());
  return async (text) => {
    const query = await vectors.embedQuery(text, 60_000);
    const { scores } = await scoreVectors(vectors, tree.files, query, {}, new Deadline(Infinity), noCost());
    return bestPlaces(scores, TOP).map((place) => tree.files[place].path.slice(1));
  };
}

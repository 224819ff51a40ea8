// What each generation of the documents holds, and so the right answer to each question, worked out without grepfs.
import { seededRandom } from "../corpus.mjs";

export const GROUPS = ["red", "green", "blue", "gold"];
const PAGES = 120;
const TOPICS = 12;

const pathOf = (page) => `part${page % 5}/page${String(page).padStart(3, "0")}.txt`;

/** A tenth of the pages change in each generation and a few are absent. Every page's access is drawn again. */
export function documentsOf(seed, generation) {
  const { below, pick } = seededRandom(seed * 100_003 + generation * 7919);
  const pages = Array.from({ length: PAGES }, (_, page) => {
    const edition = Math.floor((generation + page) / 10);
    const line = (row) =>
      `${row % 90 === 0 ? `topic${(page + row) % TOPICS}x` : "plain"} row ${row} of page ${page}, edition ${edition}\n`;
    const content = Array.from({ length: 50 + 3 * page }, (_, row) => line(row)).join("");
    return { path: pathOf(page), content, groups: below(3) === 0 ? undefined : [pick(GROUPS)] };
  });
  return [{ path: "generation", content: `${generation}\n` }, ...pages.filter(() => below(20) > 0)].sort((a, b) =>
    a.path < b.path ? -1 : 1,
  );
}

export const visibleTo = (documents, groups) =>
  documents.filter((document) => document.groups?.some((group) => groups.includes(group)) ?? true);

/** A request, and `answer(visible)`: its output, or undefined for "no such file". */
export function makeQuestion({ below, pick }) {
  const [path, topic] = [pathOf(below(PAGES)), `topic${below(TOPICS)}x`];
  const read = (visible) => visible.find((document) => document.path === path)?.content;
  const list = (documents) => documents.map((document) => `./${document.path}\n`).join("");
  const holding = (visible) => visible.filter(({ content }) => content.includes(topic));
  const matches = (visible) =>
    holding(visible)
      .flatMap((document) =>
        document.content.match(new RegExp(`${topic}.*\n`, "g")).map((line) => `./${document.path}:${line}`),
      )
      .join("");
  return pick([
    { command: `grep -r ${topic} .`, answer: matches },
    { command: `rg ${topic} .`, answer: matches },
    { command: "find . -type f", answer: list },
    { command: `cat ${path}`, answer: read },
    { route: `/afi/read?path=/${path}`, answer: read },
    {
      command: `cat generation; grep -rl ${topic} .; cat generation`,
      answer: (visible) => visible[0].content + list(holding(visible)) + visible[0].content,
    },
  ]);
}

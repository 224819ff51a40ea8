import { sampleText, seededRandom } from "./corpus.mjs";

/** Each takes a number from 0 to 3, so that no pattern is run twice. */
const WITHOUT_LITERAL = [
  (n) => `[0-9]{${n + 2}}-[0-9]{2}`,
  (n) => `\\b[A-Z]{${n + 9},}\\b`,
  (n) => `[a-f0-9]{${4 * n + 16}}`,
  (n) => `^[A-Z][a-z]{${n + 3},} [A-Z][a-z]+$`,
  (n) => `\\w{${4 * n + 36},}`,
  (n) => `^.{${20 * n + 140},}$`,
  (n) => `([0-9]{1,${n + 2}}[.]){3}[0-9]{1,3}`,
  (n) => `[a-z]{${n + 7},}[A-Z][a-z]+[0-9]`,
];

/** Common words are the 200 that are in most files; middling ones, the next 2,800; rare ones, the rest. */
function kinds({ common, middling, rare, lines }, { pick, below }) {
  const phrase = () => /(?:\b[a-z]{3,} ){3}[a-z]{3,}\b/.exec(pick(lines))[0].split(" ");
  let turn = below(WITHOUT_LITERAL.length);
  return {
    "rare word": () => ["-n", pick(rare)],
    "middling word": () => ["-n", pick(middling)],
    "common word": () => ["-n", pick(common)],
    phrase: () => ["-n", phrase().slice(below(3)).join(" ")],
    "-i": () => ["-ni", pick(middling)],
    "-w": () => ["-nw", pick(middling)],
    "-l": () => ["-l", pick(pick([common, middling]))],
    "-C2": () => ["-nC2", pick(middling)],
    alternation: () => ["-n", [pick(middling), pick(rare), pick(rare)].join("|")],
    "a.*b": () => ["-n", phrase().toSpliced(1, 2).join(".*")],
    "\\w+_word": () => ["-n", `\\w+_${pick(middling).toLowerCase()}`],
    "no literal": () => ["-n", WITHOUT_LITERAL[turn++ % WITHOUT_LITERAL.length](below(4))],
  };
}

/** Rounds of one query of each kind, none repeated. `grep` and `rg` are the same search in each tool's words. */
export function makeQueries(folder, paths, rounds, seed) {
  const random = seededRandom(seed);
  const makers = Object.entries(kinds(sampleText(folder, paths, random), random));
  const used = new Set();
  return Array.from({ length: rounds }, () =>
    makers.map(([kind, make]) => {
      let [flags, pattern] = make();
      for (let tries = 0; used.has(pattern) && tries < 100; tries++) [flags, pattern] = make();
      used.add(pattern);
      return { kind, grep: `grep -rIE ${flags} '${pattern}' .`, rg: `rg -uu ${flags} '${pattern}' .` };
    }),
  );
}

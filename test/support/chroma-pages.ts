import fc from "fast-check";

const SYLLABLES = [
  "ka",
  "si",
  "Lo",
  "mun",
  "TE",
  "ri",
  "é",
  "漢",
  "😀",
  "İ",
  "ſ",
  "\u212a",
  "_",
  "-",
  "(",
  "]",
  "^",
  "\\",
  ".",
];
const word = fc.array(fc.constantFrom(...SYLLABLES), { minLength: 1, maxLength: 4 }).map((parts) => parts.join(""));
const line = fc.array(word, { maxLength: 12 }).map((words) => `${words.join(" ")}\n`);
const page = fc.array(line, { minLength: 3, maxLength: 10 }).map((lines) => lines.join(""));

/** Seeded text by slug, with letters that fold oddly and characters that mean something in a regex. */
export function samplePages(count) {
  return Object.fromEntries(
    fc.sample(page, { seed: 3, numRuns: count }).map((text, at) => [`part${at % 5}/page${at}`, text]),
  );
}

/** Phrases from one line each, that lie across a multiple of `step` characters. */
export function phrasesAcrossEdges(pages, step, count) {
  const phrases = Object.values(pages).flatMap((text, at) => {
    const edge = step * Math.ceil(40 / step);
    const phrase = [...text].slice(edge - 1 - ((at * 5) % 17), edge + 1 + ((at * 3) % 13)).join("");
    return phrase.length > 3 && !phrase.includes("\n") ? [phrase] : [];
  });
  return phrases.slice(0, count);
}

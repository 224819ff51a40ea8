import type { Deadline } from "../deadline.js";
import type { Evidence, ScoredPassage } from "./evidence.js";
import { Findings, keyOf, type PageIndex } from "./page-index.js";
import type { QueryTerm } from "./terms.js";

const SHARES = { whole: 0.4, best: 0.35, title: 0.25 };
const SATURATION = 1.2;
/** Passages are cut to about one size, so their usual length is a constant. */
const USUAL_PASSAGE_BYTES = 600;

interface KeywordEvidence extends Evidence {
  /** By term: its weight times its rarity. They add up to 1. */
  readonly weights: ReadonlyMap<string, number>;
}

/** BM25's reward for a count, scaled to stay under 1. */
function saturate(count: number, relativeLength: number, lengthMatters: number): number {
  return count / (count + SATURATION * (1 - lengthMatters + lengthMatters * relativeLength));
}

/**
 * BM25 over three fields of a file: all of it, its best passage, and its title. Every statistic comes from the files
 * given, and none depends on whether a file without the terms happens to have an index.
 */
export async function scoreKeywords(
  pages: readonly (PageIndex | undefined)[],
  terms: readonly QueryTerm[],
  deadline: Deadline,
): Promise<KeywordEvidence> {
  const keys = terms.map(({ text }) => keyOf(text));
  const filesWith = terms.map(() => 0);
  /** For each term of each matching file: the term, its count in the title, and where its pairs in `found` end. */
  const matches: number[] = [];
  const found = new Findings();
  const firstMatch = new Uint32Array(pages.length + 1);
  let [matchingFiles, matchingBytes] = [0, 0];
  for (let place = 0; place < pages.length; place++) {
    const page = pages[place];
    for (let term = 0; page && term < keys.length; term++) {
      const before = found.length;
      const about = page.find(keys[term], found);
      if (about === 0 && found.length === before) continue;
      filesWith[term]++;
      matches.push(term, about, found.length);
    }
    firstMatch[place + 1] = matches.length;
    if (page && matches.length > firstMatch[place]) {
      matchingFiles++;
      matchingBytes += page.size;
    }
    if (place % 64 === 63) await deadline.pause();
  }
  const rarities = filesWith.map((count, term) => {
    return terms[term].weight * Math.log(1 + (pages.length - count + 0.5) / (count + 0.5));
  });
  const total = rarities.reduce((sum, rarity) => sum + rarity, 0);
  const weights = rarities.map((rarity) => rarity / total);

  const { pairs } = found;
  let byPassage = new Float64Array(0);
  /** Also leaves the score of each of the file's passages in `byPassage`. */
  const scoreFile = (place: number): number => {
    const { starts, ends, size } = pages[place] as PageIndex;
    if (byPassage.length < starts.length) byPassage = new Float64Array(2 * starts.length);
    else byPassage.fill(0, 0, starts.length);
    let [whole, best, title] = [0, 0, 0];
    for (let match = firstMatch[place]; match < firstMatch[place + 1]; match += 3) {
      const weight = weights[matches[match]];
      let count = 0;
      for (let at = match === 0 ? 0 : matches[match - 1]; at < matches[match + 2]; at += 2) {
        const passage = pairs[at];
        count += pairs[at + 1];
        byPassage[passage] +=
          weight * saturate(pairs[at + 1], (ends[passage] - starts[passage]) / USUAL_PASSAGE_BYTES, 0.5);
        best = Math.max(best, byPassage[passage]);
      }
      whole += weight * saturate(count, (size * matchingFiles) / matchingBytes, 0.75);
      title += weight * saturate(matches[match + 1], 1, 0);
    }
    return SHARES.whole * whole + SHARES.best * best + SHARES.title * title;
  };
  const scores = new Float64Array(pages.length);
  for (let place = 0; place < pages.length; place++) {
    if (firstMatch[place + 1] > firstMatch[place]) scores[place] = scoreFile(place);
    if (place % 64 === 63) await deadline.pause();
  }
  const passagesOf = (place: number): ScoredPassage[] => {
    if (scores[place] === 0) return [];
    scoreFile(place);
    const { starts, ends } = pages[place] as PageIndex;
    const passages: ScoredPassage[] = [];
    for (let at = 0; at < starts.length; at++) {
      if (byPassage[at] > 0) passages.push({ start: starts[at], end: ends[at], score: byPassage[at] });
    }
    return passages.length > 0 ? passages : [{ start: starts[0], end: ends[0], score: scores[place] }];
  };
  return { scores, passagesOf, weights: new Map(terms.map(({ text }, term) => [text, weights[term]])) };
}

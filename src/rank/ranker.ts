import type { Block, ContentSource, Cost } from "../backend/backend.js";
import type { RankedLine, RankQuery } from "../backend/ranking.js";
import { Deadline } from "../deadline.js";
import type { FileEntry } from "../tree/entry.js";
import { bestLine } from "./best-line.js";
import { bestPlaces, type Evidence, type ScoredPassage } from "./evidence.js";
import { scoreKeywords } from "./keywords.js";
import { type Identify, Pages } from "./pages.js";
import { queryTermsOf } from "./terms.js";
import { translationsAmong } from "./translations.js";
import { scoreVectors, type VectorSource } from "./vectors.js";

/** The best files by keywords, whose vectors are compared in full. */
const FAVOURED_FILES = 30;
/** Models differ in how similar they find unrelated texts, so the file at this rank stands for that. */
const BACKGROUND_RANK = 100;
const KEYWORD_WEIGHT = 2;
/** A query of a word or two is most often a name, which a model knows nothing of. */
const LOOKUP_WEIGHT = 8;
/** A translation, or a further passage of a file, keeps this much of its score, so that one page does not crowd out the rest. */
const REPEAT_DISCOUNT = 0.5;
/** Larger files are read only where their passages are. */
const MAX_BYTES_READ_WHOLE = 128 * 1024;

interface Hit extends ScoredPassage {
  readonly place: number;
}

interface Weighted {
  readonly evidence: Evidence;
  readonly weight: number;
}

/** Ranks the files of one snapshot by keywords, and by vectors where it has them. */
export class Ranker {
  private readonly pages: Pages;

  constructor(
    identify: Identify,
    private readonly vectors?: VectorSource,
  ) {
    this.pages = new Pages(identify);
  }

  async rank(files: readonly FileEntry[], query: RankQuery, cost: Cost, content: ContentSource): Promise<RankedLine[]> {
    const vectors = this.vectors?.appliesTo(query.text) ? this.vectors : undefined;
    const deadline = new Deadline(query.timeoutMs);
    const terms = queryTermsOf(query.text);
    const [vector, pages] = await Promise.all([
      vectors?.embedQuery(query.text, query.timeoutMs),
      terms.length > 0 ? this.pages.load(files, terms, content, deadline, cost) : files.map(() => undefined),
    ]);
    const keywords = await scoreKeywords(pages, terms, deadline);
    const translations = translationsAmong(files, keywords.scores);
    for (const place of translations) keywords.scores[place] *= REPEAT_DISCOUNT;
    let parts: Weighted[] = [{ evidence: keywords, weight: 1 }];
    if (vectors && vector) {
      const favoured = new Set(bestPlaces(keywords.scores, FAVOURED_FILES));
      const words = Math.max(1, terms.filter(({ weight }) => weight === 1).length);
      parts = balance(
        keywords,
        await scoreVectors(vectors, files, vector, { favoured, passedOver: translations }, deadline, cost),
        words,
      );
    }
    const hits = await bestHits(parts, query, deadline);
    const blocks = await readHits(files, hits, content, cost);
    const lines: RankedLine[] = [];
    for (const [at, hit] of hits.entries()) {
      lines.push({ index: hit.place, score: hit.score, ...bestLine(blocks[at], hit, keywords.weights) });
      await deadline.pause();
    }
    return lines;
  }
}

/** Weights that add up to 1, and give similarity the same say however narrow the model's range of it is. */
function balance(keywords: Evidence, similar: Evidence, words: number): Weighted[] {
  const best = bestPlaces(similar.scores, BACKGROUND_RANK).map((place) => similar.scores[place]);
  const range = (best[0] ?? 0) - (best[BACKGROUND_RANK - 1] ?? 0);
  const say = range * (KEYWORD_WEIGHT + LOOKUP_WEIGHT / words ** 2);
  const weight = say / (say + 1) || 1;
  // A word or two in common says little about a question, and most of its words say much.
  const scores = keywords.scores.map((score) => score * score);
  return [
    { evidence: { ...keywords, scores }, weight },
    { evidence: similar, weight: 1 - weight },
  ];
}

/** A file's best passage takes the file's score. */
async function bestHits(parts: readonly Weighted[], query: RankQuery, deadline: Deadline): Promise<Hit[]> {
  const scores = new Float64Array(parts[0].evidence.scores.length);
  for (const { evidence, weight } of parts) {
    for (let place = 0; place < scores.length; place++) scores[place] += weight * evidence.scores[place];
  }
  const hits: Hit[] = [];
  for (const place of bestPlaces(scores, query.limit)) {
    const passages = fusePassages(parts, place).slice(0, query.distinctFiles ? 1 : query.limit);
    for (const [at, passage] of passages.entries()) {
      const share = (passage.score / passages[0].score) * (at === 0 ? 1 : REPEAT_DISCOUNT / Math.sqrt(at));
      hits.push({ ...passage, place, score: scores[place] * share });
    }
    await deadline.pause();
  }
  return hits.sort((a, b) => b.score - a.score).slice(0, query.limit);
}

function fusePassages(parts: readonly Weighted[], place: number): ScoredPassage[] {
  const byStart = new Map<number, ScoredPassage>();
  for (const { evidence, weight } of parts) {
    for (const { start, end, score } of evidence.passagesOf(place)) {
      byStart.set(start, { start, end, score: weight * score + (byStart.get(start)?.score ?? 0) });
    }
  }
  return [...byStart.values()].sort((a, b) => b.score - a.score || a.start - b.start);
}

async function readHits(files: readonly FileEntry[], hits: readonly Hit[], content: ContentSource, cost: Cost) {
  const small = [...new Set(hits.map(({ place }) => files[place]))].filter(({ size }) => size <= MAX_BYTES_READ_WHOLE);
  const whole = content.read(small, undefined, cost);
  const blocksOf = async ({ place, start, end }: Hit): Promise<Block[]> => {
    const at = small.indexOf(files[place]);
    return at >= 0 ? (await whole)[at] : (await content.read([files[place]], { unit: "bytes", start, end }, cost))[0];
  };
  return (await Promise.all([Promise.all(hits.map(blocksOf)), whole]))[0];
}

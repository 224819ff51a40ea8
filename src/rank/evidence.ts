import type { Range } from "./passages.js";

export interface ScoredPassage extends Range {
  readonly score: number;
}

/** What one way of ranking found. Files go by their place in the query's scope. */
export interface Evidence {
  /** 0 for a file with nothing for it, and at most 1. */
  readonly scores: Float64Array;
  passagesOf(place: number): ScoredPassage[];
}

/** The places of the highest scores above 0, best first. Ties go to the earlier. */
export function bestPlaces(scores: Float64Array, count: number): number[] {
  const least = Math.max(Number.MIN_VALUE, scores.toSorted().at(-count) ?? 0);
  const places: number[] = [];
  for (let place = 0; place < scores.length; place++) if (scores[place] >= least) places.push(place);
  return places.sort((a, b) => scores[b] - scores[a]).slice(0, count);
}

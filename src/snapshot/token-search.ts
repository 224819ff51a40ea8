import { LRUCache } from "lru-cache";
import type { Cost } from "../backend/backend.js";
import type { Plan } from "../backend/plan.js";
import type { Store, TokenGroup, TokenQuery, TokenSearch } from "../stores/store.js";
import { collectKeys } from "./block-keys.js";
import { clausesOf, type Leaf, SHAPE_KEYS } from "./grams.js";
import { ask } from "./objects.js";
import { SEGMENT_BLOCKS, type Segment } from "./segment.js";

/*
 * Narrowing by a store's own search engine. Each block is a document of its trigrams, spelled as short words that no
 * tokenizer can split or change. The shards are written all the same, and answer whatever the engine cannot.
 */

/** Stands for all trigrams in a block that has too many for one request. */
const ANY_TRIGRAM = "any";
const MAX_BLOCK_TRIGRAMS = 100_000;
const MAX_QUERY_TOKENS = 500;

function tokenOf(key: number): string {
  return `t${key.toString(36)}`;
}

export function tokensOfBlock(block: Buffer): string {
  const trigrams = new Set<number>();
  collectKeys([block], 0, (key) => key < SHAPE_KEYS && trigrams.add(key));
  return trigrams.size > MAX_BLOCK_TRIGRAMS ? ANY_TRIGRAM : Array.from(trigrams, tokenOf).join(" ");
}

/** As `narrow`, or undefined if the store has no engine, the plan has no use for it, or it lacks some of the blocks. */
export async function narrowByTokens(
  plan: Plan,
  store: Store,
  segments: readonly (Segment | undefined)[],
  cost: Cost,
): Promise<Int32Array | undefined> {
  const { search } = store;
  const query = search && queryOf(plan);
  if (!search || !query || countTokens(query) > MAX_QUERY_TOKENS) return undefined;
  const groups = segments.flatMap((segment, place) =>
    segment ? [{ id: segment.id, size: segment.blockCount, place }] : [],
  );
  const found = await ask(store, () => findOnce(search, groups, query, cost));
  if (!found) return undefined;
  const bits = new Int32Array((segments.length * SEGMENT_BLOCKS) / 32);
  for (const [index, { place }] of groups.entries()) {
    for (const block of found[index]) bits[(place * SEGMENT_BLOCKS + block) >> 5] |= 1 << block;
  }
  return bits;
}

type Found = readonly Uint16Array[] | undefined;

/** Segments never change, so sessions share a query and its answer stays true. */
const answersByEngine = new WeakMap<TokenSearch, LRUCache<string, Promise<Found>>>();
const MAX_ANSWERS = 256;

function findOnce(search: TokenSearch, groups: readonly TokenGroup[], query: TokenQuery, cost: Cost): Promise<Found> {
  const answers = answersByEngine.get(search) ?? new LRUCache<string, Promise<Found>>({ max: MAX_ANSWERS });
  answersByEngine.set(search, answers);
  const key = JSON.stringify([groups, query]);
  let answer = answers.get(key);
  if (answer) return answer;
  cost.roundTrips++;
  answer = search
    .find(groups, { kind: "or", parts: [query, ANY_TRIGRAM] })
    .then((found) => found?.map((numbers) => Uint16Array.from(numbers)));
  answers.set(key, answer);
  answer.catch(() => answers.delete(key));
  return answer;
}

/** Undefined lets every block through. */
function queryOf(plan: Plan): TokenQuery | undefined {
  if ("parts" in plan) return combine(plan.kind, plan.parts.map(queryOf));
  if (plan.kind !== "text") return undefined;
  const clauses = clausesOf(plan as Leaf).map((ranges) =>
    combine(
      "or",
      ranges.map(({ first, end }) => (end === first + 1 ? tokenOf(first) : undefined)),
    ),
  );
  return combine("and", clauses);
}

function combine(kind: "and" | "or", all: readonly (TokenQuery | undefined)[]): TokenQuery | undefined {
  const parts = all.filter((part) => part !== undefined);
  if (kind === "or" && parts.length < all.length) return undefined;
  return parts.length > 1 ? { kind, parts } : parts[0];
}

function countTokens(query: TokenQuery): number {
  return typeof query === "string" ? 1 : query.parts.reduce((count, part) => count + countTokens(part), 0);
}

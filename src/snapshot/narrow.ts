import type { Cost } from "../backend/backend.js";
import type { Plan } from "../backend/plan.js";
import type { Store } from "../stores/store.js";
import { clausesOf, type KeyRange, type Leaf } from "./grams.js";
import { loadPieces, SEGMENT_BLOCKS, type Segment, type ShardPiece } from "./segment.js";
import type { Shard } from "./shard.js";
import { narrowByTokens } from "./token-search.js";

const SEGMENT_WORDS = SEGMENT_BLOCKS / 32;

/** A plan in terms of the index. A lookup's `shard` is a place in the list of shards to load. */
type Step =
  | { readonly kind: "and" | "or"; readonly parts: readonly Step[]; readonly isLeaf?: boolean }
  | { readonly kind: "lookup"; readonly shard: number; readonly range: KeyRange; readonly base: number };

export interface Narrowing {
  readonly store: Store;
  /** By place in the snapshot. A segment that holds none of the searched files is undefined. */
  readonly segments: readonly (Segment | undefined)[];
  /** Applied to each leaf's blocks. For a search across lines, it spreads them over their files. */
  readonly spread?: (bits: Int32Array) => void;
}

/** A bit for each block of the snapshot, set where the block may meet the plan. The shards come in one batch. */
export async function narrow(plan: Plan, { store, segments, spread }: Narrowing, cost: Cost): Promise<Int32Array> {
  // A search engine judges each block alone, so it cannot narrow a search across lines.
  const found = store.search && !spread && (await narrowByTokens(plan, store, segments, cost));
  if (found) return found;
  const places = new Map<ShardPiece, number>();
  const lookups = (range: KeyRange): Step[] =>
    segments.flatMap((segment, place) =>
      (segment?.shardsOf(range) ?? []).map((piece): Step => {
        if (!places.has(piece)) places.set(piece, places.size);
        return { kind: "lookup", shard: places.get(piece) as number, range, base: place * SEGMENT_WORDS };
      }),
    );
  const root = lower(plan, lookups);
  const shards = await loadPieces(store, [...places.keys()], cost);
  const bits = new Int32Array(segments.length * SEGMENT_WORDS);
  new Evaluation(shards, bits.length, spread).mark(root, bits, 0);
  return bits;
}

function lower(plan: Plan, lookups: (range: KeyRange) => Step[]): Step {
  if (plan.kind === "all") return { kind: "and", parts: [] };
  if (plan.kind === "none") return { kind: "or", parts: [] };
  if ("parts" in plan) return { kind: plan.kind, parts: plan.parts.map((part) => lower(part, lookups)) };
  const parts = clausesOf(plan as Leaf).map((clause): Step => ({ kind: "or", parts: clause.flatMap(lookups) }));
  return { kind: "and", parts, isLeaf: true };
}

class Evaluation {
  /** Two bitmaps for each depth of "and", reused across the plan. */
  private readonly scratch: Int32Array[] = [];

  constructor(
    private readonly shards: readonly Shard[],
    private readonly words: number,
    private readonly spread: Narrowing["spread"],
  ) {}

  /** Adds the step's blocks to `bits`. */
  mark(step: Step, bits: Int32Array, depth: number): void {
    if (step.kind === "lookup") this.shards[step.shard].mark(step.range, bits, step.base);
    else if (step.kind === "or") for (const part of step.parts) this.mark(part, bits, depth);
    else {
      const common = this.intersect(step.parts, depth);
      if (step.isLeaf) this.spread?.(common);
      for (let word = 0; word < bits.length; word++) bits[word] |= common[word];
    }
  }

  private intersect(parts: readonly Step[], depth: number): Int32Array {
    while (this.scratch.length < 2 * depth + 2) this.scratch.push(new Int32Array(this.words));
    const common = this.scratch[2 * depth].fill(-1);
    for (const part of parts) {
      const next = this.scratch[2 * depth + 1].fill(0);
      this.mark(part, next, depth + 1);
      let any = 0;
      for (let word = 0; word < common.length; word++) any |= common[word] &= next[word];
      if (any === 0) break;
    }
    return common;
  }
}

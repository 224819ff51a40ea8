import { CharSet, NEWLINE } from "./char-set.js";
import type { Node, NodeOf } from "./tree.js";

/** Consecutive characters. It may start with `LINE_OPENS` and end with `LINE_CLOSES`. */
export type Run = readonly CharSet[];

export const LINE_OPENS = CharSet.of([NEWLINE]);
export const LINE_CLOSES = CharSet.of([NEWLINE]);

/** What the text must hold for a pattern to match. The index's plan and the scanners are both made from it. */
export type Need =
  { readonly kind: "run"; readonly run: Run } | { readonly kind: "and" | "or"; readonly parts: readonly Need[] };

/** A longer run narrows no better. */
export const MAX_RUN = 256;
/** Looking for more alternatives than this costs more than reading everything. */
const MAX_BRANCHES = 512;
/** The rest of a sequence is left out after this many needs. */
const MAX_PARTS = 32;

/** Each list of runs is of alternatives. */
type Facts =
  /** A match is one of these. */
  | { readonly whole: readonly Run[] }
  /** A match starts with a head, ends with a tail, and meets the inner needs. */
  | { readonly heads: readonly Run[]; readonly tails: readonly Run[]; readonly inner: readonly Need[] };

const NO_CHARACTERS: readonly Run[] = [[]];
const UNKNOWN: Facts = { heads: NO_CHARACTERS, tails: NO_CHARACTERS, inner: [] };

/** `maxProduct` bounds how far `a(b|c)d` is multiplied out to `abd|acd`. */
export function needOf(tree: Node, maxProduct: number): Need {
  return summarize(factsOf(tree, maxProduct));
}

/** The characters that every match starts with. */
export function headOf(tree: Node): Run {
  const facts = factsOf(tree, 1);
  const [head = [], another] = "whole" in facts ? facts.whole : facts.heads;
  return another ? [] : head.filter((set) => set !== LINE_OPENS && set !== LINE_CLOSES);
}

function factsOf(node: Node, maxProduct: number): Facts {
  switch (node.type) {
    case "char":
      return { whole: [[node.set]] };
    case "edge":
      return { whole: node.edge.anchor ? [[node.edge.anchor === "start" ? LINE_OPENS : LINE_CLOSES]] : NO_CHARACTERS };
    case "keep":
      return { whole: NO_CHARACTERS };
    case "group":
    case "atomic":
      return factsOf(node.body, maxProduct);
    case "backreference":
      return UNKNOWN;
    case "look":
      return node.negated ? { whole: NO_CHARACTERS } : { ...UNKNOWN, inner: [needOf(node.body, maxProduct)] };
    case "repeat":
      return repeatFacts(node, maxProduct);
    case "sequence":
      return sequenceFacts(node.items, maxProduct);
    case "choice": {
      if (node.items.length > MAX_BRANCHES) return UNKNOWN;
      const branches = node.items.map((item) => factsOf(item, maxProduct));
      if (branches.every((facts) => "whole" in facts)) return { whole: branches.flatMap((facts) => facts.whole) };
      return { ...UNKNOWN, inner: [{ kind: "or", parts: branches.map(summarize) }] };
    }
  }
}

function repeatFacts({ body, min, max }: NodeOf<"repeat">, maxProduct: number): Facts {
  if (min === 0 && max > 1) return UNKNOWN;
  const facts = factsOf(body, maxProduct);
  if (!("whole" in facts)) return min === 0 ? UNKNOWN : facts;
  if (min === 0) return { whole: [...facts.whole, []] };
  const [run = [], another] = facts.whole;
  if (another || run.length === 0) return { heads: facts.whole, tails: facts.whole, inner: [] };
  const copies = Math.min(min, Math.ceil(MAX_RUN / run.length));
  const runs = [Array.from({ length: copies * run.length }, (_, index) => run[index % run.length] as CharSet)];
  return copies === max ? { whole: runs } : { heads: runs, tails: runs, inner: [] };
}

function sequenceFacts(items: readonly Node[], maxProduct: number): Facts {
  const inner: Need[] = [];
  let heads: readonly Run[] | undefined;
  let open: CharSet[][] = [[]];
  const close = (next: readonly Run[]) => {
    if (heads) inner.push(anyOf(open));
    heads ??= open;
    open = next.map((run) => [...run]);
  };
  for (const item of items) {
    if (inner.length > MAX_PARTS) return { heads: heads ?? NO_CHARACTERS, tails: NO_CHARACTERS, inner };
    if (open.length > maxProduct || open.some((run) => run.length >= MAX_RUN)) close(NO_CHARACTERS);
    if (item.type === "char") {
      for (const run of open) run.push(item.set);
      continue;
    }
    const facts = factsOf(item, maxProduct);
    const starts = "whole" in facts ? facts.whole : facts.heads;
    if (open.length * starts.length > maxProduct) close(starts);
    else open = open.flatMap((run) => starts.map((start) => [...run, ...start]));
    if ("whole" in facts) continue;
    close(facts.tails);
    inner.push(...facts.inner);
  }
  return heads ? { heads, tails: open, inner } : { whole: open };
}

function summarize(facts: Facts): Need {
  if ("whole" in facts) return anyOf(facts.whole);
  return { kind: "and", parts: [anyOf(facts.heads), ...facts.inner, anyOf(facts.tails)] };
}

function anyOf(runs: readonly Run[]): Need {
  return runs.length === 1 ? cutAtEdges(runs[0] as Run) : { kind: "or", parts: runs.map(cutAtEdges) };
}

/** An edge takes up no room, so it stands for a newline only at its own end of a run. */
function cutAtEdges(run: Run): Need {
  const parts: Need[] = [];
  let start = 0;
  for (let at = 1; at <= run.length; at++) {
    if (at < run.length && run[at] !== LINE_OPENS && run[at - 1] !== LINE_CLOSES) continue;
    parts.push({ kind: "run", run: run.slice(start, at) });
    start = at;
  }
  return parts.length === 1 ? (parts[0] as Need) : { kind: "and", parts };
}

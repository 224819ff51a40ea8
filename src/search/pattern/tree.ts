import type { Folding } from "./case-folding.js";
import { type CharSet, NO_CHARS } from "./char-set.js";
import type { Edge } from "./edges.js";
import { memoize } from "./lazy.js";

/** What every syntax parses to. Flags are already applied: a letter under -i is a set of its cases. */
export type Node =
  | { readonly type: "char"; readonly set: CharSet }
  | { readonly type: "edge"; readonly edge: Edge }
  | { readonly type: "sequence" | "choice"; readonly items: readonly Node[] }
  | { readonly type: "repeat"; readonly body: Node; readonly min: number; readonly max: number; readonly lazy: boolean }
  | { readonly type: "group"; readonly body: Node; readonly index: number }
  | { readonly type: "look"; readonly body: Node; readonly behind: boolean; readonly negated: boolean }
  | { readonly type: "atomic"; readonly body: Node }
  | { readonly type: "backreference"; index: number; readonly folding?: Folding; readonly unsetIsEmpty?: boolean }
  /** Perl's `\K`. */
  | { readonly type: "keep" };

export type NodeOf<Type extends Node["type"]> = Node & { readonly type: Type };

export const EMPTY: Node = { type: "sequence", items: [] };
export const NEVER: Node = { type: "char", set: NO_CHARS };

export function char(set: CharSet): Node {
  return { type: "char", set };
}

export const edge = memoize((edge: Edge): Node => ({ type: "edge", edge }));

export function sequence(parts: readonly Node[]): Node {
  const items = parts.some((part) => part.type === "sequence") ? parts.flatMap(itemsOf) : parts;
  return items.length > 1 ? { type: "sequence", items } : (items[0] ?? EMPTY);
}

export function choice(items: readonly Node[]): Node {
  return items.length > 1 ? { type: "choice", items } : (items[0] ?? NEVER);
}

export function repeat(body: Node, min: number, max: number, lazy = false): Node {
  if (max === 0 || body === EMPTY) return EMPTY;
  return min === 1 && max === 1 ? body : { type: "repeat", body, min, max, lazy };
}

/** The node as the items of a sequence. */
export function itemsOf(node: Node): readonly Node[] {
  return node.type === "sequence" ? node.items : [node];
}

export function someNode(node: Node, test: (node: Node) => boolean): boolean {
  if (test(node)) return true;
  if ("items" in node) return node.items.some((item) => someNode(item, test));
  return "body" in node && someNode(node.body, test);
}

/** No finite automaton can run it. */
export function isIrregular(node: Node): boolean {
  return node.type === "look" || node.type === "atomic" || node.type === "backreference" || node.type === "keep";
}

/** The least and the most characters in a match. */
export function lengthRange(node: Node): readonly [number, number] {
  switch (node.type) {
    case "char":
      return [1, 1];
    case "sequence":
      return node.items.map(lengthRange).reduce((sum, [min, max]) => [sum[0] + min, sum[1] + max], [0, 0]);
    case "choice":
      return node.items.map(lengthRange).reduce((all, [min, max]) => [Math.min(all[0], min), Math.max(all[1], max)]);
    case "repeat": {
      const [min, max] = lengthRange(node.body);
      return [min * node.min, max === 0 ? 0 : max * node.max];
    }
    case "group":
    case "atomic":
      return lengthRange(node.body);
    case "backreference":
      return [0, Infinity];
    default:
      return [0, 0];
  }
}

/** Every match starts at this edge. */
export function startsWithEdge(node: Node, start: Edge): boolean {
  if (node.type === "edge") return node.edge === start;
  if (node.type === "choice") return node.items.every((item) => startsWithEdge(item, start));
  const first = node.type === "group" ? node.body : node.type === "sequence" ? node.items[0] : undefined;
  return first !== undefined && startsWithEdge(first, start);
}

import { foldSet } from "../case-folding.js";
import { itemsOf, type Node, someNode } from "../tree.js";

/** The most steps that one line may take V8, which cannot be stopped: some tens of milliseconds. */
const MAX_STEPS = 2 ** 27;
const MAX_SOURCE_LENGTH = 4096;

/** V8's own engine, several times as fast as our backtracker, for lines too short for it to run away on. */
export interface NativeTest {
  /** For one line of ASCII, without its newline. */
  readonly regex: RegExp;
  readonly maxLength: number;
}

export function nativeTest(tree: Node): NativeTest | undefined {
  if (someNode(tree, hasNoEquivalent) || !setsGroupsFirst(tree)) return undefined;
  const ignoreCase = someNode(tree, (node) => node.type === "backreference" && node.folding !== undefined);
  if (ignoreCase && someNode(tree, mindsCase)) return undefined;
  const source = sourceOf(tree);
  if (source.length > MAX_SOURCE_LENGTH) return undefined;
  let maxLength = 2048;
  while (maxLength >= 1 && maxLength ** 2 * countPaths(tree, maxLength) > MAX_STEPS) maxLength = (maxLength * 0.8) | 0;
  return maxLength === 0 ? undefined : { regex: new RegExp(source, ignoreCase ? "i" : ""), maxLength };
}

function hasNoEquivalent(node: Node): boolean {
  if (node.type === "edge") return node.edge.source === undefined;
  // V8 fills the groups of a look-behind from right to left.
  if (node.type === "look") return someNode(node.body, (inner) => inner.type === "group");
  return node.type === "atomic";
}

function mindsCase(node: Node): boolean {
  if (node.type === "backreference") return node.folding === undefined;
  return node.type === "char" && foldSet(node.set, "ascii").ascii !== node.set.ascii;
}

/** In V8 a reference to a group that took no part matches nothing instead of failing. */
function setsGroupsFirst(tree: Node): boolean {
  const filled = new Set<number>();
  return itemsOf(tree).every((item) => {
    const isSafe = !someNode(item, (node) => node.type === "backreference" && !filled.has(node.index));
    if (item.type === "group") filled.add(item.index);
    return isSafe;
  });
}

/** A bound on the ways in which a backtracker can go through the node from one place in a line of this length. */
function countPaths(node: Node, length: number): number {
  if (node.type === "sequence") return node.items.reduce((paths, item) => paths * countPaths(item, length), 1);
  if (node.type === "choice") return node.items.reduce((paths, item) => paths + countPaths(item, length), 0);
  if (!("body" in node)) return 1;
  const paths = countPaths(node.body, length);
  if (node.type !== "repeat") return paths;
  const turns = Math.min(node.max, node.min + length);
  return (turns - node.min + 1) * paths ** turns * (node.min > length ? node.min : 1);
}

function sourceOf(node: Node): string {
  switch (node.type) {
    case "char":
      return `[${rangesOf(node.set.asciiMembers)}]`;
    case "edge":
      return node.edge.source ?? "";
    case "sequence":
      return node.items.map(sourceOf).join("");
    case "choice":
      return `(?:${node.items.map(sourceOf).join("|")})`;
    case "repeat":
      return `(?:${sourceOf(node.body)}){${node.min},${node.max === Infinity ? "" : node.max}}`;
    case "group":
      return `(?<g${node.index}>${sourceOf(node.body)})`;
    case "backreference":
      return `\\k<g${node.index}>`;
    case "look":
      return `(?${node.behind ? "<" : ""}${node.negated ? "!" : "="}${sourceOf(node.body)})`;
    default:
      return "";
  }
}

function rangesOf(codes: readonly number[]): string {
  const escaped = (code: number) => `\\x${code.toString(16).padStart(2, "0")}`;
  const bound = (code: number, index: number) =>
    (codes[index - 1] === code - 1 ? "" : `${escaped(code)}-`) + (codes[index + 1] === code + 1 ? "" : escaped(code));
  return codes.map(bound).join("");
}

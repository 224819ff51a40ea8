import { CharSet, NO_CHARS } from "./char-set.js";
import { LINE_END, LINE_START } from "./edges.js";
import { memoize } from "./lazy.js";
import { char, choice, EMPTY, itemsOf, NEVER, type Node, type NodeOf, repeat, sequence } from "./tree.js";

const ANYTHING = repeat(char(NO_CHARS.complement()), 0, Infinity);

/** Rebuilds the tree without its groups, passing every other node that is not plain structure to `replace`. */
function rebuild(node: Node, replace: (node: Node) => Node): Node {
  switch (node.type) {
    case "sequence": {
      const items = node.items.map((item) => rebuild(item, replace));
      return items.includes(NEVER) ? NEVER : sequence(items);
    }
    case "choice":
      return choice(node.items.map((item) => rebuild(item, replace)).filter((item) => item !== NEVER));
    case "repeat": {
      const body = rebuild(node.body, replace);
      if (body === NEVER) return node.min === 0 ? EMPTY : NEVER;
      return repeat(body, node.min, node.max, node.lazy);
    }
    case "group":
      return rebuild(node.body, replace);
    default:
      return replace(node);
  }
}

/** A regular pattern without groups that matches wherever this one does. For a regular one, nowhere else. */
export function relax(tree: Node): Node {
  return rebuild(tree, (node) => {
    if (node.type === "atomic") return relax(node.body);
    if (node.type === "backreference") return ANYTHING;
    return node.type === "look" || node.type === "keep" ? EMPTY : node;
  });
}

const asciiPart = memoize((node: NodeOf<"char">) => (node.set.ascii ? char(new CharSet(node.set.ascii)) : NEVER));

/** What is left of a regular pattern when the text is ASCII. */
export function restrictToAscii(tree: Node): Node {
  return rebuild(tree, (node) =>
    node.type === "char" && (node.set.hasWide || !node.set.ascii) ? asciiPart(node) : node,
  );
}

/** Drops what cannot change whether a line holds a match of a regular pattern: `\w+_id.*` becomes `\w_id`. */
export function trimEnds(tree: Node): Node {
  return trimEnd(trimEnd(tree, false), true);
}

function trimEnd(node: Node, last: boolean): Node {
  if (node.type === "choice") {
    const items = node.items.map((item) => trimEnd(item, last));
    return items.includes(EMPTY) ? EMPTY : choice(items);
  }
  if (node.type === "repeat") return node.min === 1 ? trimEnd(node.body, last) : repeat(node.body, node.min, node.min);
  if (node.type !== "sequence") return node;
  const items = last ? node.items.toReversed() : node.items;
  for (let index = 0; index < items.length; index++) {
    const item = items[index] as Node;
    const isAnchor = item.type === "edge" && item.edge === (last ? LINE_END : LINE_START);
    if (isAnchor && takesAnyAscii(items[index + 1])) continue;
    const trimmed = trimEnd(item, last);
    if (trimmed === EMPTY) continue;
    if (trimmed === item && index === 0) return node;
    const kept = [trimmed, ...items.slice(index + 1)];
    return sequence(last ? kept.reverse() : kept);
  }
  return EMPTY;
}

/** It is `.*` in a tree restricted to ASCII. In other text, `.*` stops at an invalid byte. */
function takesAnyAscii(node: Node | undefined): boolean {
  if (node?.type !== "repeat" || node.max !== Infinity) return false;
  const [body] = itemsOf(node.body);
  return (
    body === node.body &&
    body.type === "char" &&
    !body.set.hasWide &&
    body.set.asciiMembers.length === 127 &&
    !body.set.has(10)
  );
}

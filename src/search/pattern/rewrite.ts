import { CharSet, NEWLINE, NO_CHARS } from "./char-set.js";
import { LINE_END, LINE_START } from "./edges.js";
import { memoize } from "./lazy.js";
import { char, choice, EMPTY, NEVER, type Node, type NodeOf, repeat, sequence } from "./tree.js";

const ANYTHING = repeat(char(new CharSet(NO_CHARS.complement().ascii, () => true)), 0, Infinity);

/** Rebuilds the tree as a regular one without groups, passing each set through `replace`. */
function rebuild(node: Node, replace: (node: NodeOf<"char">) => Node): Node {
  switch (node.type) {
    case "char":
      return replace(node);
    case "edge":
      return node;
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
    case "atomic":
      return rebuild(node.body, replace);
    case "backreference":
      return ANYTHING;
    default:
      return EMPTY;
  }
}

/** A regular pattern that matches wherever this one does, and if this one is regular, nowhere else. */
export function relax(tree: Node): Node {
  return rebuild(tree, (node) => node);
}

/** Only `relaxForAscii` gives out this node: elsewhere, the same set would not take a whole line. */
const ANY_IN_ASCII_LINE = char(CharSet.range(0, 127).minus(CharSet.of([NEWLINE])));

const asciiPart = memoize(({ ascii }: CharSet) => {
  const set = new CharSet(ascii);
  if (set.asciiMembers.length === 127 && !set.has(NEWLINE)) return ANY_IN_ASCII_LINE;
  return ascii === 0n ? NEVER : char(set);
});

/** The same for text that is all ASCII. */
export function relaxForAscii(tree: Node): Node {
  return rebuild(tree, (node) => (node.set.hasWide || node.set.ascii === 0n ? asciiPart(node.set) : node));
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

/** It is `.*` or `.+` in a tree made for ASCII text. In other text, `.` stops at an invalid byte. */
export function takesAnyAscii(node: Node | undefined): boolean {
  return node?.type === "repeat" && node.max === Infinity && node.body === ANY_IN_ASCII_LINE;
}

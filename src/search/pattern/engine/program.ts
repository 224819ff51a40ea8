import type { CharSet } from "../char-set.js";
import { choice, itemsOf, lengthRange, type Node, type NodeOf, sequence } from "../tree.js";

export const Op = {
  char: 0,
  /** Go on at `next`, or failing that at `other`. */
  split: 1,
  edge: 2,
  accept: 3,
  /** Note the position in the slot `other`. */
  save: 4,
  /** Leave a loop for `other` if the position is still that in `slot`. */
  progress: 5,
  /** Run the part that starts at `other` by itself: look-around or an atomic group. */
  call: 6,
  backreference: 7,
  /** End a group: move the position in `slot` to the slot `other`, and note the position after it. */
  close: 8,
} as const;

export interface Instruction {
  readonly op: number;
  next: number;
  other: number;
  readonly slot: number;
  readonly node: Node;
}

/** A Thompson automaton, with the extra instructions that only a backtracker can run. */
export interface Program {
  readonly instructions: readonly Instruction[];
  readonly start: number;
  /** Two for each group, then working ones. */
  readonly slotCount: number;
}

const ACCEPT = 0;
const MAX_TRIE_DEPTH = 32;

/** With `backward`, the program reads the text from right to left. */
export function compileProgram(tree: Node, groupCount: number, backward = false): Program {
  const instructions: Instruction[] = [];
  let slotCount = 2 * (groupCount + 1);
  const add = (op: number, node: Node, next: number, other = 0, slot = 0) =>
    instructions.push({ op, next, other, slot, node }) - 1;

  /** Returns where to start in order to match the node and then go on at `next`. */
  function emit(node: Node, next: number, trieDepth: number): number {
    switch (node.type) {
      case "char":
      case "edge":
      case "backreference":
        return add(Op[node.type], node, next);
      case "keep":
        return add(Op.save, node, next, 0);
      case "sequence": {
        let entry = next;
        for (const item of backward ? node.items : node.items.toReversed()) entry = emit(item, entry, trieDepth);
        return entry;
      }
      case "choice":
        return (trieDepth < MAX_TRIE_DEPTH ? shareHeads(node.items, backward) : node.items)
          .map((item) => emit(item, next, trieDepth + 1))
          .reduceRight((rest, entry) => add(Op.split, node, entry, rest));
      case "group": {
        const opened = slotCount++;
        const close = add(Op.close, node, next, 2 * node.index, opened);
        return add(Op.save, node, emit(node.body, close, trieDepth), opened);
      }
      case "repeat":
        return emitRepeat(node, next, trieDepth);
      default:
        return add(Op.call, node, next, emit(node.body, ACCEPT, trieDepth));
    }
  }

  function emitRepeat(node: NodeOf<"repeat">, next: number, trieDepth: number): number {
    const optional = (body: number) => (node.lazy ? add(Op.split, node, next, body) : add(Op.split, node, body, next));
    let entry = next;
    let copies = node.min;
    if (node.max === Infinity) {
      const again = optional(next);
      if (lengthRange(node.body)[0] > 0) entry = emit(node.body, again, trieDepth);
      else {
        const slot = slotCount++;
        entry = add(Op.save, node, emit(node.body, add(Op.progress, node, again, next, slot), trieDepth), slot);
      }
      (instructions[again] as Instruction)[node.lazy ? "other" : "next"] = entry;
      if (copies-- === 0) entry = optional(entry);
    } else {
      for (let count = node.min; count < node.max; count++) entry = optional(emit(node.body, entry, trieDepth));
    }
    for (; copies > 0; copies--) entry = emit(node.body, entry, trieDepth);
    return entry;
  }

  add(Op.accept, tree, ACCEPT);
  const start = emit(tree, ACCEPT, 0);
  return { instructions, start, slotCount };
}

/**
 * Merges alternatives that start with the same character, so that a list of words becomes a trie. An alternative moves
 * only past others that cannot match where it does, which keeps their priority.
 */
function shareHeads(branches: readonly Node[], backward: boolean): readonly Node[] {
  if (branches.length < 8) return branches;
  const shared: Node[] = [];
  const groups = new Map<Node, (readonly Node[])[]>();
  const taken = new Set<number>();
  let overlapsAll = false;
  const flush = () => {
    for (const [head, group] of groups) {
      const rest = choice(group.map((items) => sequence(backward ? items.slice(0, -1) : items.slice(1))));
      shared.push(sequence(backward ? [rest, head] : [head, rest]));
    }
    groups.clear();
    taken.clear();
  };
  for (const branch of branches) {
    const items = itemsOf(branch);
    const head = items.at(backward ? -1 : 0);
    const group = head && groups.get(head);
    if (group) {
      group.push(items);
      continue;
    }
    const members = head?.type === "char" ? wholeMembers(head.set) : undefined;
    if (!members || overlapsAll || members.some((code) => taken.has(code))) flush();
    overlapsAll = !members;
    if (head?.type === "char" || head?.type === "edge") groups.set(head, [items]);
    else shared.push(branch);
    for (const code of members ?? []) taken.add(code);
  }
  flush();
  return shared;
}

function wholeMembers(set: CharSet): readonly number[] | undefined {
  return set.bytewise ? undefined : set.members;
}

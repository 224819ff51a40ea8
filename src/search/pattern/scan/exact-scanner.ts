import { type ByteRun, toByteRuns } from "../byte-run.js";
import { LINE_END, LINE_START } from "../edges.js";
import type { Meter } from "../engine/meter.js";
import { MAX_RUN, needOf } from "../needs.js";
import { takesAnyAscii } from "../rewrite.js";
import { itemsOf, lengthRange, NEVER, type Node, sequence, someNode } from "../tree.js";
import { scannerFor } from "./choose-scanner.js";
import { ChainScanner, type Link, type Scanner } from "./scanners.js";
import { MAX_GRAMS } from "./table-scanners.js";

const MAX_LINKS = 8;

/** A scanner whose every find is a match, for a regular pattern that is a few runs, or runs with `.*` between them. */
export function exactScanner(tree: Node, meter: Meter): Scanner | undefined {
  const pieces: Node[][] = [[]];
  for (const item of itemsOf(tree)) {
    if (item.type === "repeat" && item.min === 0 && takesAnyAscii(item)) pieces.push([]);
    else pieces.at(-1)?.push(item);
  }
  if (pieces.length === 1) {
    const runs = runsOf(tree);
    return runs && scannerFor(runs, meter);
  }
  if (pieces.length > MAX_LINKS) return undefined;
  const links: Link[] = [];
  for (const piece of pieces) {
    const [run, another] = runsOf(sequence(piece)) ?? [];
    const scanner = run && !another && run.sets.length > 0 && scannerFor([run], meter);
    if (!scanner) return undefined;
    links.push({ scanner, length: run.sets.length });
  }
  return new ChainScanner(links, meter);
}

/** The runs that the tree matches, if that is all there is to it. */
function runsOf(tree: Node): ByteRun[] | undefined {
  if (tree === NEVER) return [];
  if (someNode(tree, breaksRuns) || lengthRange(tree)[1] >= MAX_RUN) return undefined;
  const need = needOf(tree, MAX_GRAMS);
  const parts = need.kind === "or" ? need.parts : [need];
  return parts.every((part) => part.kind === "run") ? parts.flatMap(({ run }) => toByteRuns(run)) : undefined;
}

/** A run has only fixed counts, line anchors, and sets that are sets of bytes. */
function breaksRuns(node: Node): boolean {
  if (node.type === "edge") return node.edge !== LINE_START && node.edge !== LINE_END;
  if (node.type === "char") return node.set.hasWide && (node.set.members?.length !== 1 || node.set.bytewise);
  return node.type === "repeat" && node.min !== node.max && (node.min > 0 || node.max > 1);
}

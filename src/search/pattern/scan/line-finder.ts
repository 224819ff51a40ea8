import type { Bytes } from "../../../bytes.js";
import { NEWLINE } from "../char-set.js";
import { LINE_END, LINE_START } from "../edges.js";
import { Dfa } from "../engine/dfa.js";
import { type Matcher, mixesBytesAndCharacters } from "../engine/matcher.js";
import type { Meter } from "../engine/meter.js";
import { compileProgram } from "../engine/program.js";
import { lazy } from "../lazy.js";
import { MAX_RUN, type Need, needOf } from "../needs.js";
import { relax, relaxForAscii, trimEnds } from "../rewrite.js";
import type { Parsed } from "../syntax/parse.js";
import { EMPTY, isIrregular, lengthRange, NEVER, type Node, someNode, startsWithEdge } from "../tree.js";
import { type ByteRun, toByteRuns } from "./byte-run.js";
import { chooseScanner, scannerFor } from "./choose-scanner.js";
import { MAX_GRAMS, type Scanner } from "./scanners.js";

/** A pattern with no longer match is checked just around a scanner's find, not on the whole line. */
const MAX_REACH = 32;

/**
 * Finds matching lines in three steps, each only where the one before leaves doubt: a scanner looks for something that
 * every match holds, a DFA checks the line, and the backtracker checks what a DFA cannot.
 */
export class LineFinder {
  private readonly scanner: Scanner | undefined;
  private readonly scannerDecides: boolean;
  private readonly dfaDecides: boolean;
  private readonly dfa: () => Dfa;
  private readonly reach: number;

  /** With `ascii`, it is for ASCII text only. */
  constructor(
    parsed: Parsed,
    ascii: boolean,
    private readonly matcher: Matcher,
    private readonly meter: Meter,
  ) {
    const regular = !someNode(parsed.tree, isIrregular);
    const relaxed = ascii ? relaxForAscii(parsed.tree) : relax(parsed.tree);
    const mixed = !ascii && mixesBytesAndCharacters(relaxed);
    const tree = mixed ? EMPTY : trimEnds(relaxed);
    const anchored = startsWithEdge(tree, LINE_START);
    this.dfaDecides = regular && !mixed;
    this.dfa = lazy(() => new Dfa(compileProgram(tree, 0), { wordChars: parsed.wordChars, meter, anchored }));

    const runs = tree === NEVER ? [] : this.dfaDecides && isPlain(tree) ? runsOf(needOf(tree, MAX_GRAMS)) : undefined;
    const exact = runs && scannerFor(runs, meter);
    this.scannerDecides = exact !== undefined;
    this.scanner = exact ?? chooseScanner(needOf(this.dfaDecides ? tree : parsed.tree, 1), meter);
    const [shortest, longest] = exact ? [0, 0] : lengthRange(tree);
    const isLocal = ascii && regular && !anchored && this.scanner && shortest > 0 && longest <= MAX_REACH;
    this.reach = isLocal ? longest : 0;
  }

  find(text: Bytes, from: number): number {
    if (this.scannerDecides) return (this.scanner as Scanner).next(text, from);
    return this.reach > 0 ? this.findNearby(text, from) : this.findByLine(text, from);
  }

  private findNearby(text: Bytes, from: number): number {
    const { reach } = this;
    const scanner = this.scanner as Scanner;
    for (let at = scanner.next(text, from); at >= 0; at = scanner.next(text, at + 1)) {
      const end = this.dfa().searchForward(text, Math.max(from, at - reach), Math.min(text.length, at + reach), true);
      if (end >= 0) return end - 1;
    }
    return -1;
  }

  private findByLine(text: Bytes, from: number): number {
    for (let next = from; next < text.length; ) {
      const at = this.scanner ? this.scanner.next(text, next) : next;
      if (at < 0) break;
      let start = at;
      while (start > next && text.charCodeAt(start - 1) !== NEWLINE) start--;
      const newline = text.indexOf("\n", at);
      const end = newline < 0 ? text.length : newline;
      this.meter.spend(8);
      if (this.dfa().searchForward(text, start, end, true) >= 0) {
        if (this.dfaDecides || this.matcher.backtracks(text.slice(start, end))) return start;
      }
      next = end + 1;
    }
    return -1;
  }
}

/** Runs can say all that the tree does: it has fixed counts, line anchors, and sets that are sets of bytes. */
function isPlain(tree: Node): boolean {
  const breaksRuns = (node: Node) => {
    if (node.type === "edge") return node.edge !== LINE_START && node.edge !== LINE_END;
    if (node.type === "char") return node.set.hasWide && (node.set.members?.length !== 1 || node.set.bytewise);
    return node.type === "repeat" && node.min !== node.max && (node.min > 0 || node.max > 1);
  };
  return !someNode(tree, breaksRuns) && lengthRange(tree)[1] < MAX_RUN;
}

/** The alternatives of a need that is nothing but alternatives. */
function runsOf(need: Need): ByteRun[] | undefined {
  const parts = need.kind === "or" ? need.parts : [need];
  return parts.every((part) => part.kind === "run") ? parts.flatMap(({ run }) => toByteRuns(run)) : undefined;
}

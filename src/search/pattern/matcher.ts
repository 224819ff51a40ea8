import type { Bytes } from "../../bytes.js";
import { leadingBytes } from "./byte-run.js";
import { TEXT_START } from "./edges.js";
import { Backtracker } from "./engine/backtracker.js";
import { Dfa, type DfaOptions } from "./engine/dfa.js";
import type { Meter } from "./engine/meter.js";
import { compileProgram } from "./engine/program.js";
import { lazy } from "./lazy.js";
import type { Match } from "./pattern.js";
import { scannerIfRare } from "./scan/choose-scanner.js";
import type { Parsed } from "./syntax/parse.js";
import { isIrregular, itemsOf, lengthRange, type Node, someNode, startsWithEdge } from "./tree.js";
import { encode } from "./utf8.js";

/** V8's substring search is linear only for needles up to about this long. */
const MAX_NEEDLE_CHARS = 60;

/** What a failed try costs beyond the bytes that it reads, and how much waste is too little to matter. */
const TRY_BYTES = 8;
const SPARE_BYTES = 64;

type Find = (text: Bytes, from: number) => Match | undefined;

/** Finds matches and their groups, with the cheapest engine that can run the pattern. */
export class Matcher {
  private readonly finder = lazy(() => this.chooseFinder());
  private readonly backtracker = lazy(() => new Backtracker(this.parsed, this.meter));
  /** After `\K`, a match does not say where it began, so its groups cannot be found again. */
  private readonly keptSlots = lazy(() => new WeakMap<Match, readonly number[]>());

  constructor(
    private readonly parsed: Parsed,
    private readonly meter: Meter,
  ) {}

  find(text: Bytes, from: number): Match | undefined {
    return from > text.length ? undefined : this.finder()(text, from);
  }

  /** Whether there is a match, by backtracking alone. */
  backtracks(text: Bytes): boolean {
    return this.backtracker().search(text, 0, false) !== undefined;
  }

  captures(text: Bytes, match: Match): (Match | undefined)[] {
    const groups: (Match | undefined)[] = [match];
    if (this.parsed.groupCount === 0) return groups;
    const slots = this.keptSlots().get(match) ?? this.backtracker().dissect(text, match.start, match.end) ?? [];
    for (let index = 1; index <= this.parsed.groupCount; index++) groups.push(spanAt(slots, index));
    return groups;
  }

  private chooseFinder(): Find {
    const { tree, longest } = this.parsed;
    const needle = literalOf(tree);
    if (needle !== undefined) {
      return (text, from) => {
        const start = text.indexOf(needle, from);
        this.meter.spend(8 + (((start < 0 ? text.length : start) - from) >> 2));
        return start < 0 ? undefined : { start, end: start + needle.length };
      };
    }
    const backtracks = needsBacktracking(tree) || (!longest && someNode(tree, loopsOnNothing));
    return backtracks ? this.backtrackingFinder() : this.automatonFinder();
  }

  private backtrackingFinder(): Find {
    const { tree, longest, groupCount } = this.parsed;
    const keeps = groupCount > 0 && someNode(tree, (node) => node.type === "keep");
    return (text, from) => {
      const slots = this.backtracker().search(text, from, longest);
      const match = slots && spanAt(slots, 0);
      if (match && keeps) this.keptSlots().set(match, slots);
      return match;
    };
  }

  /** Tries each place where a match could start. If that rereads too much text, two passes finish in linear time. */
  private automatonFinder(): Find {
    const { tree } = this.parsed;
    const here = this.lazyDfa({ anchored: true });
    const tryAt = (text: Bytes, start: number) => {
      const end = here().searchForward(text, start, text.length, false);
      return end < 0 ? undefined : { start, end };
    };
    if (startsWithEdge(tree, TEXT_START)) return tryAt;
    const twoPasses = this.twoPassFinder();
    const scanner = scannerIfRare(leadingBytes(tree), this.meter);
    if (!scanner) return twoPasses;
    return (text, from) => {
      let wasted = 0;
      for (let start = scanner.next(text, from); start >= 0; start = scanner.next(text, start + 1)) {
        if (wasted > start - from + SPARE_BYTES) return twoPasses(text, start);
        const match = tryAt(text, start);
        if (match) return match;
        wasted += here().stoppedAt - start + TRY_BYTES;
      }
      return undefined;
    };
  }

  /** One pass forward finds where the match ends, and one back from there finds where it starts. */
  private twoPassFinder(): Find {
    const forward = this.lazyDfa({});
    const backward = this.lazyDfa({ longest: true, anchored: true, backward: true });
    return (text, from) => {
      const end = forward().searchForward(text, from, text.length, false);
      return end < 0 ? undefined : { start: backward().searchBackward(text, end, from), end };
    };
  }

  private lazyDfa(options: Partial<DfaOptions>): () => Dfa {
    const { tree, longest, wordChars, groupCount } = this.parsed;
    return lazy(
      () =>
        new Dfa(compileProgram(tree, groupCount, options.backward), {
          wordChars,
          meter: this.meter,
          longest,
          ...options,
        }),
    );
  }
}

function needsBacktracking(tree: Node): boolean {
  return someNode(tree, isIrregular) || mixesBytesAndCharacters(tree);
}

/** A DFA reads either bytes or characters. */
export function mixesBytesAndCharacters(tree: Node): boolean {
  const readsCharacters = (node: Node) =>
    node.type === "char" ? node.set.hasWide && !node.set.bytewise : node.type === "edge" && node.edge.unicode === true;
  return someNode(tree, (node) => node.type === "char" && node.set.bytewise) && someNode(tree, readsCharacters);
}

/** Perl leaves a loop after an empty turn, which an automaton cannot see. */
function loopsOnNothing(node: Node): boolean {
  return node.type === "repeat" && node.max === Infinity && lengthRange(node.body)[0] === 0;
}

function literalOf(tree: Node): Bytes | undefined {
  const items = itemsOf(tree);
  if (items.length > MAX_NEEDLE_CHARS) return undefined;
  let needle = "";
  for (const item of items) {
    const members = item.type === "char" ? item.set.members : undefined;
    if (members?.length !== 1) return undefined;
    needle += encode(members[0] as number);
  }
  return needle;
}

function spanAt(slots: readonly number[], group: number): Match | undefined {
  const end = slots[2 * group + 1] ?? -1;
  return end < 0 ? undefined : { start: Math.min(slots[2 * group] as number, end), end };
}

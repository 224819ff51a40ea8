import { type Bytes, isAscii } from "../../../bytes.js";
import { NEWLINE } from "../char-set.js";
import { LINE_START } from "../edges.js";
import { Dfa } from "../engine/dfa.js";
import type { Meter } from "../engine/meter.js";
import { type NativeTest, nativeTest } from "../engine/native.js";
import { compileProgram } from "../engine/program.js";
import { lazy } from "../lazy.js";
import { type Matcher, mixesBytesAndCharacters } from "../matcher.js";
import { needOf } from "../needs.js";
import { relax, relaxForAscii, trimEnds } from "../rewrite.js";
import type { Parsed } from "../syntax/parse.js";
import { EMPTY, isIrregular, lengthRange, someNode, startsWithEdge } from "../tree.js";
import { charStart } from "../utf8.js";
import { chooseScanner } from "./choose-scanner.js";
import { exactScanner } from "./exact-scanner.js";
import type { Scanner } from "./scanners.js";

/** A pattern with no longer match is checked just around a scanner's find, not on the whole line. */
const MAX_REACH = 32;
const MAX_CHAR_BYTES = 4;

/**
 * Finds matching lines in three steps, each only where the one before leaves doubt: a scanner looks for something that
 * every match holds, a DFA checks the line, and a backtracker checks what a DFA cannot.
 */
export class LineFinder {
  private readonly scanner: Scanner | undefined;
  private readonly scannerDecides: boolean;
  private readonly dfaDecides: boolean;
  private readonly dfa: () => Dfa;
  private readonly native: () => NativeTest | undefined;
  /** How many bytes each way hold any match around a find, or 0 to check whole lines. */
  private readonly reach: number;

  /** With `ascii`, it is for ASCII text only. */
  constructor(
    parsed: Parsed,
    private readonly ascii: boolean,
    private readonly matcher: Matcher,
    private readonly meter: Meter,
  ) {
    const regular = !someNode(parsed.tree, isIrregular);
    const relaxed = ascii ? relaxForAscii(parsed.tree) : relax(parsed.tree);
    const mixed = !ascii && mixesBytesAndCharacters(relaxed);
    const tree = mixed ? EMPTY : trimEnds(relaxed);
    const anchored = startsWithEdge(tree, LINE_START);
    this.dfaDecides = regular && !mixed;
    this.native = lazy(() => nativeTest(parsed.tree));
    this.dfa = lazy(() => new Dfa(compileProgram(tree, 0), { wordChars: parsed.wordChars, meter, anchored }));

    const exact = this.dfaDecides ? exactScanner(tree, meter) : undefined;
    this.scannerDecides = exact !== undefined;
    this.scanner = exact ?? chooseScanner(needOf(this.dfaDecides ? tree : parsed.tree, 1), meter);
    const [shortest, longest] = exact ? [0, 0] : lengthRange(tree);
    const reach = ascii ? longest : (longest + 1) * MAX_CHAR_BYTES;
    this.reach = this.dfaDecides && !anchored && this.scanner && shortest > 0 && reach <= MAX_REACH ? reach : 0;
  }

  find(text: Bytes, from: number): number {
    const { scanner, reach } = this;
    if (scanner && this.scannerDecides) return scanner.next(text, from);
    let checkedTo = from;
    for (let next = from; next < text.length; ) {
      const at = scanner ? scanner.next(text, next) : next;
      if (at < 0) break;
      // Where finds crowd together, one pass over the line is cheaper than a look around each.
      if (reach > 0 && at >= checkedTo) {
        checkedTo = charStart(text, at + reach);
        const end = this.dfa().searchForward(text, Math.max(from, charStart(text, at - reach)), checkedTo, true);
        if (end >= 0) return end - 1;
        next = at + 1;
        continue;
      }
      const newline = text.indexOf("\n", at);
      const end = newline < 0 ? text.length : newline;
      if (this.lineMatches(text, at, end)) return at;
      next = end + 1;
    }
    return -1;
  }

  private lineMatches(text: Bytes, inside: number, end: number): boolean {
    let start = inside;
    while (start > 0 && text.charCodeAt(start - 1) !== NEWLINE) start--;
    this.meter.spend(8);
    if (this.dfaDecides) return this.dfa().searchForward(text, start, end, true) >= 0;
    const line = text.slice(start, end);
    const native = this.native();
    if (native && line.length <= native.maxLength && (this.ascii || isAscii(line))) {
      this.meter.spend(line.length ** 2);
      return native.regex.test(line);
    }
    return this.dfa().searchForward(text, start, end, true) >= 0 && this.matcher.backtracks(line);
  }
}

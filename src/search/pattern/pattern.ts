import type { Plan } from "../../backend/plan.js";
import type { Bytes } from "../../bytes.js";
import type { Deadline } from "../../deadline.js";

export type Syntax = "basic" | "extended" | "fixed" | "perl" | "rust" | "ecmascript";

export interface PatternOptions {
  readonly syntax: Syntax;
  /** Whose rules and messages apply where the tools differ, as in -w, case folding and `\d` under -P. Default "gnu". */
  readonly dialect?: "gnu" | "ripgrep";
  /** "smart" ignores case unless the pattern has an upper-case literal. Default "sensitive". */
  readonly casing?: "sensitive" | "insensitive" | "smart";
  /** -w and -x. */
  readonly extent?: "word" | "line";
  /**
   * What a match may cover. Default "line".
   * - "line": the text is lines, and a match never holds a newline.
   * - "lines": as in `rg -U`, a match may hold newlines, and `^` and `$` match at each line's edges.
   * - "record": as in `grep -z`, sed and awk, the text is one string, and `^` and `$` match only at its ends.
   */
  readonly subject?: "line" | "lines" | "record";
  /** `.` also matches a newline. POSIX syntaxes always do in a record. */
  readonly dotAll?: boolean;
  /** `$` also matches before CRLF, as in `rg --crlf`. */
  readonly crlf?: boolean;
  /** In POSIX syntaxes, a range such as `[à-ü]` covers its code points, as in gawk. grep and sed reject it. */
  readonly wideRanges?: boolean;
  /** False for `rg --no-unicode`. */
  readonly unicode?: boolean;
}

/** Byte offsets into the searched text. */
export interface Match {
  readonly start: number;
  readonly end: number;
}

/** One or more patterns, compiled. No call affects the result of another, so searches can share it. */
export interface Pattern {
  readonly plan: Plan;
  /** A match can hold a newline. Never true for the subject "line". */
  readonly spansLines: boolean;
  /** Capture group numbers by name. */
  readonly groupNames: ReadonlyMap<string, number>;
  readonly groupCount: number;
  /** What the tool would print on stderr about a pattern that it accepts, without the tool's name. */
  readonly warnings: readonly string[];

  /**
   * The hot path, for patterns that do not span lines. `text` is whole lines and `from` is the start of one. Returns an
   * offset in the first matching line from there on (its newline counts as in it), or -1. Nothing after a final newline
   * is a line. `ascii` promises that the text has no byte over 127.
   */
  findLine(text: Bytes, from: number, ascii: boolean): number;
  /**
   * The leftmost match that starts at or after `from`: the longest for POSIX syntaxes, the first by priority otherwise.
   * For the subject "line", `text` is one line without its newline. Anchors and look-behind see the text before `from`.
   */
  find(text: Bytes, from: number): Match | undefined;
  /** The groups of a match that `find` gave for this text, group 0 first. */
  captures(text: Bytes, match: Match): (Match | undefined)[];
  /**
   * Runs synchronous `work` that calls the methods above, and throws the deadline's error if they overrun it. Outside it,
   * they have no time limit.
   */
  guard<Result>(deadline: Deadline, work: () => Result): Result;
}

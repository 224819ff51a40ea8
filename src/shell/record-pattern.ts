import { LRUCache } from "lru-cache";
import { type Bytes, toBytes, toText } from "../bytes.js";
import type { Deadline } from "../deadline.js";
import { invalid } from "../errors.js";
import { compilePattern } from "../search/pattern/compile.js";
import type { Match, Pattern } from "../search/pattern/pattern.js";
import { characterWidth, concatenate } from "./strings.js";

interface RecordPatternOptions {
  readonly extended: boolean;
  readonly ignoreCase?: boolean;
  /** `^` and `$` also match beside a newline. */
  readonly multiline?: boolean;
  readonly wideRanges?: boolean;
}

const MATCHES_PER_CHECK = 1024;

/** A compiled pattern keeps the automaton that it has built so far, so using it again saves more than the parse. */
const compiled = new LRUCache<string, Pattern>({ max: 64, maxSize: 1 << 16, sizeCalculation: (_, key) => key.length });

/** Escapes such as `\xe9` can spell bytes that are no character, which the engine has no way to match. */
function textOf(source: Bytes): string {
  const text = toText(source);
  if (toBytes(text) === source) return text;
  throw invalid("the pattern is not valid UTF-8: write whole characters, or [^ -~] for all but printable ASCII");
}

/** A POSIX pattern as sed and awk use it: on one string at a time, under a deadline. */
export class RecordPattern {
  private readonly pattern: Pattern;

  constructor(
    source: Bytes,
    { extended, ignoreCase = false, multiline = false, wideRanges = false }: RecordPatternOptions,
    readonly deadline: Deadline,
  ) {
    const key = `${+extended}${+ignoreCase}${+multiline}${+wideRanges}${source}`;
    this.pattern =
      compiled.get(key) ??
      compilePattern([textOf(source)], {
        wideRanges,
        syntax: extended ? "extended" : "basic",
        casing: ignoreCase ? "insensitive" : "sensitive",
        subject: multiline ? "lines" : "record",
      });
    compiled.set(key, this.pattern);
  }

  get groupCount(): number {
    return this.pattern.groupCount;
  }

  test(text: Bytes): boolean {
    return this.find(text, 0) !== undefined;
  }

  find(text: Bytes, from: number): Match | undefined {
    return this.pattern.guard(this.deadline, () => this.pattern.find(text, from));
  }

  captures(text: Bytes, match: Match): (Match | undefined)[] {
    return this.pattern.guard(this.deadline, () => this.pattern.captures(text, match));
  }

  /** Replaces the matches numbered `first` to `last`, counted from 1. Undefined if there is no such match. */
  replace(text: Bytes, first: number, last: number, replacement: (match: Match) => Bytes): Bytes | undefined {
    let result = "";
    let copied = 0;
    let count = 0;
    for (let from = 0, previousEnd = -1; count < last && from <= text.length; ) {
      const match = this.find(text, from);
      if (!match) break;
      const isEmpty = match.start === match.end;
      from = isEmpty ? match.end + characterWidth(text, match.end) : match.end;
      if (isEmpty && match.start === previousEnd) continue;
      previousEnd = match.end;
      if (++count % MATCHES_PER_CHECK === 0) this.deadline.check();
      if (count < first) continue;
      result = concatenate(result, text.slice(copied, match.start) + replacement(match));
      copied = match.end;
    }
    return count < first ? undefined : concatenate(result, text.slice(copied));
  }
}

import { type Bytes, isAscii, toBytes } from "../../src/bytes.js";
import type { Match, Pattern, Syntax } from "../../src/search/pattern/pattern.js";

/** `PATTERN_SEED=7 PATTERN_ROUNDS=20 npx vitest run src/search/pattern` fuzzes more widely. */
const SEED = Number(process.env.PATTERN_SEED ?? 1);
export const ROUNDS = Number(process.env.PATTERN_ROUNDS ?? 1);

const LETTERS = [..."aaabbbcAABsSkKi019__  -.,:", "ab", "abc", "Ab", "foo", "bar"];
const WIDE_LETTERS = [..."éÉяЯſ\u212aıİß٣—日😀\u2003"];
const INVALID_BYTES = ["\xff", "\x80", "\xc3", "\xe2\x82"];

const BRACKETS = ["[ab]", "[^a]", "[a-c]", "[A-Z]", "[0-9]", "[^a-z ]", "[a-zé]", "[]a]", "[_-]", "[^é]"];
const NAMED = ["alpha", "upper", "lower", "digit", "space", "punct", "alnum"].map((name) => `[[:${name}:]]`);
const POSIX_SETS = [...BRACKETS, ...NAMED, ".", ".", "\\w", "\\w", "\\W", "\\s", "\\S"];
const PERL_SETS = [
  ...POSIX_SETS,
  "\\d",
  "\\D",
  "[\\w.]",
  "[^\\s\\d]",
  "\\p{L}",
  "\\p{Lu}",
  "\\P{L}",
  "\\x41",
  "[[:ascii:]]",
  "[^\\x00-\\x7F]",
  "\\x{e9}",
];
const COUNTS = ["*", "*", "+", "+", "?", "{2}", "{1,3}", "{2,}", "{0,2}"];
const LAZY_COUNTS = [...COUNTS, ...COUNTS, "*?", "+?", "??", "{1,3}?"];

const GRAMMARS = {
  basic: { sets: POSIX_SETS, edges: ["\\b", "\\B", "\\<", "\\>"], opens: ["("], counts: COUNTS },
  extended: { sets: POSIX_SETS, edges: ["\\b", "\\B", "\\<", "\\>", "^", "$"], opens: ["("], counts: COUNTS },
  perl: {
    sets: [...PERL_SETS, "\\h", "\\N", "\\Qa.\\E"],
    edges: ["\\b", "\\B", "^", "$", "(?<=a)", "(?<![ab]|é)", "(?i)"],
    opens: ["(", "(", "(?:", "(?i:", "(?=", "(?!", "(?>"],
    counts: [...LAZY_COUNTS, "*+", "++"],
  },
  rust: {
    sets: [...PERL_SETS, "[\\w&&[^a]]", "[a-z--b]", "[a-c~~b-k]", "\\p{Cyrillic}", "(?-u:\\w)", "[а-я]"],
    edges: ["\\b", "\\B", "^", "$", "\\<", "\\>", "\\b{start-half}", "(?-u:\\b)", "(?i)"],
    opens: ["(", "(?:", "(?i:", "(?U:"],
    counts: LAZY_COUNTS,
  },
  ecmascript: {
    sets: ["[ab]", "[^a]", "[a-zé]", ".", "\\w", "\\W", "\\s", "\\d", "\\p{Lu}", "\\u00e9", "\\u{1f600}", "[^]"],
    edges: ["\\b", "^", "$", "(?<=a+)", "(?<!b|é)", "(?=a)", "(?!\\w)"],
    opens: ["(", "(?:"],
    counts: LAZY_COUNTS,
  },
};

/** Seeded patterns, and text that they often match. */
export class PatternCases {
  private state = Math.imul(SEED, 0x9e3779b1);

  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item;
  }

  many(most: number, make: () => string): string[] {
    return Array.from({ length: 1 + this.below(most) }, make);
  }

  /** No repeated part can match nothing or holds an edge: there the tools disagree with themselves. */
  pattern(syntax: Syntax, depth = 0, repeated = false): string {
    if (syntax === "fixed") return this.many(3, () => this.letter()).join("");
    const grammar = GRAMMARS[syntax];
    const operator = (text: string) => (syntax === "basic" ? text.replace(/[(){}|+?]/g, "\\$&") : text);
    const literal = () => this.letter().replace(".", "\\.");
    const single = () => (this.below(5) < 3 ? literal() : this.pick(grammar.sets));
    const term = () => {
      const kind = this.below(10);
      if (kind === 0 && !repeated) return this.pick(grammar.edges);
      const count = this.below(3) === 0 ? operator(this.pick(grammar.counts)) : "";
      if (kind > 1 || depth > 1) return single() + count;
      const open = this.pick(grammar.opens);
      const body = this.pattern(syntax, depth + 1, repeated || count !== "");
      return operator(open) + body + operator(")") + (/[=!]/.test(open) ? "" : count);
    };
    const anchor = (sign: string) => (depth === 0 && this.below(8) === 0 ? sign : "");
    const branch = () => anchor("^") + this.many(4, term).join("") + (repeated ? single() : "") + anchor("$");
    return this.many(this.below(3) === 0 ? 3 : 1, branch).join(operator("|"));
  }

  private letter(): string {
    return this.pick(this.below(12) === 0 ? WIDE_LETTERS : LETTERS);
  }

  /** Lines, each with its newline. */
  text(lines: number, kind: "ascii" | "utf8" | "invalid"): Bytes {
    const piece = () => {
      if (kind === "invalid" && this.below(25) === 0) return this.pick(INVALID_BYTES);
      return kind === "ascii" ? this.pick(LETTERS) : toBytes(this.letter());
    };
    return Array.from({ length: lines }, () => `${this.many(12, piece).slice(1).join("")}\n`).join("");
  }
}

export function linesOf(text: Bytes): Bytes[] {
  return text.replace(/\n$/, "").split("\n");
}

/** The numbers of the lines that `findLine` finds. */
export function matchingLines(pattern: Pattern, text: Bytes, ascii = isAscii(text)): number[] {
  const numbers: number[] = [];
  let number = 1;
  let from = 0;
  for (let at = pattern.findLine(text, 0, ascii); at >= 0; at = pattern.findLine(text, from, ascii)) {
    for (let end = text.indexOf("\n", from); end >= 0 && end < at; end = text.indexOf("\n", end + 1)) number++;
    numbers.push(number++);
    from = text.indexOf("\n", at) + 1;
    if (from === 0) break;
  }
  return numbers;
}

/** The matches that are not empty. */
export function matchesIn(pattern: Pattern, text: Bytes): Match[] {
  const matches: Match[] = [];
  for (let match = pattern.find(text, 0); match; ) {
    const isEmpty = match.end === match.start;
    if (!isEmpty) matches.push(match);
    let from = match.end + Number(isEmpty);
    while (isEmpty && (text.charCodeAt(from) & 0xc0) === 0x80) from++;
    match = pattern.find(text, from);
  }
  return matches;
}

import { codeOf } from "../case-folding.js";
import { CharSet, NEWLINE, NO_CHARS, RAW, RETURN } from "../char-set.js";
import { ASCII_EDGES, RUST_EDGES, type WordEdges } from "../edges.js";
import { edge, type Node } from "../tree.js";
import { codeOfByte } from "../utf8.js";
import { ASCII_CLASSES, type Classes, classOf, RUST_CLASSES } from "./classes.js";
import { type Flags, LINE_BREAKS, tooDeep } from "./parser.js";
import { COMMON_FLAGS, CONTROLS, type Count, type Mistake, PerlFamilyParser } from "./perl-family.js";

const MESSAGES: Record<Mistake, string> = {
  unclosedGroup: "unclosed group",
  unopenedGroup: "unopened group",
  nothingToRepeat: "repetition operator missing expression",
  countOrder: "invalid repetition count range, the start must be <= the end",
  unclosedClass: "unclosed character class",
  rangeOrder: "invalid character class range, the start must be <= the end",
  rangeBound: "invalid range boundary, must be a literal",
  trailingBackslash: "incomplete escape sequence, reached end of pattern prematurely",
  unknownProperty: "Unicode property not found",
  duplicateName: "duplicate capture group name",
};
const NOT_UNICODE = "Unicode not allowed here";
const TRY_PCRE2 =
  "\n\nConsider enabling PCRE2 with the --pcre2 flag, which can handle backreferences\nand look-around.";
const TRY_MULTILINE =
  "\n\nConsider enabling multiline mode with the --multiline flag (or -U for short).\n" +
  "When multiline mode is enabled, new line characters can be matched.";

const FLAGS: typeof COMMON_FLAGS = { ...COMMON_FLAGS, u: "unicode", R: "crlf" };
const WORD_EDGES = new Map<string, keyof WordEdges>([
  ["b", "boundary"],
  ["B", "inside"],
  ["<", "start"],
  [">", "end"],
  ["b{start}", "start"],
  ["b{end}", "end"],
  ["b{start-half}", "noWordBefore"],
  ["b{end-half}", "noWordAfter"],
]);
const HEX_DIGITS: Record<string, number> = { x: 2, u: 4, U: 8 };
const MAX_SET_OPERATIONS = 16;

/** The regex crate's syntax, as ripgrep sets it up. */
export class RustParser extends PerlFamilyParser {
  /** Held back, since ripgrep reports a syntax error first. */
  private bannedLiteral: string | undefined = undefined;

  /** ripgrep joins its patterns before it parses them, and its messages show the result. */
  override parse(patterns: readonly string[]): Node {
    const joins = this.options.syntax !== "fixed" && patterns.length > 0;
    const tree = super.parse(joins ? [patterns.map((pattern) => `(?:${pattern})`).join("|")] : patterns);
    if (!this.bannedLiteral) return tree;
    this.fail(`the literal ${JSON.stringify(this.bannedLiteral)} is not allowed in a regex${TRY_MULTILINE}`);
  }

  protected get classes(): Classes {
    return RUST_CLASSES;
  }

  protected get wordEdges(): WordEdges {
    return this.flags.unicode ? RUST_EDGES : ASCII_EDGES;
  }

  protected override get stacksCounts(): boolean {
    return true;
  }

  protected override get terminators(): CharSet {
    return this.withinLine && this.options.crlf ? LINE_BREAKS : super.terminators;
  }

  protected override chars(set: CharSet): Node {
    const only = set.members?.length === 1 ? set.members[0] : undefined;
    if ((only === NEWLINE || only === RETURN) && this.terminators.has(only)) {
      this.bannedLiteral ??= String.fromCharCode(only);
    }
    return super.chars(set);
  }

  protected reject(mistake: Mistake, start: number, end?: number): never {
    this.failAt(MESSAGES[mistake], start, end);
  }

  private failAt(message: string, start: number, end = this.at): never {
    const width = (from: number, to: number) => [...this.source.slice(from, to)].length;
    const pointer = " ".repeat(width(0, start)) + "^".repeat(Math.max(1, width(start, end)));
    this.fail(`regex parse error:\n    ${this.source}\n    ${pointer}\nerror: ${message}`);
  }

  protected override startsCount(): boolean {
    return this.sees("{") || super.startsCount();
  }

  protected interval(): Count {
    const start = this.at++;
    const min = this.decimal();
    const max = !this.eat(",") ? min : this.eatMatch(/\s*(?=\})/y) ? Infinity : this.decimal();
    if (!this.eat("}")) this.failAt("unclosed counted repetition", start);
    return [min, max];
  }

  private decimal(): number {
    this.eatMatch(/\s*/y);
    const start = this.at;
    const digits = this.eatMatch(/\d+/y)?.[0] ?? this.failAt("repetition quantifier expects a valid decimal", start);
    if (Number(digits) >= 2 ** 32) this.failAt("decimal literal invalid", start);
    this.eatMatch(/\s*/y);
    return Number(digits);
  }

  protected specialGroup(start: number): Node | undefined {
    if (this.eatMatch(/<?[=!]/y)) {
      this.failAt(`look-around, including look-ahead and look-behind, is not supported${TRY_PCRE2}`, start);
    }
    if (this.eatMatch(/P?</y)) return this.capture(start, this.groupName());
    if (this.sees(")")) this.reject("nothingToRepeat", start + 1);
    const flags: Partial<Flags> = {};
    let enables = true;
    while (!this.sees(")") && !this.sees(":")) {
      const at = this.at;
      const letter = this.next();
      if (letter === "-") {
        if (!enables) this.failAt("flag negation operator repeated", at);
        if (this.sees(")") || this.sees(":")) this.failAt("dangling flag negation operator", at);
        enables = false;
        continue;
      }
      const flag = FLAGS[letter] ?? this.failAt("unrecognized flag", at);
      if (flag in flags) this.failAt("duplicate flag", at);
      flags[flag] = enables;
    }
    return this.applyFlags(start, flags);
  }

  private groupName(): string {
    const name = this.eatMatch(/[A-Za-z_\xc0-\uffff][\w.[\]\xc0-\uffff]*/y)?.[0];
    if (!this.eat(">")) this.failAt("invalid capture group character", this.at);
    return name ?? this.failAt("empty capture group name", this.at - 1);
  }

  protected specialEscape(): Node | undefined {
    if (this.eat("A")) return this.textStart();
    if (this.eat("z")) return this.textEnd();
    const start = this.at;
    const name = this.eatMatch(/b\{[A-Za-z-]+\}?|[bB<>]/y)?.[0];
    if (!name) return undefined;
    const wordEdge = WORD_EDGES.get(name);
    if (wordEdge) return edge(this.wordEdges[wordEdge]);
    if (!name.endsWith("}")) {
      this.failAt("special word boundary assertion is either unclosed or contains an invalid character", start + 1);
    }
    const choices = "valid choices are: start, end, start-half or end-half";
    this.failAt(`unrecognized special word boundary assertion, ${choices}`, start + 2, this.at - 1);
  }

  protected charEscape(name: string, start: number): number | CharSet {
    if (/\d/.test(name)) this.failAt(`backreferences are not supported${TRY_PCRE2}`, start);
    if ("pP".includes(name)) return this.propertyEscape(name === "P", start);
    if ("AzbB<>".includes(name)) this.failAt("invalid escape sequence found in character class", start);
    const digits = HEX_DIGITS[name];
    if (digits) return this.hexEscape(digits);
    if (/[^A-Za-z\x80-\uffff]/.test(name)) return codeOf(name);
    return CONTROLS[name] ?? this.failAt("unrecognized escape sequence", start);
  }

  private hexEscape(length: number): number {
    const braced = this.eat("{");
    const start = this.at;
    while ((braced || this.at < start + length) && this.eatMatch(/[\da-f]/iy));
    const end = this.at;
    if (braced ? !this.eat("}") : end < start + length) this.failAt("invalid hexadecimal digit", end);
    if (end === start) this.failAt("hexadecimal literal empty", start - 1);
    const code = Number.parseInt(this.source.slice(start, end), 16);
    if (code >= RAW || (code >= 0xd800 && code <= 0xdfff)) {
      this.failAt("hexadecimal literal is not a Unicode scalar value", start, end);
    }
    return !this.flags.unicode && !braced && length === 2 ? codeOfByte(code) : code;
  }

  private propertyEscape(negated: boolean, start: number): CharSet {
    if (this.sees("{") && !this.source.includes("}", this.at)) this.reject("trailingBackslash", this.source.length);
    const name = this.eatMatch(/\{([^}]*)\}/y)?.[1] ?? this.next();
    if (!this.flags.unicode) this.failAt(NOT_UNICODE, start);
    return this.negatedIf(negated !== name.includes("!="), this.folded(this.property(name.replace("!=", "="), start)));
  }

  protected bracket(start: number): CharSet {
    return this.nested(() => {
      const negated = this.eat("^");
      const opening = this.eatMatch(/-+|\]/y)?.[0];
      const end = this.at;
      let set = this.classUnion(opening ? [CharSet.of([codeOf(opening)])] : [], start, end);
      for (let operations = 0; !this.eat("]"); operations++) {
        if (operations === MAX_SET_OPERATIONS) throw tooDeep();
        const operator = this.next() + this.next();
        const other = this.classUnion([], start, end);
        if (operator === "--") set = set.minus(other);
        else if (operator === "&&") set = set.minus(this.negatedIf(true, other));
        else set = symmetricDifference(set, other);
      }
      return this.negatedIf(negated, set);
    });
  }

  /** Reads members up to a set operator or the closing bracket. */
  private classUnion(sets: CharSet[], start: number, end: number): CharSet {
    for (this.skipIgnored(); !["]", "&&", "--", "~~"].some((stop) => this.sees(stop)); this.skipIgnored()) {
      if (this.done) this.reject("unclosedClass", start, end);
      const at = this.at;
      sets.push(this.namedClass() ?? (this.eat("[") ? this.bracket(at) : this.classMember()));
    }
    return sets.length > 0 ? CharSet.union(sets) : NO_CHARS;
  }

  private namedClass(): CharSet | undefined {
    const start = this.at;
    const [, caret, name = ""] = this.eatMatch(/\[:(\^?)([a-z]+):\]/y) ?? [];
    if (ASCII_CLASSES.has(name)) return this.negatedIf(caret === "^", this.folded(classOf(ASCII_CLASSES, name)));
    this.at = start;
    return undefined;
  }

  protected override startsRange(): boolean {
    return super.startsRange() && !this.sees("--");
  }

  protected override classChar(): number | CharSet {
    const start = this.at;
    const meaning = super.classChar();
    const isWide = typeof meaning === "number" && meaning > 127 && meaning < RAW;
    if (isWide && !this.flags.unicode) this.failAt(NOT_UNICODE, start);
    return meaning;
  }
}

function symmetricDifference(left: CharSet, right: CharSet): CharSet {
  return new CharSet(left.ascii ^ right.ascii, (code) => left.has(code) !== right.has(code));
}

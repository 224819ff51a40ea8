import { GrepfsError } from "../../../errors.js";
import { codeOf } from "../case-folding.js";
import { CharSet, NEWLINE, NO_CHARS, RETURN } from "../char-set.js";
import { ASCII_EDGES, UNICODE_EDGES, type WordEdges } from "../edges.js";
import { choice, edge, lengthRange, NEVER, type Node, repeat, sequence } from "../tree.js";
import { codeOfByte } from "../utf8.js";
import { BacktrackingFamilyParser } from "./backtracking-family.js";
import { ASCII_CLASSES, type Classes, classOf, PCRE_CLASSES, verticalSpace } from "./classes.js";
import type { Flags } from "./parser.js";
import { COMMON_FLAGS, CONTROLS, type Count } from "./perl-family.js";

const FLAGS: typeof COMMON_FLAGS = { ...COMMON_FLAGS, n: "noCapture" };
const CASED_PROPERTY = /^L[ult]$/;

/** PCRE2: version 10.42 without Unicode classes for grep, and 10.45 with them for ripgrep. */
export class PerlParser extends BacktrackingFamilyParser {
  private readonly ripgrep = this.options.dialect === "ripgrep";

  protected get classes(): Classes {
    return this.ripgrep && this.flags.unicode ? PCRE_CLASSES : ASCII_CLASSES;
  }

  protected get wordEdges(): WordEdges {
    return this.classes === PCRE_CLASSES ? UNICODE_EDGES : ASCII_EDGES;
  }

  protected override fail(message: string): never {
    // ripgrep counts from the "(?:" that it puts before the pattern.
    const offset = Math.min(this.at, this.source.length) + 3;
    super.fail(this.ripgrep ? `PCRE2: error compiling pattern at offset ${offset}: ${message}` : message);
  }

  private unsupported(what: string): never {
    throw new GrepfsError("invalid_input", `${what} are not supported: rewrite the pattern without them`);
  }

  protected override interval(): Count | undefined {
    return super.interval(this.ripgrep ? /\{ *(?=,? *\d)(\d*) *(?:(,) *|(?=\}))(\d*) *\}/y : undefined);
  }

  protected override repeated(body: Node, count: Count): Node {
    return this.eat("+") ? { type: "atomic", body: repeat(body, ...count) } : super.repeated(body, count);
  }

  protected override skipIgnored(): void {
    do super.skipIgnored();
    while (this.eatMatch(/\(\?#[^)]*\)|\\Q\\E|\\E/y));
  }

  protected override term(items: Node[]): boolean {
    if (this.eat("\\Q")) {
      for (const quoted of this.quotation()) items.push(this.literal(codeOf(quoted)));
      return items.length > 0;
    }
    if (this.eatMatch(/\(\*(?:UTF8?|NO_JIT)\)/y)) return false;
    if (this.eatMatch(/\(\*F(?:AIL)?\)/y)) {
      items.push(NEVER);
      return false;
    }
    if (this.eatMatch(/\(\*[A-Za-z:]/y)) this.unsupported("verbs such as (*SKIP)");
    const grouped = this.sees("(");
    const isAssertion = /^(?:[$^]|\\[AbBKzZ])/.test(this.source.slice(this.at, this.at + 2));
    return super.term(items) && (grouped || !isAssertion);
  }

  private quotation(): string {
    const end = this.source.indexOf("\\E", this.at);
    const quoted = this.source.slice(this.at, end < 0 ? undefined : end);
    this.at += quoted.length + (end < 0 ? 0 : 2);
    return quoted;
  }

  protected specialGroup(start: number): Node | undefined {
    const look = this.look(start);
    if (look?.behind) this.checkLookBehind(look.body);
    if (look) return look;
    if (this.eat(">")) return { type: "atomic", body: this.groupBody(start) };
    if (this.eat("P=")) return this.backreference(this.name(")"));
    if (this.eat("P<") || this.eat("<")) return this.capture(start, this.name(">"));
    if (this.eat("'")) return this.capture(start, this.name("'"));
    if (this.sees("#")) this.fail("missing ) after (?# comment");
    if (this.sees("(")) this.unsupported("conditional groups");
    if (this.sees("|")) this.unsupported("branch reset groups");
    if (this.eatMatch(/[R&]|P>|[+-]?\d/y)) this.unsupported("recursion and subroutine calls");
    const [, reset, on = "", off = ""] = this.eatMatch(/(\^?)([imsxUn]*)(?:-([imsxUn]*))?/y) ?? [];
    if (this.done) this.reject("unclosedGroup");
    if (!this.sees(")") && !this.sees(":")) this.fail("unrecognized character after (? or (?-");
    const flags: Partial<Flags> = {};
    for (const letter of `${reset ? "imsxn" : ""}${on}${off}`) {
      flags[FLAGS[letter] as keyof Flags] = on.includes(letter) && !off.includes(letter);
    }
    return this.applyFlags(start, flags);
  }

  private checkLookBehind(body: Node): void {
    for (const branch of body.type === "choice" ? body.items : [body]) {
      const [min, max] = lengthRange(branch);
      if (this.ripgrep && max === Infinity) this.fail("length of lookbehind assertion is not limited");
      if (!this.ripgrep && min !== max) this.fail("lookbehind assertion is not fixed length");
    }
  }

  private name(terminator: string): string {
    const name = this.eatMatch(/\w+/y)?.[0] ?? this.fail("subpattern name expected");
    if (/^\d/.test(name)) this.fail("subpattern name must start with a non-digit");
    if (!this.eat(terminator)) this.fail("syntax error in subpattern name (missing terminator?)");
    return name;
  }

  protected specialEscape(): Node | undefined {
    const start = this.at;
    const number = this.eatMatch(/[1-9]\d*/y)?.[0];
    if (number) {
      const target = Number(number);
      if (target < 10 || number >= "8" || target <= this.groupCount - this.groupBase) return this.backreference(target);
      this.at = start;
    }
    switch (this.eatMatch(/[AbBzZKRXgkGC]|N(?!\{U)/y)?.[0]) {
      case "A":
        return this.textStart();
      case "z":
        return this.textEnd();
      case "Z":
        return this.withinLine ? this.textEnd() : this.beforeFinalNewline();
      case "b":
        return edge(this.wordEdges.boundary);
      case "B":
        return edge(this.wordEdges.inside);
      case "K":
        return { type: "keep" };
      case "N":
        return this.dot(false);
      case "R": {
        const pair = sequence([this.literal(RETURN), this.literal(NEWLINE)]);
        return { type: "atomic", body: choice([pair, this.classFrom(start - 1, verticalSpace())]) };
      }
      case "g":
        return this.numberedReference();
      case "k": {
        const open = this.eatMatch(/[<{']/y)?.[0];
        if (!open) this.fail("\\k is not followed by a braced, angle-bracketed, or quoted name");
        return this.backreference(this.name(open === "<" ? ">" : open === "{" ? "}" : open));
      }
      case undefined:
        return undefined;
      default:
        return this.unsupported("\\C, \\G and \\X");
    }
  }

  private beforeFinalNewline(): Node {
    const body = sequence([repeat(this.literal(NEWLINE), 0, 1), this.textEnd()]);
    return { type: "look", behind: false, negated: false, body };
  }

  private numberedReference(): Node {
    const [found, braced, bare] = this.eatMatch(/\{(-?\d+)\}|(-?\d+)/y) ?? [];
    const number = Number(braced ?? bare);
    if (found) return this.backreference(number < 0 ? this.groupCount - this.groupBase + 1 + number : number);
    if (this.eat("{")) return this.backreference(this.name("}"));
    if (this.eatMatch(/[<']/y)) this.unsupported("recursion and subroutine calls");
    this.fail("\\g is not followed by a braced, angle-bracketed, or quoted name/number or by a plain number");
  }

  protected charEscape(name: string, start: number): number | CharSet {
    if ("hH".includes(name)) return this.negatedIf(name === "H", classOf(PCRE_CLASSES, "blank"));
    if ("vV".includes(name)) return this.negatedIf(name === "V", verticalSpace());
    if ("pP".includes(name)) return this.propertyEscape(name === "P", start);
    if ("01234567".includes(name)) return this.codePoint(this.octal(name));
    if (name === "o" || (name === "x" && this.sees("{")) || (name === "N" && this.sees("{U+"))) {
      const digits = this.eatMatch(name === "o" ? /\{([0-7]+)\}/y : /\{(?:U\+)?([\da-f]+)\}/iy)?.[1];
      if (!digits) this.fail("non-hex character in \\x{} (closing brace missing?)");
      return this.codePoint(Number.parseInt(digits, name === "o" ? 8 : 16));
    }
    if (name === "x") return this.codePoint(Number.parseInt(`0${this.eatMatch(/[\da-f]{0,2}/iy)?.[0]}`, 16));
    if (name === "c") {
      const letter = this.eatMatch(/[ -~]/y)?.[0] ?? this.fail("\\c must be followed by a printable ASCII character");
      return codeOf(letter.toUpperCase()) ^ 64;
    }
    if (name === "e") return 27;
    if (name === "b") return 8;
    if ("FLlUu".includes(name)) this.fail("PCRE2 does not support \\F, \\L, \\l, \\N{name}, \\U, or \\u");
    if ("ABCGKNRXZkz".includes(name)) this.fail("escape sequence is invalid in character class");
    return CONTROLS[name] ?? (/[A-Za-z]/.test(name) ? this.fail("unrecognized character follows \\") : codeOf(name));
  }

  private codePoint(code: number): number {
    if (code > (this.flags.unicode ? 0x10ffff : 0xff)) {
      this.fail("character code point value in \\x{} or \\o{} is too large");
    }
    if (code >= 0xd800 && code <= 0xdfff) this.fail("disallowed Unicode code point (>= 0xd800 && <= 0xdfff)");
    return this.flags.unicode ? code : codeOfByte(code);
  }

  private propertyEscape(negated: boolean, start: number): CharSet {
    const [found, caret, braced, letter] = this.eatMatch(/\{(\^?)([^}]*)\}|([A-Za-z])/y) ?? [];
    if (!found) this.fail("malformed \\P or \\p sequence");
    const name = braced ?? letter ?? "";
    const anyCase = this.ripgrep && this.flags.ignoreCase && CASED_PROPERTY.test(name);
    return this.negatedIf(negated !== (caret === "^"), this.property(anyCase ? "LC" : name, start));
  }

  protected bracket(): CharSet {
    if (this.eatMatch(/:\^?\w*:\]/y)) this.fail("POSIX named classes are supported only within a class");
    const negated = this.eat("^");
    return this.classMembers(negated, this.sees("]") ? [this.classMember()] : []);
  }

  protected override classMember(): CharSet {
    if (this.eat("\\E")) return NO_CHARS;
    return this.eat("\\Q") ? this.folded(CharSet.of(Array.from(this.quotation(), codeOf))) : super.classMember();
  }

  protected override classChar(): number | CharSet {
    if (this.eatMatch(/\[([.=])[^[\]]*\1\]/y)) this.fail("POSIX collating elements are not supported");
    const [found, caret, name = ""] = this.eatMatch(/\[:(\^?)(\w*):\]/y) ?? [];
    if (!found) return super.classChar();
    if (!this.classes.has(name)) this.fail("unknown POSIX class name");
    const anyCase = this.flags.ignoreCase && this.classes === ASCII_CLASSES && (name === "upper" || name === "lower");
    return this.negatedIf(caret === "^", classOf(this.classes, anyCase ? "alpha" : name));
  }
}

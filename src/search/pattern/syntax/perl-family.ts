import { codeOf, type Folding } from "../case-folding.js";
import { CharSet } from "../char-set.js";
import { type Node, repeat, sequence } from "../tree.js";
import { ASCII_CLASSES, type Classes, classOf, unicodeProperty } from "./classes.js";
import { type Flags, Parser } from "./parser.js";

/** The mistakes that every syntax of the family can make, and words in its own way. */
export type Mistake =
  | "unclosedGroup"
  | "unopenedGroup"
  | "nothingToRepeat"
  | "countOrder"
  | "unclosedClass"
  | "rangeOrder"
  | "rangeBound"
  | "trailingBackslash"
  | "unknownProperty"
  | "duplicateName";

export type Count = readonly [min: number, max: number];

const SHORTHANDS: Record<string, string> = { d: "digit", s: "space", w: "word" };
export const COMMON_FLAGS: Record<string, keyof Flags> = {
  i: "ignoreCase",
  m: "multiline",
  s: "dotAll",
  x: "verbose",
  U: "swapGreed",
};
export const CONTROLS: Record<string, number> = { a: 7, t: 9, n: 10, v: 11, f: 12, r: 13 };

/** The grammar that Perl, Rust and ECMAScript patterns have in common. */
export abstract class PerlFamilyParser extends Parser {
  /** The meanings of `\d`, `\s` and `\w`. */
  protected abstract get classes(): Classes;
  protected abstract reject(mistake: Mistake, start: number, end?: number): never;
  /** Reads `{n,m}`, or nothing if the brace is a literal. */
  protected abstract interval(): Count | undefined;
  /** Reads what follows `(?`, other than `:`. Flags alone give no node. */
  protected abstract specialGroup(start: number): Node | undefined;
  /** Reads an escape that has no meaning in a class, if one follows the backslash. */
  protected abstract specialEscape(start: number): Node | undefined;
  /** Gives the meaning of a backslash and this character, in a class or out of one. */
  protected abstract charEscape(name: string, start: number): number | CharSet;
  /** Reads what follows `[`. */
  protected abstract bracket(start: number): CharSet;

  get wordChars(): CharSet {
    return classOf(this.classes, "word");
  }

  protected get folding(): Folding {
    return this.flags.unicode ? "unicode" : "ascii";
  }

  protected override pattern(): Node {
    const tree = this.alternatives("|");
    if (!this.done) this.reject("unopenedGroup", this.at, this.at + 1);
    return tree;
  }

  protected branch(): Node {
    const items: Node[] = [];
    let repeatable = false;
    for (this.skipIgnored(); !this.done && !this.sees("|") && !this.sees(")"); this.skipIgnored()) {
      const start = this.at;
      if (!repeatable && this.startsCount()) this.reject("nothingToRepeat", start, start + 1);
      const count = this.count();
      if (count) {
        if (count[0] > count[1]) this.reject("countOrder", start);
        items.push(this.repeated(items.pop() as Node, count));
        repeatable = this.stacksCounts;
      } else {
        repeatable = this.term(items);
      }
    }
    return sequence(items);
  }

  /** `a**` is allowed. */
  protected get stacksCounts(): boolean {
    return false;
  }

  protected startsCount(): boolean {
    const start = this.at;
    const found = this.count() !== undefined;
    this.at = start;
    return found;
  }

  private count(): Count | undefined {
    if (this.eat("*")) return [0, Infinity];
    if (this.eat("+")) return [1, Infinity];
    if (this.eat("?")) return [0, 1];
    return this.sees("{") ? this.interval() : undefined;
  }

  protected repeated(body: Node, [min, max]: Count): Node {
    return repeat(body, min, max, this.eat("?") !== this.flags.swapGreed);
  }

  protected skipIgnored(): void {
    while (this.flags.verbose && this.eatMatch(/\s+|#[^\n]*/y));
  }

  /** Adds the next item, and says whether a count may follow it. */
  protected term(items: Node[]): boolean {
    const item = this.atom();
    if (item) items.push(item);
    return item !== undefined;
  }

  private atom(): Node | undefined {
    const start = this.at;
    const next = this.next();
    switch (next) {
      case ".":
        return this.dot();
      case "^":
        return this.lineStart();
      case "$":
        return this.lineEnd();
      case "[":
        return this.classFrom(start, this.bracket(start));
      case "(":
        if (this.eat("?:")) return this.groupBody(start);
        if (this.eat("?")) return this.specialGroup(start);
        return this.flags.noCapture ? this.groupBody(start) : this.capture(start);
      case "\\": {
        const meaning = this.specialEscape(start) ?? this.escape(start);
        if (meaning instanceof CharSet) return this.classFrom(start, meaning);
        return typeof meaning === "number" ? this.literal(meaning) : meaning;
      }
      default:
        return this.literal(codeOf(next));
    }
  }

  protected groupBody(start: number, flags?: Partial<Flags>): Node {
    const body = this.nested(() => {
      Object.assign(this.flags, flags);
      return this.alternatives("|");
    });
    if (!this.eat(")")) this.reject("unclosedGroup", start, start + 1);
    return body;
  }

  protected capture(start: number, name?: string): Node {
    const index = ++this.groupCount;
    if (name !== undefined) {
      if ((this.groupNames.get(name) ?? 0) > this.groupBase) {
        this.reject("duplicateName", this.at - name.length - 1, this.at - 1);
      }
      this.groupNames.set(name, index);
    }
    return { type: "group", index, body: this.groupBody(start) };
  }

  /** Ends `(?flags)`, which lasts to the end of the enclosing group, or `(?flags:...)`. */
  protected applyFlags(start: number, flags: Partial<Flags>): Node | undefined {
    if (this.next() === ":") return this.groupBody(start, flags);
    Object.assign(this.flags, flags);
    return undefined;
  }

  private escape(start: number): number | CharSet {
    if (this.done) this.reject("trailingBackslash", start);
    const name = this.next();
    const shorthand = SHORTHANDS[name.toLowerCase()];
    if (!shorthand || name > "z") return this.charEscape(name, start);
    return this.negatedIf(name < "a", classOf(this.flags.unicode ? this.classes : ASCII_CLASSES, shorthand));
  }

  protected property(name: string, start: number): CharSet {
    return unicodeProperty(name) ?? this.reject("unknownProperty", start);
  }

  /** Reads one member of a class: a character, a range or an escaped set. */
  protected classMember(): CharSet {
    const start = this.at;
    const first = this.classChar();
    if (!this.startsRange()) return typeof first === "number" ? this.folded(CharSet.of([first])) : first;
    if (typeof first !== "number") return this.unboundedRange([first], start);
    this.at++;
    const lastStart = this.at;
    const last = this.classChar();
    if (typeof last !== "number") return this.unboundedRange([CharSet.of([first, codeOf("-")]), last], lastStart);
    if (first > last) this.reject("rangeOrder", start);
    return this.folded(CharSet.range(first, last));
  }

  protected startsRange(): boolean {
    return this.sees("-") && !this.sees("-]") && this.at + 1 < this.source.length;
  }

  /** Handles a range with a set at one end, such as `[\w-.]`. */
  protected unboundedRange(_parts: CharSet[], start: number): CharSet {
    return this.reject("rangeBound", start);
  }

  protected classChar(): number | CharSet {
    const start = this.at;
    const next = this.next();
    const meaning = next === "\\" ? this.escape(start) : codeOf(next);
    if (typeof meaning === "number") this.note(meaning);
    return meaning;
  }
}

import { GrepfsError } from "../../../errors.js";
import { codeOf, type Folding, foldKey } from "../case-folding.js";
import { CharSet } from "../char-set.js";
import { GLIBC_EDGES, UNICODE_EDGES, type WordEdges } from "../edges.js";
import { choice, EMPTY, edge, type Node, repeat, sequence } from "../tree.js";
import { classOf, GLIBC_CLASSES } from "./classes.js";
import { Parser } from "./parser.js";

const MAX_COUNT = 32767;
const UNMATCHED_BRACKET = "Unmatched [, [^, [:, [., or [=";
const UNMATCHED_OPEN = "Unmatched ( or \\(";
const BAD_INTERVAL = "Invalid content of \\{\\}";
const BAD_RANGE = "Invalid range end";
const BAD_COLLATION = "Invalid collation character";

const WORD_EDGES: Record<string, keyof WordEdges> = { b: "boundary", B: "inside", "<": "start", ">": "end" };
const COUNTS: Record<string, readonly [number, number]> = { "*": [0, Infinity], "+": [1, Infinity], "?": [0, 1] };

/** Basic and extended regular expressions, as GNU grep reads them. */
export class PosixParser extends Parser {
  private readonly basic = this.options.syntax === "basic";
  /** What makes `(`, `|`, `{`, `+` and `?` operators. */
  private readonly mark = this.basic ? "\\" : "";
  /** Bit n is set if a back-reference may name group n here: it is closed, and not in another alternative. */
  private closedGroups = 0;
  /** grep reports `[:alpha:]` only if nothing else is wrong. */
  private sawBareClass = false;

  get wordChars(): CharSet {
    return classOf(GLIBC_CLASSES, "word");
  }

  protected get wordEdges(): WordEdges {
    return UNICODE_EDGES;
  }

  protected get folding(): Folding {
    return "posix";
  }

  protected override pattern(): Node {
    this.closedGroups = 0;
    const tree = this.alternatives(`${this.mark}|`);
    if (this.sawBareClass) this.fail("character class syntax is [[:space:]], not [:space:]");
    return tree;
  }

  protected override alternatives(bar: string): Node {
    const before = this.closedGroups;
    const branches: Node[] = [];
    let closed = before;
    do {
      this.closedGroups = before;
      branches.push(this.branch());
      closed |= this.closedGroups;
    } while (this.eat(bar));
    this.closedGroups = closed;
    return choice(branches);
  }

  protected branch(): Node {
    const items: Node[] = [];
    let onlyEdges = true;
    while (!this.atBranchEnd()) {
      const operator = this.basic && (onlyEdges || items.at(-1)?.type === "edge") ? undefined : this.operator();
      const count = operator && (COUNTS[operator] ?? this.interval(onlyEdges));
      if (!count) {
        const item = this.atom(items.length === 0);
        onlyEdges &&= item.type === "edge";
        items.push(item);
        continue;
      }
      if (onlyEdges) this.warnings.push(`warning: ${operator === "{" ? "{...}" : operator} at start of expression`);
      const body = items.pop() ?? EMPTY;
      // With nothing to repeat, glibc skips the operator and takes what follows it for an ordinary character.
      const skipped = !this.basic && operator !== "{" && (body === EMPTY || body.type === "edge");
      if (skipped && this.depth > 0 && this.sees(")")) this.fail(UNMATCHED_OPEN);
      items.push(skipped && body.type === "edge" && !body.edge.anchor ? body : repeat(body, ...count));
      onlyEdges &&= operator !== "{";
    }
    return sequence(items);
  }

  private atBranchEnd(): boolean {
    if (this.done) return true;
    const sign = this.sign();
    return sign === "|" || (sign === ")" && this.depth > 0);
  }

  /** The next character, if it is written as an operator would be. */
  private sign(): string | undefined {
    if (!this.basic) return this.source[this.at];
    return this.source[this.at] === "\\" ? this.source[this.at + 1] : undefined;
  }

  /** Consumes a repetition operator, but only looks at a brace. */
  private operator(): string | undefined {
    if (this.eat("*")) return "*";
    const sign = this.sign();
    if (sign === "+" || sign === "?") this.at += this.mark.length + 1;
    return sign === "+" || sign === "?" || sign === "{" ? sign : undefined;
  }

  /** In an extended expression, a brace that starts no interval is a literal. */
  private interval(atStart: boolean): readonly [number, number] | undefined {
    const start = this.at;
    const [, min = "", comma, max = "", end] =
      this.eatMatch(this.basic ? /\\\{(\d*)(,?)(\d*)(\\\}|,)?/y : /\{(\d*)(,?)(\d*)([},])?/y) ?? [];
    const count = [Number(min), comma ? Number(max || Infinity) : Number(min)] as const;
    if (end && end !== "," && (min || comma) && count[0] <= count[1]) {
      if (Number(max || min) <= MAX_COUNT) return count;
      throw new GrepfsError("limit_exceeded", "Regular expression too big");
    }
    if (this.basic) this.fail(end || /\\\}|,/.test(this.source.slice(this.at)) ? BAD_INTERVAL : "Unmatched \\{");
    if (end && !atStart) this.fail(BAD_INTERVAL);
    this.at = start;
    return undefined;
  }

  private atom(first: boolean): Node {
    const sign = this.sign();
    if (sign === "(") return this.group();
    if (sign === ")" && this.basic) this.fail("Unmatched ) or \\)");
    const next = this.next();
    if (next === ".") return this.dot(this.flags.dotAll || this.options.subject === "record");
    if (next === "[") return this.bracket();
    if (next === "\\") return this.escape();
    if (next === "^" && (first || !this.basic)) return this.lineStart();
    if (next === "$" && (!this.basic || this.atBranchEnd())) return this.lineEnd();
    return this.literal(codeOf(next));
  }

  private group(): Node {
    this.at += this.mark.length + 1;
    const index = ++this.groupCount;
    const body = this.nested(() => this.alternatives(`${this.mark}|`));
    if (!this.eat(`${this.mark})`)) this.fail(UNMATCHED_OPEN);
    if (index - this.groupBase <= 9) this.closedGroups |= 1 << (index - this.groupBase);
    return { type: "group", index, body };
  }

  private escape(): Node {
    if (this.done) this.fail("Trailing backslash");
    const next = this.next();
    const wordEdge = WORD_EDGES[next];
    if (wordEdge) return edge(GLIBC_EDGES[wordEdge]);
    if (next === "`") return this.textStart();
    if (next === "'") return this.textEnd();
    if ("wWsS".includes(next)) {
      const set = classOf(GLIBC_CLASSES, "wW".includes(next) ? "word" : "space");
      return this.classFrom(this.at - 2, this.negatedIf(next < "a", set));
    }
    if (next < "1" || next > "9") return this.literal(codeOf(next));
    if (!(this.closedGroups & (1 << Number(next)))) this.fail("Invalid back reference");
    const folding = this.flags.ignoreCase ? this.folding : undefined;
    return { type: "backreference", index: this.groupBase + Number(next), folding };
  }

  private bracket(): Node {
    const open = this.at - 1;
    const negated = this.eat("^");
    if (this.done) this.fail("Invalid regular expression");
    const start = this.at;
    const sets: CharSet[] = [];
    do {
      if (this.at > start && this.startsRange()) this.fail(BAD_RANGE);
      const first = this.bracketItem();
      if (typeof first !== "number") sets.push(first);
      else sets.push(this.startsRange() ? this.range(first) : CharSet.of([first]));
    } while (!this.eat("]"));
    const inside = this.source.slice(start, this.at - 1);
    this.sawBareClass ||= /^:[^[-]*:$/.test(inside) && /[^:]/.test(inside);
    return this.classFrom(open, this.negatedIf(negated, this.folded(CharSet.union(sets))));
  }

  private startsRange(): boolean {
    return this.sees("-") && !this.sees("-]");
  }

  private range(first: number): CharSet {
    this.at++;
    const last = this.bracketItem();
    if (typeof last !== "number") this.fail(BAD_RANGE);
    if ((first > 127 || last > 127) && !this.options.wideRanges) this.fail(BAD_COLLATION);
    const order = (code: number) => (this.flags.ignoreCase ? foldKey(code, "posix") : code);
    if (order(first) > order(last)) this.fail(BAD_RANGE);
    return first <= last ? CharSet.range(first, last) : CharSet.range(order(first), order(last));
  }

  /** A character, which can bound a range, or a set, which cannot. */
  private bracketItem(): number | CharSet {
    if (this.done) this.fail(UNMATCHED_BRACKET);
    const kind = this.eatMatch(/\[([:.=])/y)?.[1];
    if (!kind) {
      const code = codeOf(this.next());
      this.note(code);
      return code;
    }
    const end = this.source.indexOf(`${kind}]`, this.at);
    if (end < 0) this.fail(UNMATCHED_BRACKET);
    const name = this.source.slice(this.at, end);
    this.at = end + 2;
    if (kind === ":") return this.namedClass(name);
    if (name.length !== 1 || codeOf(name) > 127) this.fail(BAD_COLLATION);
    return kind === "." ? codeOf(name) : CharSet.of([codeOf(name)]);
  }

  private namedClass(name: string): CharSet {
    if (!GLIBC_CLASSES.has(name) || name === "word" || name === "ascii") this.fail("Invalid character class name");
    return classOf(GLIBC_CLASSES, this.flags.ignoreCase && (name === "upper" || name === "lower") ? "alpha" : name);
  }
}

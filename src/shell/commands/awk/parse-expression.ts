import { BUILTINS } from "./builtins.js";
import type { Tokens } from "./lexer.js";
import { type Expression, isPlace, node, ONE, ZERO } from "./syntax.js";

const TERNARY = 1;
const IN = 4;
const COMPARISON = 6;
const CONCATENATION = 8;
const UNARY = 11;
const PRECEDENCE: Record<string, number> = {
  "?": TERNARY,
  "||": 2,
  "&&": 3,
  in: IN,
  "~": 5,
  "!~": 5,
  "<": COMPARISON,
  "<=": COMPARISON,
  "==": COMPARISON,
  "!=": COMPARISON,
  ">=": COMPARISON,
  ">": COMPARISON,
  "|": 7,
  "+": 9,
  "-": 9,
  "*": 10,
  "/": 10,
  "%": 10,
  "^": 12,
};
const ASSIGNMENTS = new Set(["=", "+=", "-=", "*=", "/=", "%=", "^="]);
const PREFIXES: Record<string, string> = { "!": "!", "-": "negate", "+": "plus" };
const OPERAND_STARTS = new Set(["number", "string", "name", "call", "builtin", "(", "$", "!", "++", "--"]);

export class ExpressionParser {
  /** Outside parentheses in a print statement, `>` redirects. */
  private inPrint = false;

  constructor(private readonly tokens: Tokens) {}

  expression(least = 0): Expression {
    let left = this.unary();
    for (;;) {
      const kind = this.tokens.peek();
      const precedence = OPERAND_STARTS.has(kind) ? CONCATENATION : PRECEDENCE[kind];
      if (precedence === undefined || precedence < least) return left;
      if (kind === "|" ? this.tokens.peek(1) !== "getline" : kind === ">" && this.inPrint) return left;
      if (precedence === CONCATENATION) left = node("operator", "concat", left, this.expression(CONCATENATION + 1));
      else left = this.binary(left, kind, precedence);
    }
  }

  printArguments(): readonly Expression[] {
    const args = this.within(true, () => this.list());
    return args.length === 1 && args[0].type === "list" ? args[0].args : args;
  }

  redirectionTarget(): Expression {
    return this.within(true, () => this.expression(CONCATENATION));
  }

  /** A variable, with any subscripts. */
  reference(): Expression {
    let found = node("variable", this.tokens.expect("name"));
    while (this.tokens.eat("[")) found = node("element", "", found, subscriptOf(this.enclosed("]")));
    return found;
  }

  private binary(left: Expression, kind: string, precedence: number): Expression {
    this.tokens.next();
    if (kind === "|") return this.getline("|", left);
    if (kind === "in")
      return node("operator", "in", left.type === "list" ? subscriptOf(left.args) : left, this.reference());
    if (kind !== "?") return node("operator", kind, left, this.expression(kind === "^" ? UNARY : precedence + 1));
    const chosen = this.expression();
    this.tokens.expect(":");
    return node("operator", "?:", left, chosen, this.expression(TERNARY));
  }

  private unary(): Expression {
    const { tokens } = this;
    const prefix = PREFIXES[tokens.peek()];
    if (prefix) {
      tokens.next();
      return node("operator", prefix, this.expression(UNARY));
    }
    const grouped = tokens.peek() === "(";
    const operand = this.primary();
    const kind = tokens.peek();
    if (grouped || !isPlace(operand)) return operand;
    if (kind === "++" || kind === "--") return node("postfix", tokens.next()[0], operand);
    if (!ASSIGNMENTS.has(kind)) return operand;
    tokens.next();
    return node("assign", kind.slice(0, -1), operand, this.expression());
  }

  private primary(): Expression {
    const { tokens } = this;
    const kind = tokens.peek();
    switch (kind) {
      case "number":
      case "string":
      case "regex":
        return node(kind, tokens.next());
      case "name":
        return this.reference();
      case "$":
        tokens.next();
        return node("field", "", PREFIXES[tokens.peek()] ? this.unary() : this.primary());
      case "++":
      case "--": {
        tokens.next();
        const place = this.primary();
        return isPlace(place) ? node("assign", kind[0], place, ONE) : tokens.fail();
      }
      case "(": {
        tokens.next();
        const items = this.enclosed(")");
        return items.length === 1 ? items[0] : items.length > 1 ? node("list", "", ...items) : tokens.fail();
      }
      case "call":
      case "builtin":
        return this.call(kind);
      case "getline":
        return this.getline("main", ZERO);
      default:
        return tokens.fail();
    }
  }

  private call(type: "call" | "builtin"): Expression {
    const name = this.tokens.next();
    if (name === "length" && this.tokens.peek() !== "(") return node(type, name);
    this.tokens.expect("(");
    const args = this.enclosed(")");
    const [least, most] = BUILTINS.get(name)?.arity ?? [0, Infinity];
    if (args.length < least || args.length > most) {
      this.tokens.fail(`${args.length} is invalid as number of arguments for ${name}`);
    }
    return node(type, name, ...args);
  }

  private getline(from: string, source: Expression): Expression {
    const { tokens } = this;
    tokens.next();
    const target = tokens.peek() === "name" || tokens.peek() === "$" ? [this.primary()] : [];
    if (from === "main" && tokens.eat("<")) return node("getline", "<", this.expression(CONCATENATION + 1), ...target);
    return node("getline", from, source, ...target);
  }

  private enclosed(close: string): Expression[] {
    const items = this.tokens.peek() === close && close === ")" ? [] : this.within(false, () => this.list());
    this.tokens.expect(close);
    return items;
  }

  private list(): Expression[] {
    const items = [this.expression()];
    while (this.tokens.eat(",")) items.push(this.expression());
    return items;
  }

  private within<Result>(inPrint: boolean, parse: () => Result): Result {
    const outer = this.inPrint;
    this.inPrint = inPrint;
    const result = parse();
    this.inPrint = outer;
    return result;
  }
}

function subscriptOf(parts: readonly Expression[]): Expression {
  const concat = (left: Expression, right: Expression) => node("operator", "concat", left, right);
  return parts.reduce((joined, part) => concat(concat(joined, node("variable", "SUBSEP")), part));
}

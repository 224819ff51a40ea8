import { type Bytes, countNewlines, toText } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import { BUILTINS } from "./builtins.js";
import { BRACKET, unescapeString } from "./escapes.js";
import { PHASES } from "./syntax.js";

interface Token {
  /** A keyword or punctuation mark is its own kind. "call" is a name with `(` right after it. */
  readonly kind: string;
  readonly text: Bytes;
  readonly offset: number;
}

const KEYWORDS = new Set([
  ...PHASES,
  ..."function func if else while for do in break continue next nextfile exit return delete".split(" "),
  ..."getline print printf switch case default".split(" "),
]);
const BLANKS = /(?:[ \t\r]+|\\\r?\n|#[^\n]*)*/y;
const REGEX = new RegExp(`/(?:${BRACKET.source}|\\\\[\\s\\S]|[^/\\\\\\n[])*/`, "y");
const SHAPES: readonly [string, RegExp][] = [
  ["number", /0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?/y],
  ["name", /[A-Za-z_]\w*/y],
  ["string", /"(?:[^"\\\n]|\\[\s\S])*"/y],
  ["mark", /\*\*=?|\+\+|--|&&|\|[|&]|>>|!~|[-+*/%^<>=!]=?|[\n{}()[\];,?:~$|]/y],
];
/** After these, a slash divides. */
const OPERAND_ENDS = new Set(["number", "string", "regex", "name", "builtin", ")", "]", "$", "++", "--"]);
/** After these, a newline does not end the statement. */
const CONTINUERS = new Set([",", "{", "&&", "||", "?", ":", "do", "else", "\n"]);

/** A program's tokens, and a parser's place among them. */
export class Tokens {
  private readonly tokens: Token[] = [];
  private at = 0;

  constructor(
    private readonly source: Bytes,
    private readonly warn: (message: string) => void,
  ) {
    let previous = "\n";
    const conditions: boolean[] = [];
    for (let offset = this.match(BLANKS, 0).length; offset < source.length; ) {
      const token = this.tokenAt(offset, !OPERAND_ENDS.has(previous));
      offset += token.text.length;
      offset += this.match(BLANKS, offset).length;
      if (token.kind === "\n" && CONTINUERS.has(previous)) continue;
      this.tokens.push(token);
      if (token.kind === "(") conditions.push(previous === "if" || previous === "while");
      previous = token.kind === ")" && conditions.pop() ? "condition" : token.kind;
    }
    this.tokens.push({ kind: "end", text: "", offset: source.length });
  }

  peek(ahead = 0): string {
    return this.tokens[this.at + ahead]?.kind ?? "end";
  }

  /** Takes the next token, and returns what it says. */
  next(): Bytes {
    const { kind, text } = this.tokens[this.at++];
    if (kind === "string") return unescapeString(text.slice(1, -1), this.warn);
    return kind === "regex" ? text.slice(1, -1) : text;
  }

  eat(kind: string): boolean {
    const found = this.peek() === kind;
    if (found) this.at++;
    return found;
  }

  expect(kind: string): Bytes {
    return this.peek() === kind ? this.next() : this.fail();
  }

  skip(...kinds: string[]): void {
    while (kinds.includes(this.peek())) this.at++;
  }

  fail(message?: string, offset = this.tokens[this.at].offset): never {
    const { source } = this;
    const start = offset === 0 ? 0 : source.lastIndexOf("\n", offset - 1) + 1;
    const place = `cmd. line:${countNewlines(source, 0, offset) + 1}:`;
    const line = toText(this.match(/[^\n]*/y, start));
    const what =
      message ?? ((source[offset] ?? "\n") === "\n" ? "unexpected newline or end of string" : "syntax error");
    throw invalid(`${place} ${line}\nawk: ${place} ${" ".repeat(offset - start)}^ ${what}`);
  }

  private tokenAt(offset: number, regexMayStart: boolean): Token {
    const first = this.source[offset];
    if (first === "/" && regexMayStart) {
      return { kind: "regex", text: this.match(REGEX, offset) || this.fail("unterminated regexp", offset + 1), offset };
    }
    for (const [shape, pattern] of SHAPES) {
      const text = this.match(pattern, offset);
      if (text === "") continue;
      if (shape === "mark" || KEYWORDS.has(text)) return { kind: text.replace("**", "^"), text, offset };
      if (shape !== "name") return { kind: shape, text, offset };
      const isCall = this.source[offset + text.length] === "(";
      return { kind: BUILTINS.has(text) ? "builtin" : isCall ? "call" : "name", text, offset };
    }
    return this.fail(first === '"' ? "unterminated string" : `invalid char '${toText(first)}' in expression`, offset);
  }

  private match(sticky: RegExp, offset: number): Bytes {
    sticky.lastIndex = offset;
    return sticky.exec(this.source)?.[0] ?? "";
  }
}

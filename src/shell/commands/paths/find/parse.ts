import { invalid } from "../../../../errors.js";
import { ACTIONS, print } from "./actions.js";
import type { Expression, PrimaryParser, Search } from "./expression.js";
import { OPTIONS } from "./options.js";
import { TESTS } from "./tests.js";
import { TIME_TESTS } from "./time-tests.js";

const PRIMARIES = new Map<string, PrimaryParser>(Object.entries({ ...OPTIONS, ...TESTS, ...TIME_TESTS, ...ACTIONS }));
const BINARY_OPERATORS = new Set(["-a", "-and", "-o", "-or", ","]);
const MAX_NESTING = 200;
const UNCLOSED = "invalid expression; I was expecting to find a ')' somewhere but did not see one.";

export function startsExpression(word: string): boolean {
  return (word.startsWith("-") && word !== "-") || word === "(" || word === "!";
}

/** From loosest to tightest: `,`, `-o`, `-a`, `!`. */
export class ExpressionParser {
  private at = 0;
  private nesting = 0;

  private readonly names: string[] = [];

  constructor(
    private readonly words: readonly string[],
    private readonly search: Search,
  ) {}

  async parse(): Promise<Expression> {
    const expression = this.words.length > 0 ? await this.parseList() : { test: () => true };
    if (this.at < this.words.length) throw invalid("you have too many ')'");
    if (this.names.includes("-delete") && this.names.includes("-prune") && !this.names.includes("-depth")) {
      throw invalid(
        "The -delete action automatically turns on -depth, but -prune does nothing when -depth is in effect.  If you want to carry on anyway, just explicitly use the -depth option.",
      );
    }
    if (this.search.actions > 0) return expression;
    this.search.actions++;
    return { operator: "and", operands: [expression, print(this.search, "\n")] };
  }

  private parseList(): Promise<Expression> {
    const parseAnd = () =>
      this.parseChain(
        "and",
        () => this.parseFactor(),
        () => this.continuesAnd(),
      );
    const parseOr = () => this.parseChain("or", parseAnd, () => this.accept("-o", "-or"));
    return this.parseChain("list", parseOr, () => this.accept(","));
  }

  private async parseChain(
    operator: "and" | "or" | "list",
    parseOperand: () => Promise<Expression>,
    continues: () => boolean,
  ): Promise<Expression> {
    const operands = [await parseOperand()];
    while (continues()) operands.push(await parseOperand());
    return operands.length === 1 ? operands[0] : { operator, operands };
  }

  private continuesAnd(): boolean {
    const word = this.words[this.at];
    return this.accept("-a", "-and") || (word !== undefined && word !== ")" && !BINARY_OPERATORS.has(word));
  }

  private accept(...spellings: string[]): boolean {
    const found = spellings.includes(this.words[this.at]);
    if (found) this.at++;
    return found;
  }

  private async parseFactor(): Promise<Expression> {
    const previous = this.words[this.at - 1];
    const word = this.words[this.at++];
    if (word === undefined) throw invalid(previous === "(" ? UNCLOSED : `expected an expression after '${previous}'`);
    if (word === ")" && previous === "(") throw invalid("invalid expression; empty parentheses are not allowed.");
    if (word === ")") throw invalid(`expected an expression between '${previous}' and ')'`);
    if (BINARY_OPERATORS.has(word)) {
      throw invalid(`invalid expression; you have used a binary operator '${word}' with nothing before it.`);
    }
    if (word !== "(" && word !== "!" && word !== "-not") return this.parsePrimary(word);
    if (++this.nesting > MAX_NESTING) throw invalid(`the expression is nested more than ${MAX_NESTING} deep`);
    const inner: Expression =
      word === "(" ? await this.parseList() : { operator: "not", operand: await this.parseFactor() };
    if (word === "(" && !this.accept(")")) throw invalid(UNCLOSED);
    this.nesting--;
    return inner;
  }

  private async parsePrimary(name: string): Promise<Expression> {
    const parse = PRIMARIES.get(name);
    if (!parse) throw invalid(await this.whyUnknown(name));
    this.names.push(name);
    const take = () => {
      if (this.at === this.words.length) throw invalid(`missing argument to \`${name}'`);
      return this.words[this.at++];
    };
    const primary = await parse({ name, take }, this.search);
    if (primary.isAction) this.search.actions++;
    // A lazy file learns its true size when it is read.
    if (primary.needs) this.search.isRepeatable = false;
    return primary;
  }

  private async whyUnknown(word: string): Promise<string> {
    if (startsExpression(word)) return `unknown predicate \`${word}'`;
    const message = `paths must precede expression: \`${word}'`;
    if (typeof (await this.search.call.files.lookup(word)) === "string") return message;
    return `${message}\nfind: possible unquoted pattern after predicate \`${this.names.at(-1)}'?`;
  }
}

import type { Tokens } from "./lexer.js";
import { ExpressionParser } from "./parse-expression.js";
import { type Expression, PHASES, type Print, type Program, type Statement, type Switch } from "./syntax.js";

const STATEMENT_ENDS = new Set([";", "\n", "}", "end"]);
const REDIRECTIONS = new Set([">", ">>", "|"]);
const PRINT_RECORD: Statement = { type: "print", args: [] };

export class ProgramParser {
  private readonly expressions: ExpressionParser;

  constructor(private readonly tokens: Tokens) {
    this.expressions = new ExpressionParser(tokens);
  }

  parse(): Program {
    const { tokens } = this;
    const phases = { BEGIN: [], END: [], BEGINFILE: [], ENDFILE: [] };
    const program: Program = { phases, rules: [], functions: new Map() };
    for (tokens.skip("\n", ";"); tokens.peek() !== "end"; tokens.skip("\n", ";")) {
      const phase = PHASES.find((name) => tokens.eat(name));
      if (phase) program.phases[phase].push(this.block());
      else if (tokens.eat("function") || tokens.eat("func")) this.function(program);
      else this.rule(program);
    }
    return program;
  }

  private function({ functions }: Program): void {
    const { tokens } = this;
    const name = tokens.peek() === "call" ? tokens.next() : tokens.expect("name");
    if (functions.has(name)) tokens.fail(`function name \`${name}' previously defined`);
    const parameters: string[] = [];
    for (tokens.expect("("); !tokens.eat(")"); parameters.push(tokens.expect("name"))) {
      if (parameters.length > 0) tokens.expect(",");
    }
    tokens.skip("\n");
    functions.set(name, { parameters, body: this.block() });
  }

  private rule({ rules }: Program): void {
    const { tokens } = this;
    const pattern = tokens.peek() === "{" ? undefined : this.expression();
    const until = tokens.eat(",") ? this.expression() : undefined;
    if (tokens.peek() !== "{" && !STATEMENT_ENDS.has(tokens.peek())) tokens.fail();
    rules.push({ pattern, until, action: tokens.peek() === "{" ? this.block() : PRINT_RECORD });
  }

  private block(): Statement {
    this.tokens.expect("{");
    const block = this.statementsUntil("}");
    this.tokens.next();
    return block;
  }

  private statementsUntil(...ends: string[]): Statement {
    const { tokens } = this;
    const body: Statement[] = [];
    for (tokens.skip("\n", ";"); !ends.includes(tokens.peek()); tokens.skip("\n", ";")) body.push(this.statement());
    return { type: "block", body };
  }

  private statement(): Statement {
    const { tokens } = this;
    tokens.skip("\n");
    if (tokens.peek() === "{") return this.block();
    if (tokens.eat(";")) return { type: "block", body: [] };
    if (tokens.eat("while")) return { type: "loop", condition: this.condition(), body: this.statement() };
    if (tokens.eat("for")) return this.for();
    if (tokens.eat("switch")) return this.switch();
    if (tokens.eat("if")) {
      const [condition, body] = [this.condition(), this.statement()];
      tokens.skip("\n", ";");
      return { type: "if", condition, body, otherwise: tokens.eat("else") ? this.statement() : undefined };
    }
    const statement = tokens.eat("do") ? this.doWhile() : this.simpleStatement();
    if (!STATEMENT_ENDS.has(tokens.peek())) tokens.fail();
    return statement;
  }

  private doWhile(): Statement {
    const body = this.statement();
    this.tokens.skip("\n", ";");
    this.tokens.expect("while");
    return { type: "loop", body, condition: this.condition(), testsLast: true };
  }

  private for(): Statement {
    const { tokens } = this;
    tokens.expect("(");
    const first = tokens.peek() === ";" ? undefined : this.simpleStatement();
    if (first?.type === "evaluate" && first.expression.name === "in" && tokens.eat(")")) {
      const [variable, array] = first.expression.args;
      return variable?.type === "variable" ? { type: "forIn", variable, array, body: this.statement() } : tokens.fail();
    }
    tokens.expect(";");
    tokens.skip("\n");
    const condition = tokens.peek() === ";" ? undefined : this.expression();
    tokens.expect(";");
    tokens.skip("\n");
    const step = tokens.peek() === ")" ? undefined : this.simpleStatement();
    tokens.expect(")");
    const loop: Statement = { type: "loop", condition, step, body: this.statement() };
    return first ? { type: "block", body: [first, loop] } : loop;
  }

  private switch(): Switch {
    const { tokens } = this;
    const subject = this.condition();
    const cases: Switch["cases"][number][] = [];
    tokens.skip("\n");
    for (tokens.expect("{"); !tokens.eat("}"); ) {
      const label = tokens.eat("case") ? this.expression() : undefined;
      if (!label) tokens.expect("default");
      tokens.expect(":");
      cases.push({ label, body: this.statementsUntil("case", "default", "}") });
    }
    return { type: "switch", subject, cases };
  }

  private simpleStatement(): Statement {
    const { tokens } = this;
    const type = tokens.peek();
    switch (type) {
      case "print":
      case "printf":
        tokens.next();
        return this.print(type);
      case "next":
      case "nextfile":
      case "break":
      case "continue":
        tokens.next();
        return { type };
      case "exit":
      case "return":
        tokens.next();
        return { type, value: STATEMENT_ENDS.has(tokens.peek()) ? undefined : this.expression() };
      case "delete":
        tokens.next();
        return { type, expression: this.expression() };
      default:
        return { type: "evaluate", expression: this.expression() };
    }
  }

  private print(type: Print["type"]): Print {
    const { tokens, expressions } = this;
    const isBare = STATEMENT_ENDS.has(tokens.peek()) || REDIRECTIONS.has(tokens.peek());
    const args = isBare ? [] : expressions.printArguments();
    if (!REDIRECTIONS.has(tokens.peek())) return { type, args };
    return { type, args, redirection: { operator: tokens.next(), target: expressions.redirectionTarget() } };
  }

  private condition(): Expression {
    this.tokens.expect("(");
    const condition = this.expression();
    this.tokens.expect(")");
    return condition;
  }

  private expression(): Expression {
    return this.expressions.expression();
  }
}

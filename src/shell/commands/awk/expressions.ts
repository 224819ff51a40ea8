import type { Bytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import type { RecordPattern } from "../../record-pattern.js";
import { concatenate } from "../../strings.js";
import { BUILTINS } from "./builtins.js";
import type { Runtime } from "./runtime.js";
import { type AwkArray, Cell, isSmallIndex, type Key, keyOf, type Place } from "./storage.js";
import { type Expression, RECORD } from "./syntax.js";
import { fatal, isTrue, parseLiteral, toNumber, type Value } from "./values.js";

export type Thunk<Result> = () => Result;

const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / divisor(right),
  "%": (left, right) => left % divisor(right),
  "^": (left, right) => left ** right,
};

/** The result for less, equal and greater. */
const COMPARISONS: Record<string, readonly number[]> = {
  "<": [1, 0, 0],
  "<=": [1, 1, 0],
  "==": [0, 1, 0],
  "!=": [1, 0, 1],
  ">=": [0, 1, 1],
  ">": [0, 0, 1],
};

function divisor(number: number): number {
  if (number === 0) throw fatal("division by zero attempted");
  return number;
}

/** Compiles expressions that never suspend to closures. */
export class ExpressionCompiler {
  /** The names of the local variables, in the order of `runtime.locals`. */
  scope: string[] = [];

  constructor(readonly runtime: Runtime) {}

  value(expression: Expression): Thunk<Value> {
    const { type, name, args } = expression;
    switch (type) {
      case "number":
      case "string": {
        const constant = type === "string" ? name : parseLiteral(name);
        return () => constant;
      }
      case "regex":
        return this.match(RECORD, expression, 1);
      case "field": {
        const { fields } = this.runtime;
        const index = this.fieldIndex(args[0]);
        return () => fields.get(index());
      }
      case "variable":
      case "element": {
        const place = this.place(expression);
        if (type === "element" || this.scope.includes(name)) return () => place().get();
        const global = place();
        return global instanceof Cell ? () => global.get() : global.get;
      }
      case "operator":
        return this.operator(expression);
      case "assign":
        return this.assignment(expression);
      case "postfix":
        return this.postfix(expression);
      case "builtin":
        return BUILTINS.get(name)?.compile?.(this, args) as Thunk<Value>;
      default:
        throw invalid("syntax error: a list in parentheses can only be printed or come before `in'");
    }
  }

  text(expression: Expression): Thunk<Bytes> {
    const { fields, text } = this.runtime;
    if (expression.type === "string") return () => expression.name;
    if (expression.type === "field") {
      const index = this.fieldIndex(expression.args[0]);
      return () => text(fields.text(index()));
    }
    const value = this.value(expression);
    return () => text(value());
  }

  number(expression: Expression): Thunk<number> {
    const value = this.value(expression);
    return expression.type === "number" ? (value as Thunk<number>) : () => toNumber(value());
  }

  /** A regex literal, or any other expression read as one. */
  pattern(expression: Expression): Thunk<RecordPattern> {
    const { runtime } = this;
    if (expression.type !== "regex") {
      const source = this.text(expression);
      return () => runtime.pattern(source());
    }
    let { ignoresCase } = runtime;
    let pattern = runtime.pattern(expression.name);
    return () => {
      if (ignoresCase !== runtime.ignoresCase)
        [ignoresCase, pattern] = [!ignoresCase, runtime.pattern(expression.name)];
      return pattern;
    };
  }

  place(expression: Expression): Thunk<Place> {
    const { runtime } = this;
    const { type, name, args } = expression;
    if (type === "field") {
      const index = this.fieldIndex(args[0]);
      return () => {
        const at = index();
        const { fields, special, text } = runtime;
        return { get: () => fields.get(at), set: (value) => fields.set(at, value, text(special.OFS.get())) };
      };
    }
    if (type !== "variable" || this.scope.includes(name)) return this.cell(expression);
    const place = runtime.place(name);
    return () => place;
  }

  /** Whether `cell` can take it: it may hold an array. */
  hasCell({ type, name }: Expression): boolean {
    return type === "element" || (type === "variable" && name !== "NF");
  }

  cell({ type, name, args }: Expression): Thunk<Cell> {
    const { runtime } = this;
    if (type === "element") {
      const [array, key] = [this.array(args[0]), this.key(args[1])];
      return () => array().cell(key());
    }
    if (type !== "variable") throw invalid("syntax error: a variable or an array is needed here");
    const slot = this.scope.indexOf(name);
    if (slot >= 0) return () => runtime.locals[slot];
    const global = runtime.global(name);
    return () => global;
  }

  array(expression: Expression): Thunk<AwkArray> {
    const cell = this.cell(expression);
    return () => cell().array();
  }

  key(expression: Expression): Thunk<Key> {
    const value = expression.type === "field" ? this.text(expression) : this.value(expression);
    const { text } = this.runtime;
    return () => {
      const subscript = value();
      return isSmallIndex(subscript) ? subscript : keyOf(text(subscript));
    };
  }

  private fieldIndex(expression: Expression): Thunk<number> {
    const number = this.number(expression);
    if (expression.type !== "number") return () => Math.trunc(number()) || 0;
    const index = Math.trunc(number());
    return () => index;
  }

  private operator({ name, args }: Expression): Thunk<Value> {
    const { runtime } = this;
    if (name === "~" || name === "!~") return this.match(args[0], args[1], name === "~" ? 1 : 0);
    if (name === "concat") {
      const [left, right] = args.map((arg) => this.text(arg));
      return () => concatenate(left(), right());
    }
    if (name === "in") {
      const [key, array] = [this.key(args[0]), this.array(args[1])];
      return () => +array().cells.has(key());
    }
    const [first, second, third] = args.map((arg) => this.value(arg));
    const calculate = ARITHMETIC[name];
    if (calculate) return () => calculate(toNumber(first()), toNumber(second()));
    const results = COMPARISONS[name];
    if (results) return () => results[runtime.compare(first(), second()) + 1];
    if (name === "&&") return () => +(isTrue(first()) && isTrue(second()));
    if (name === "||") return () => +(isTrue(first()) || isTrue(second()));
    if (name === "?:") return () => (isTrue(first()) ? second() : third());
    if (name === "!") return () => +!isTrue(first());
    return name === "negate" ? () => -toNumber(first()) : () => toNumber(first());
  }

  private match(subject: Expression, regex: Expression, onMatch: number): Thunk<number> {
    const [text, pattern] = [this.text(subject), this.pattern(regex)];
    return () => (pattern().test(text()) ? onMatch : 1 - onMatch);
  }

  private assignment({ name, args }: Expression): Thunk<Value> {
    const [place, value] = [this.place(args[0]), this.value(args[1])];
    const calculate = ARITHMETIC[name];
    return () => {
      let result = value();
      const target = place();
      if (calculate) result = calculate(toNumber(target.get()), toNumber(result));
      target.set(result);
      return result;
    };
  }

  private postfix({ name, args }: Expression): Thunk<number> {
    const place = this.place(args[0]);
    const step = name === "+" ? 1 : -1;
    return () => {
      const target = place();
      const before = toNumber(target.get());
      target.set(before + step);
      return before;
    };
  }
}

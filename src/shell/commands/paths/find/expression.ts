import type { Entry } from "../../../../tree/entry.js";
import type { Soon } from "../../../files.js";
import type { Invocation } from "../../../invocation.js";
import type { Verdict } from "../../../walk.js";

/** The entry that an expression is looking at. */
export interface Visit {
  readonly entry: Entry;
  /** As printed. */
  readonly path: string;
  readonly depth: number;
  /** The starting point, as typed. */
  readonly start: string;
  /** Set by -prune and -quit. */
  verdict: Verdict;
}

export type Test = (visit: Visit) => Soon<boolean>;

export interface Primary {
  readonly test: Test;
  /** It prints, runs or changes something. An expression with no action gets -print. */
  readonly isAction?: boolean;
  /** What it wants from the store for the visited file. */
  readonly needs?: "size" | "content";
}

export type Expression =
  | Primary
  | { readonly operator: "and" | "or" | "list"; readonly operands: readonly Expression[] }
  | { readonly operator: "not"; readonly operand: Expression };

/** What the primaries of one find command share. */
export class Search {
  minDepth = 0;
  maxDepth = Infinity;
  contentsFirst = false;
  regexType = "emacs";
  /** What -mtime and its kin count back from. */
  now = Date.now();
  countsFromMidnight = false;
  actions = 0;
  visits = 0;
  /** The outcome depends on the view alone: not on the clock, and not on scratch files. */
  isRepeatable = true;
  failed = false;
  /** Prints what -print is holding back. */
  flush: (() => void) | undefined;
  /** Run after the walk, such as the commands of `-exec … +`. */
  readonly finishers: (() => Promise<void>)[] = [];

  constructor(readonly call: Invocation) {}
}

/** The words after a primary's name. */
export interface Words {
  /** The primary's name. */
  readonly name: string;
  /** Fails if there is none. */
  take(): string;
}

export type PrimaryParser = (words: Words, search: Search) => Soon<Primary>;

/** Stays synchronous for as long as the tests do. */
export function compileExpression(expression: Expression, testOf: (primary: Primary) => Test): Test {
  if (!("operator" in expression)) return testOf(expression);
  if (expression.operator === "not") {
    const test = compileExpression(expression.operand, testOf);
    return (visit) => {
      const result = test(visit);
      return typeof result === "boolean" ? !result : result.then((value) => !value);
    };
  }
  const tests = expression.operands.map((operand) => compileExpression(operand, testOf));
  const decisive = { and: false, or: true, list: undefined }[expression.operator];
  const isOver = (visit: Visit, result: boolean, place: number) =>
    result === decisive || place === tests.length - 1 || visit.verdict === "stop";
  const runFrom = (visit: Visit, first: number): Soon<boolean> => {
    for (let place = first; ; place++) {
      const result = tests[place](visit);
      if (typeof result !== "boolean") {
        return result.then((value) => (isOver(visit, value, place) ? value : runFrom(visit, place + 1)));
      }
      if (isOver(visit, result, place)) return result;
    }
  };
  return (visit) => runFrom(visit, 0);
}

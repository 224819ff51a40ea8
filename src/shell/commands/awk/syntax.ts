import type { Bytes } from "../../../bytes.js";

type ExpressionType =
  /** `name` is the literal's text: for a string its bytes, for a regex its source. */
  | "number"
  | "string"
  | "regex"
  | "variable"
  /** `$args[0]` */
  | "field"
  /** `args[0][args[1]]` */
  | "element"
  /** `(a, b)`, which only print and `in` accept. */
  | "list"
  /** Named as written, with "negate", "plus", "concat" and "?:" for the rest. */
  | "operator"
  /** `args[0] name= args[1]`, where `name` may be empty. */
  | "assign"
  /** `args[0]++` if `name` is "+", else `args[0]--`. */
  | "postfix"
  | "builtin"
  | "call"
  /** `name` is "<" or "|" with `args[0]` as the source, or "main". `args[1]` takes the record if it is there. */
  | "getline";

export interface Expression {
  readonly type: ExpressionType;
  readonly name: string;
  readonly args: readonly Expression[];
  /** Somewhere in it is a call of a user function, or something that may wait for input or a command. */
  readonly suspends: boolean;
}

export const WAITING_BUILTINS = new Set(["system", "close", "fflush"]);

export function node(type: ExpressionType, name = "", ...args: Expression[]): Expression {
  const waits = type === "call" || type === "getline" || (type === "builtin" && WAITING_BUILTINS.has(name));
  return { type, name, args, suspends: waits || args.some((arg) => arg.suspends) };
}

export function isPlace({ type }: Expression): boolean {
  return type === "variable" || type === "field" || type === "element";
}

export const ZERO = node("number", "0");
export const ONE = node("number", "1");
export const RECORD = node("field", "", ZERO);

export interface Print {
  readonly type: "print" | "printf";
  readonly args: readonly Expression[];
  readonly redirection?: { readonly operator: string; readonly target: Expression };
}

export interface Loop {
  readonly type: "loop";
  readonly condition?: Expression;
  readonly step?: Statement;
  readonly body: Statement;
  /** `do … while`. */
  readonly testsLast?: boolean;
}

export interface ForIn {
  readonly type: "forIn";
  readonly variable: Expression;
  readonly array: Expression;
  readonly body: Statement;
}

export interface Switch {
  readonly type: "switch";
  readonly subject: Expression;
  /** The default case has no label. */
  readonly cases: readonly { readonly label?: Expression; readonly body: Statement }[];
}

export type Statement =
  | Print
  | Loop
  | ForIn
  | Switch
  | { readonly type: "evaluate" | "delete"; readonly expression: Expression }
  | { readonly type: "block"; readonly body: readonly Statement[] }
  | { readonly type: "if"; readonly condition: Expression; readonly body: Statement; readonly otherwise?: Statement }
  | { readonly type: "exit" | "return"; readonly value?: Expression }
  | { readonly type: "next" | "nextfile" | "break" | "continue" };

export interface Rule {
  readonly pattern?: Expression;
  /** The end of a range. */
  readonly until?: Expression;
  readonly action: Statement;
}

export const PHASES = ["BEGIN", "END", "BEGINFILE", "ENDFILE"] as const;
type Phase = (typeof PHASES)[number];

export interface Program {
  readonly phases: Record<Phase, Statement[]>;
  readonly rules: Rule[];
  readonly functions: Map<string, { readonly parameters: readonly Bytes[]; readonly body: Statement }>;
}

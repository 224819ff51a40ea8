import { invalid } from "../../../errors.js";
import { ExpressionCompiler } from "./expressions.js";
import { HALT, type Label, type Machine, type Step } from "./machine.js";
import type { MainInput } from "./main-input.js";
import type { Runtime } from "./runtime.js";
import { AwkArray, type Cell } from "./storage.js";
import type { Streams } from "./streams.js";
import { type Expression, isPlace, node, ONE, RECORD, WAITING_BUILTINS, ZERO } from "./syntax.js";
import { fatal, fromInput, isTrue } from "./values.js";

export interface Parts {
  readonly runtime: Runtime;
  readonly machine: Machine;
  readonly streams: Streams;
  readonly input: MainInput;
}

interface Routine {
  readonly entry: Label;
  readonly parameterCount: number;
  /** Its parameters, and then its temporaries as they are compiled. */
  readonly scope: string[];
}

export const newLabel = (): Label => ({ at: 0 });

/** Emits the machine's steps. It takes the parts that may suspend out of expressions, as steps of their own. */
export class Assembler {
  readonly expressions: ExpressionCompiler;
  readonly routines = new Map<string, Routine>();
  /** The program opens files for writing or runs commands. */
  hasSideEffects = false;

  constructor(private readonly parts: Parts) {
    this.expressions = new ExpressionCompiler(parts.runtime);
  }

  /** `build` gets the number of the step after this one. */
  emit(build: (next: number) => Step): void {
    const { steps } = this.parts.machine;
    steps.push(build(steps.length + 1));
  }

  perform(work: () => unknown): void {
    this.emit((next) => () => {
      work();
      return next;
    });
  }

  mark(label = newLabel()): Label {
    label.at = this.parts.machine.steps.length;
    return label;
  }

  jump(label: Readonly<Label>): void {
    this.emit(() => () => label.at);
  }

  /** Jumps if the condition's truth is `when`. */
  branch(condition: Expression, when: boolean, label: Label): void {
    const value = this.expressions.value(this.lower(condition));
    this.emit((next) => () => (isTrue(value()) === when ? label.at : next));
  }

  evaluate(expression: Expression): void {
    this.perform(this.expressions.value(this.lower(expression)));
  }

  /** A new local variable, with a name that no program can write. */
  temporary(): Expression {
    const { scope } = this.expressions;
    const name = `%${scope.length}`;
    scope.push(name);
    return node("variable", name);
  }

  /** Evaluates an expression now, and returns one that gives that value later. */
  settle(expression: Expression): Expression {
    if (expression.type === "number" || expression.type === "string" || expression.type === "regex") return expression;
    const temporary = this.temporary();
    this.evaluate(node("assign", "", temporary, expression));
    return temporary;
  }

  /** Emits the steps for whatever suspends in an expression, and returns what is left of it. */
  lower(expression: Expression): Expression {
    const { type, name, args, suspends } = expression;
    if (!suspends) return expression;
    if (type === "operator" && (name === "&&" || name === "||" || name === "?:")) return this.choice(expression);
    if (type === "getline") return this.getline(expression);
    const needsPlaces = type === "operator" ? name === "in" : type !== "builtin" || name !== "sprintf";
    const lowered = this.lowerAll(args, needsPlaces);
    if (type === "call") return this.call(name, lowered);
    return type === "builtin" && WAITING_BUILTINS.has(name)
      ? this.waiting(name, lowered)
      : node(type, name, ...lowered);
  }

  /** Operands before one that suspends are evaluated before it, except those that must stay variables. */
  lowerAll(operands: readonly Expression[], needsPlaces: boolean): Expression[] {
    const last = operands.findLastIndex(({ suspends }) => suspends);
    return operands.map((operand, at) =>
      at < last && !(needsPlaces && isPlace(operand)) ? this.settle(operand) : this.lower(operand),
    );
  }

  private choice({ name, args: [condition, second, third] }: Expression): Expression {
    const truth = node("operator", "!", node("operator", "!", second));
    const [chosen, other] = name === "?:" ? [second, third] : name === "&&" ? [truth, ZERO] : [ONE, truth];
    const [result, otherwise, end] = [this.temporary(), newLabel(), newLabel()];
    this.branch(condition, false, otherwise);
    this.evaluate(node("assign", "", result, chosen));
    this.jump(end);
    this.mark(otherwise);
    this.evaluate(node("assign", "", result, other));
    this.mark(end);
    return result;
  }

  private call(name: string, args: readonly Expression[]): Expression {
    const { expressions } = this;
    const { machine } = this.parts;
    const routine = this.routines.get(name);
    if (!routine) {
      this.perform(() => {
        throw fatal(`function \`${name}' not defined`);
      });
      return ZERO;
    }
    if (args.length > routine.parameterCount)
      throw invalid(`function \`${name}' called with more arguments than declared`);
    const passes = args.map((arg): ((parameter: Cell) => void) => {
      if (!expressions.hasCell(arg)) {
        const value = expressions.value(arg);
        return (parameter) => parameter.set(value());
      }
      const cell = expressions.cell(arg);
      return (parameter) => {
        const passed = cell();
        if (passed.content !== undefined && !(passed.content instanceof AwkArray)) parameter.set(passed.content);
        else [parameter.origin, parameter.content] = [passed.origin ?? passed, passed.content];
      };
    });
    this.emit((next) => () => {
      const locals = machine.newLocals(routine.scope.length);
      for (let at = 0; at < passes.length; at++) passes[at](locals[at]);
      machine.enter(locals, next);
      return routine.entry.at;
    });
    const result = this.temporary();
    const cell = expressions.cell(result);
    this.perform(() => cell().set(machine.returned));
    return result;
  }

  private waiting(name: string, [subject = ZERO]: readonly Expression[]): Expression {
    const { machine, streams } = this.parts;
    const result = this.temporary();
    const [text, cell] = [this.expressions.text(subject), this.expressions.cell(result)];
    this.hasSideEffects ||= name === "system";
    this.perform(() => {
      const work = name === "fflush" ? streams.flush() : streams[name === "close" ? "close" : "system"](text());
      machine.waitFor(work.then((status) => cell().set(status)));
    });
    return result;
  }

  private getline({ name: from, args: [source, target = RECORD] }: Expression): Expression {
    const { machine, streams, input } = this.parts;
    const { expressions } = this;
    const sourceName = expressions.text(this.settle(source));
    const place = expressions.place(this.lower(target));
    const result = this.temporary();
    const cell = expressions.cell(result);
    const take = (record: string | undefined) => {
      if (record !== undefined) place().set(fromInput(record));
      cell().set(record === undefined ? 0 : 1);
    };
    if (from === "main") {
      this.emit((next) => () => {
        if (input.failed) return HALT.at;
        const record = input.next();
        const needsNextFile = record === undefined && !input.isExhausted;
        if (needsNextFile) machine.waitFor(input.openNext());
        else take(record);
        return needsNextFile ? next - 1 : next;
      });
      return result;
    }
    this.hasSideEffects ||= from === "|";
    this.perform(() => streams.reader(sourceName()) ?? machine.waitFor(streams.openSource(sourceName(), from)));
    this.perform(() => {
      const reader = streams.reader(sourceName());
      if (reader) take(reader.next());
      else cell().set(-1);
    });
    return result;
  }
}

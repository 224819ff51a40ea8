import type { Bytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import { concatenate } from "../../strings.js";
import { Assembler, newLabel, type Parts } from "./assembler.js";
import type { ExpressionCompiler, Thunk } from "./expressions.js";
import { HALT, type Label } from "./machine.js";
import { orderedKeys } from "./order.js";
import { sprintf } from "./string-functions.js";
import {
  type Expression,
  type ForIn,
  type Loop,
  node,
  ONE,
  type Print,
  type Program,
  RECORD,
  type Rule,
  type Statement,
  type Switch,
  ZERO,
} from "./syntax.js";
import { fatal, toNumber } from "./values.js";

interface Exits {
  readonly break?: Label;
  readonly continue?: Label;
}

/** Turns a program, with the loop over its input, into the machine's steps. */
export class ProgramCompiler {
  private readonly code: Assembler;
  private readonly expressions: ExpressionCompiler;
  private readonly nextRecord = newLabel();
  private readonly end = newLabel();
  private exits: Exits = {};
  private inFunction = false;
  /** Which part of the program is running. */
  private stage: "begin" | "main" | "end" = "begin";

  constructor(private readonly parts: Parts) {
    this.code = new Assembler(parts);
    this.expressions = this.code.expressions;
  }

  compile({ phases, rules, functions }: Program): { hasSideEffects: boolean } {
    const { code, expressions } = this;
    const { machine } = this.parts;
    for (const [name, { parameters }] of functions) {
      code.routines.set(name, { entry: newLabel(), parameterCount: parameters.length, scope: [...parameters] });
    }
    this.statements(phases.BEGIN);
    if ([rules, phases.END, phases.BEGINFILE, phases.ENDFILE].some(({ length }) => length > 0)) {
      this.mainLoop(phases, rules);
    }
    code.mark(this.end);
    this.enterStage("end");
    this.statements(phases.END);
    code.jump(HALT);
    machine.enter(machine.newLocals(expressions.scope.length), HALT.at);

    this.inFunction = true;
    for (const [name, { entry, scope }] of code.routines) {
      expressions.scope = scope;
      code.mark(entry);
      this.statements([functions.get(name)?.body as Statement, { type: "return" }]);
    }
    return { hasSideEffects: code.hasSideEffects };
  }

  private enterStage(stage: "main" | "end"): void {
    this.code.perform(() => {
      this.stage = stage;
    });
  }

  private mainLoop(phases: Program["phases"], rules: readonly Rule[]): void {
    const { code, nextRecord, end } = this;
    const { machine, input, runtime } = this.parts;
    const fileEnd = newLabel();
    this.enterStage("main");
    // A getline in BEGIN may have opened the first file.
    code.emit((next) => () => (input.reader ? nextRecord.at : next));
    const nextFile = code.mark();
    code.perform(() => machine.waitFor(input.openNext()));
    code.emit((next) => () => (input.failed ? HALT.at : input.reader ? next : end.at));
    this.statements(phases.BEGINFILE);
    code.mark(nextRecord);
    const readRecord = () => {
      const record = input.next();
      if (record === undefined) return fileEnd.at;
      runtime.fields.setRecord(record);
      return nextRecord.at + 1;
    };
    code.emit(() => readRecord);
    for (const rule of rules) this.rule(rule);
    code.emit(() => readRecord);
    code.mark(fileEnd);
    this.statements(phases.ENDFILE);
    code.jump(nextFile);
  }

  private rule({ pattern, until, action }: Rule): void {
    const { code } = this;
    const skip = newLabel();
    if (pattern && until) {
      const isOpen = code.temporary();
      code.branch(node("operator", "||", isOpen, pattern), false, skip);
      code.evaluate(node("assign", "", isOpen, node("operator", "?:", until, ZERO, ONE)));
    } else if (pattern) code.branch(pattern, false, skip);
    this.statement(action);
    code.mark(skip);
  }

  private statements(statements: readonly Statement[]): void {
    for (const statement of statements) this.statement(statement);
  }

  private statement(statement: Statement): void {
    const { code } = this;
    switch (statement.type) {
      case "evaluate":
        code.evaluate(statement.expression);
        break;
      case "block":
        this.statements(statement.body);
        break;
      case "print":
      case "printf":
        this.print(statement);
        break;
      case "if":
        this.conditional(statement.condition, statement.body, statement.otherwise);
        break;
      case "loop":
        this.loop(statement);
        break;
      case "forIn":
        this.forIn(statement);
        break;
      case "switch":
        this.switch(statement);
        break;
      case "delete":
        this.delete(code.lower(statement.expression));
        break;
      case "exit":
        this.exit(statement.value);
        break;
      case "return":
        this.return(statement.value);
        break;
      case "next":
      case "nextfile":
        this.next(statement.type);
        break;
      default: {
        const target = this.exits[statement.type];
        if (!target) throw invalid(`error: \`${statement.type}' is not allowed outside a loop`);
        code.jump(target);
      }
    }
  }

  private conditional(condition: Expression, body: Statement, otherwise: Statement | undefined): void {
    const { code } = this;
    const [unmet, end] = [newLabel(), newLabel()];
    code.branch(condition, false, unmet);
    this.statement(body);
    if (otherwise) code.jump(end);
    code.mark(unmet);
    if (otherwise) this.statement(otherwise);
    code.mark(end);
  }

  private within(exits: Exits, body: Statement): void {
    const outer = this.exits;
    this.exits = { ...outer, ...exits };
    this.statement(body);
    this.exits = outer;
  }

  private loop({ condition = ONE, step, body, testsLast }: Loop): void {
    const { code } = this;
    const [test, again, end] = [newLabel(), newLabel(), newLabel()];
    if (!testsLast) code.jump(test);
    const top = code.mark();
    this.within({ break: end, continue: again }, body);
    code.mark(again);
    if (step) this.statement(step);
    code.mark(test);
    code.branch(condition, true, top);
    code.mark(end);
  }

  private forIn({ variable, array, body }: ForIn): void {
    const { code, expressions } = this;
    const { machine, runtime } = this.parts;
    const [subject, place] = [expressions.array(code.lower(array)), expressions.place(variable)];
    const slot = expressions.scope.indexOf(code.temporary().name);
    const settings = runtime.global("PROCINFO");
    const end = newLabel();
    code.perform(() => {
      const order = runtime.text(settings.array().cells.get("sorted_in")?.get());
      machine.startLoop(slot, orderedKeys(subject(), order, runtime));
    });
    const top = code.mark();
    code.emit((next) => () => {
      const key = machine.nextKey(slot);
      if (key === undefined) return end.at;
      place().set(String(key));
      return next;
    });
    this.within({ break: end, continue: top }, body);
    code.jump(top);
    code.mark(end);
  }

  private switch({ subject, cases }: Switch): void {
    const { code } = this;
    const value = code.settle(subject);
    const starts = cases.map(newLabel);
    const end = newLabel();
    for (const [at, { label }] of cases.entries()) {
      if (label) code.branch(node("operator", label.type === "regex" ? "~" : "==", value, label), true, starts[at]);
    }
    code.jump(starts[cases.findIndex(({ label }) => !label)] ?? end);
    for (const [at, { body }] of cases.entries()) {
      code.mark(starts[at]);
      this.within({ break: end }, body);
    }
    code.mark(end);
  }

  private delete(target: Expression): void {
    const isElement = target.type === "element";
    const array = this.expressions.array(isElement ? target.args[0] : target);
    const key = isElement && this.expressions.key(target.args[1]);
    this.code.perform(() => (key ? array().delete(key()) : array().clear()));
  }

  private exit(status: Expression | undefined): void {
    const { machine } = this.parts;
    const value = status && this.expressions.value(this.code.lower(status));
    this.code.emit(() => () => {
      if (value) machine.exitCode = toNumber(value()) & 0xff;
      machine.leaveAll();
      return this.stage === "end" ? HALT.at : this.end.at;
    });
  }

  private return(result: Expression | undefined): void {
    if (!this.inFunction) throw invalid("error: `return' used outside function context");
    const { machine } = this.parts;
    const value = result && this.expressions.value(this.code.lower(result));
    this.code.emit(() => () => {
      machine.returned = value?.();
      return machine.leave();
    });
  }

  private next(keyword: string): void {
    const { machine, input } = this.parts;
    this.code.emit(() => () => {
      if (this.stage !== "main") throw fatal(`\`${keyword}' cannot be called from a BEGIN or END rule`);
      if (keyword === "nextfile") input.reader?.skipRest();
      machine.leaveAll();
      return this.nextRecord.at;
    });
  }

  private print({ type, args, redirection }: Print): void {
    const { code, expressions } = this;
    const { machine, streams } = this.parts;
    const target = redirection && expressions.text(code.settle(redirection.target));
    const operands = code.lowerAll(args, false);
    const output = type === "printf" ? (sprintf(expressions, operands) as Thunk<Bytes>) : this.line(operands);
    if (!redirection || !target) {
      code.perform(() => streams.print(output()));
      return;
    }
    code.hasSideEffects = true;
    code.perform(() => {
      const [name, bytes] = [target(), output()];
      if (streams.printTo(name, bytes)) return;
      machine.waitFor(streams.openSink(name, redirection.operator).then(() => streams.printTo(name, bytes)));
    });
  }

  private line(operands: readonly Expression[]): Thunk<Bytes> {
    const { runtime } = this.parts;
    const { OFS, ORS, OFMT } = runtime.special;
    const { text } = runtime;
    const [first, ...rest] = (operands.length > 0 ? operands : [RECORD]).map((operand): Thunk<Bytes> => {
      if (operand.type === "field") return this.expressions.text(operand);
      const value = this.expressions.value(operand);
      return () => {
        const found = value();
        return typeof found === "number" ? runtime.numberText(found, OFMT) : text(found);
      };
    });
    return () => {
      let line = first();
      for (const next of rest) line = concatenate(line, text(OFS.get()) + next());
      return line + text(ORS.get());
    };
  }
}

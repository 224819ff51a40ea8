import { GrepfsError } from "../../../errors.js";
import type { Invocation } from "../../invocation.js";
import { readerIsSatisfied } from "../../outputs.js";
import type { Runtime } from "./runtime.js";
import { CELL_BYTES, Cell, type Key } from "./storage.js";
import type { Value } from "./values.js";

/** Does a little work, and returns the number of the step to take next. */
export type Step = () => number;

/** A step's number, filled in once the compiler gets there. */
export interface Label {
  at: number;
}

export const HALT: Readonly<Label> = { at: -1 };

interface Frame {
  readonly locals: Cell[];
  /** The subscripts that each `for … in` has yet to visit, last first. */
  readonly loops: Key[][];
  readonly returnTo: number;
}

/** One step on a long string can take a while, so the clock is read often. */
const STEPS_PER_TURN = 128;
const TURNS_PER_LOOK_AT_READER = 64;
const MAX_CALL_DEPTH = 100_000;
const KEY_BYTES = 8;

/**
 * Runs a program as a flat list of steps with a call stack of its own. So it can stop between any two steps, to wait
 * for a file or a command or to let other callers run, while everything else stays synchronous.
 */
export class Machine {
  readonly steps: Step[] = [];
  /** What the function that ended last returned. */
  returned: Value = undefined;
  exitCode = 0;
  private readonly frames: Frame[] = [];
  private pending: Promise<unknown> | undefined = undefined;

  constructor(private readonly runtime: Runtime) {}

  /** `mayStopEarly` says that the program's only effect is what it prints. */
  async run(call: Invocation, mayStopEarly: boolean): Promise<void> {
    for (let at = 0, turn = 1; at !== HALT.at; turn++) {
      at = this.takeTurn(at);
      const pending = this.pending ?? call.deadline.pause();
      this.pending = undefined;
      if (pending) await pending.then(() => call.deadline.pause());
      if (mayStopEarly && turn % TURNS_PER_LOOK_AT_READER === 0 && readerIsSatisfied(call)) return;
    }
  }

  /** The next step runs once the work is done. */
  waitFor(work: Promise<unknown>): void {
    this.pending = work;
  }

  newLocals(count: number): Cell[] {
    const locals: Cell[] = [];
    while (locals.length < count) locals.push(new Cell(this.runtime.memory));
    return locals;
  }

  enter(locals: Cell[], returnTo: number): void {
    if (this.frames.length > MAX_CALL_DEPTH) {
      throw new GrepfsError("limit_exceeded", `function calls nest over ${MAX_CALL_DEPTH} deep: end the recursion`);
    }
    this.runtime.memory.charge(locals.length * CELL_BYTES);
    this.frames.push({ locals, loops: [], returnTo });
    this.runtime.locals = locals;
  }

  /** Returns the step that the caller goes on with. */
  leave(): number {
    const { locals, loops, returnTo } = this.frames.pop() as Frame;
    for (const cell of locals) cell.release();
    let bytes = locals.length * CELL_BYTES;
    for (const keys of loops) bytes += KEY_BYTES * (keys?.length ?? 0);
    this.runtime.memory.charge(-bytes);
    this.runtime.locals = this.frame.locals;
    return returnTo;
  }

  /** For next and exit, which can come from inside functions. */
  leaveAll(): void {
    while (this.frames.length > 1) this.leave();
  }

  startLoop(slot: number, keys: Key[]): void {
    const { loops } = this.frame;
    this.runtime.memory.charge(KEY_BYTES * (keys.length - (loops[slot]?.length ?? 0)));
    loops[slot] = keys.reverse();
  }

  nextKey(slot: number): Key | undefined {
    const key = this.frame.loops[slot].pop();
    if (key !== undefined) this.runtime.memory.charge(-KEY_BYTES);
    return key;
  }

  private get frame(): Frame {
    return this.frames[this.frames.length - 1];
  }

  private takeTurn(start: number): number {
    const { steps } = this;
    let at = start;
    for (let left = STEPS_PER_TURN; left > 0 && at >= 0 && !this.pending; left--) at = steps[at]();
    return at;
  }
}

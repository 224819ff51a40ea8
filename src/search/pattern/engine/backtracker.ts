import type { Bytes } from "../../../bytes.js";
import { GrepfsError } from "../../../errors.js";
import { type ByteSet, leadingBytes } from "../byte-run.js";
import { foldKey } from "../case-folding.js";
import { sideAfter, sideBefore } from "../edges.js";
import { memoize } from "../lazy.js";
import { relax } from "../rewrite.js";
import type { Parsed } from "../syntax/parse.js";
import { lengthRange, type NodeOf, someNode } from "../tree.js";
import { codeOfByte, decodeAt, decodeBefore, widthOf } from "../utf8.js";
import type { Meter } from "./meter.js";
import { compileProgram, type Instruction, Op, type Program } from "./program.js";

const ANY_END = -1;
const MAX_STACK = 1 << 24;
const MAX_MEMO_BITS = 2 ** 29;
/** Most searches are over before a table of visits would pay for itself. */
const STEPS_BEFORE_MEMO = 2000;

const lengthsOf = memoize(lengthRange);

/**
 * Finds groups, and runs what a DFA cannot. Without back-references it does not try one branch twice at one position,
 * so only they, and the insides of look-around and atomic groups, can take more than linear time.
 */
export class Backtracker {
  private readonly program: Program;
  private readonly canMemoize: boolean;
  private readonly bytewise: boolean;
  private readonly firstBytes: ByteSet | undefined;
  /** Each split's row in the table of visits. */
  private readonly splitRows: number[];
  private readonly splitCount: number;

  private text: Bytes = "";
  private slots: number[] = [];
  /** Pairs: an instruction and a position to try, or the complement of a slot and a value to put back in it. */
  private stack: number[] = [];
  private visits: Uint8Array | undefined = undefined;
  private first = 0;
  private last = 0;
  private steps = 0;

  constructor(
    private readonly parsed: Parsed,
    private readonly meter: Meter,
  ) {
    this.program = compileProgram(parsed.tree, parsed.groupCount);
    this.canMemoize = !someNode(parsed.tree, (node) => node.type === "backreference");
    this.bytewise = someNode(parsed.tree, (node) => node.type === "char" && node.set.bytewise);
    this.firstBytes = leadingBytes(relax(parsed.tree)).sets[0];
    let splits = 0;
    this.splitRows = this.program.instructions.map(({ op }) => (op === Op.split ? splits++ : -1));
    this.splitCount = splits;
  }

  /** The start and end of each group of the leftmost match. -1 stands for a group that took no part. */
  search(text: Bytes, from: number, longest: boolean): number[] | undefined {
    this.begin(text, from, text.length);
    for (let start = from; start <= text.length; ) {
      const fits = !this.firstBytes || (start < text.length && this.firstBytes.flags[text.charCodeAt(start)] === 1);
      if (fits && this.attempt(start, ANY_END, longest)) return this.slots;
      start += this.bytewise || start === text.length ? 1 : widthOf(decodeAt(text, start));
    }
    return undefined;
  }

  /** The same for the first way to match exactly this span. */
  dissect(text: Bytes, start: number, end: number): number[] | undefined {
    this.begin(text, start, end);
    return this.attempt(start, end, false) ? this.slots : undefined;
  }

  private begin(text: Bytes, first: number, last: number): void {
    this.meter.spend(8 + this.program.slotCount + ((last - first) >> 4));
    this.text = text;
    this.first = first;
    this.last = last;
    this.steps = 0;
    this.visits = undefined;
    this.stack = [];
    this.slots = new Array(this.program.slotCount).fill(-1);
  }

  private attempt(start: number, end: number, longest: boolean): boolean {
    this.slots[0] = start;
    const reached = this.run(this.program.start, start, end, true, longest);
    this.slots[1] = reached;
    return reached >= 0;
  }

  /** Returns where the match ends, or -1 with the slots as they were. */
  private run(entry: number, start: number, end: number, outermost: boolean, longest = false): number {
    const { text, slots, stack } = this;
    const { instructions } = this.program;
    const limit = outermost ? this.last : text.length;
    const base = stack.length;
    let best: { end: number; slots: number[] } | undefined;
    let counter = entry;
    let at = start;
    for (;;) {
      if ((++this.steps & 255) === 0) this.checkCost();
      const { op, next, other, slot, node } = instructions[counter] as Instruction;
      let holds = true;
      switch (op) {
        case Op.char: {
          const { set } = node as NodeOf<"char">;
          holds = at < limit;
          if (!holds) break;
          const code = set.bytewise ? codeOfByte(text.charCodeAt(at)) : decodeAt(text, at);
          at += widthOf(code);
          holds = at <= limit && set.has(code);
          break;
        }
        case Op.split:
          holds = !(outermost && this.visits && this.revisits(this.visits, counter, at));
          if (holds) stack.push(other, at);
          break;
        case Op.edge: {
          const { wordChars } = this.parsed;
          holds = (node as NodeOf<"edge">).edge.holds(sideBefore(text, at, wordChars), sideAfter(text, at, wordChars));
          break;
        }
        case Op.save:
          this.save(other, at);
          break;
        case Op.close:
          this.save(other, slots[slot] as number);
          this.save(other + 1, at);
          break;
        case Op.progress:
          counter = slots[slot] === at ? other : next;
          continue;
        case Op.call:
          at = node.type === "look" ? this.look(node, other, at) : this.run(other, at, ANY_END, false);
          holds = at >= 0 && at <= limit;
          break;
        case Op.backreference:
          at = this.repeatGroup(node as NodeOf<"backreference">, at);
          holds = at >= 0 && at <= limit;
          break;
        default:
          if (longest ? at === limit : end === ANY_END || at === end) {
            if (!outermost) this.commit(base);
            return at;
          }
          if (longest && at > (best?.end ?? -1)) best = { end: at, slots: [...slots] };
          holds = false;
      }
      counter = next;
      while (!holds) {
        if (stack.length === base) {
          if (best) this.slots = best.slots;
          return best?.end ?? -1;
        }
        at = stack.pop() as number;
        counter = stack.pop() as number;
        if (counter < 0) slots[~counter] = at;
        else holds = true;
      }
    }
  }

  private save(slot: number, value: number): void {
    this.stack.push(~slot, this.slots[slot] as number);
    this.slots[slot] = value;
  }

  /** Drops the branches left to try above `base`, and keeps what puts the slots back. */
  private commit(base: number): void {
    const { stack } = this;
    let kept = base;
    for (let index = base; index < stack.length; index += 2) {
      if ((stack[index] as number) >= 0) continue;
      stack[kept++] = stack[index] as number;
      stack[kept++] = stack[index + 1] as number;
    }
    while (stack.length > kept) stack.pop();
  }

  private look(node: NodeOf<"look">, entry: number, at: number): number {
    const found = node.behind ? this.endsAt(node, entry, at) : this.run(entry, at, ANY_END, false) >= 0;
    return found === node.negated ? -1 : at;
  }

  private endsAt(node: NodeOf<"look">, entry: number, end: number): boolean {
    const [min, max] = lengthsOf(node.body);
    for (let start = end, length = 0; length <= max; length++) {
      if (length >= min && this.run(entry, start, end, false) >= 0) return true;
      if (start === 0) break;
      start -= this.bytewise ? 1 : widthOf(decodeBefore(this.text, start));
      this.meter.spend(1);
    }
    return false;
  }

  private repeatGroup({ index, folding, unsetIsEmpty }: NodeOf<"backreference">, from: number): number {
    const { text } = this;
    const start = this.slots[2 * index] as number;
    const end = this.slots[2 * index + 1] as number;
    if (end < 0) return unsetIsEmpty ? from : -1;
    let at = from;
    for (let source = start; source < end; ) {
      if (at >= text.length) return -1;
      this.meter.spend(1);
      const wanted = decodeAt(text, source);
      const code = decodeAt(text, at);
      if (code !== wanted && !(folding && foldKey(code, folding) === foldKey(wanted, folding))) return -1;
      source += widthOf(wanted);
      at += widthOf(code);
    }
    return at;
  }

  private revisits(visits: Uint8Array, split: number, at: number): boolean {
    const bit = (at - this.first) * this.splitCount + (this.splitRows[split] as number);
    const seen = visits[bit >> 3] as number;
    visits[bit >> 3] = seen | (1 << (bit & 7));
    return (seen & (1 << (bit & 7))) !== 0;
  }

  private checkCost(): void {
    this.meter.spend(1024);
    if (this.stack.length > MAX_STACK) {
      throw new GrepfsError(
        "limit_exceeded",
        "a match is too long to backtrack over: narrow the pattern's repetitions",
      );
    }
    if (this.visits || !this.canMemoize || this.steps < STEPS_BEFORE_MEMO) return;
    const bits = (this.last - this.first + 1) * this.splitCount;
    if (bits <= MAX_MEMO_BITS && this.steps > bits / 256) this.visits = new Uint8Array((bits >> 3) + 1);
  }
}

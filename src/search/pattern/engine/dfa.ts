import type { Bytes } from "../../../bytes.js";
import type { CharSet } from "../char-set.js";
import type { NodeOf } from "../tree.js";
import { codeOfByte, decodeAt, decodeBefore, widthOf } from "../utf8.js";
import { Alphabet, END_OF_TEXT } from "./alphabet.js";
import type { Meter } from "./meter.js";
import { type Instruction, Op, type Program } from "./program.js";

/** Among a state's threads: those before it started earlier than those after it. */
const LATER = -1;
/** Last among a state's threads, while a match may still start. */
const SEED = -2;

/** Table cells and threads together. At this size the cache starts again, so memory is bounded and time still linear. */
const MAX_CACHE_CELLS = 1 << 23;
const CHUNK_BYTES = 1 << 16;

interface State {
  /** Instructions to go on from, best first. */
  readonly threads: readonly number[];
  /** The character just read. */
  readonly side: number;
  /** Cells for the classes that have no room in a row. */
  overflow: Map<number, number> | undefined;
}

export interface DfaOptions {
  readonly wordChars: CharSet;
  readonly meter: Meter;
  /** Prefer the longest of the leftmost matches to the first. */
  readonly longest?: boolean;
  /** A match must start where the search does. */
  readonly anchored?: boolean;
  readonly backward?: boolean;
}

/**
 * A DFA whose states are made as the text needs them. A state is known by the offset of its row in the table, and row 0
 * is the dead state. A cell is 0 until it is computed, then the next row, or `~(row * 2 + matched)` if the search has to
 * take notice. A match shows one character late, since an edge needs to see what follows.
 */
export class Dfa {
  /** How far the last forward search read. */
  stoppedAt = 0;
  private readonly alphabet: Alphabet;
  private table: Int32Array;
  private states: State[] = [];
  private rows = new Map<string, number>();
  private startRows: number[] = [];
  private cells = 0;
  private readonly visited: number[];
  private visit = 0;

  constructor(
    private readonly program: Program,
    private readonly options: DfaOptions,
  ) {
    this.alphabet = new Alphabet(program, options.wordChars, options.meter);
    this.table = new Int32Array(16 * this.alphabet.size);
    this.visited = new Array(program.instructions.length).fill(0);
  }

  /** The end of the best match within `from` to `to`, or with `earliest` the first end of any; else -1. */
  searchForward(text: Bytes, from: number, to: number, earliest: boolean): number {
    const { alphabet } = this;
    const classes = alphabet.classOfByte;
    let row = this.startRow(from > 0 && alphabet.hasEdges ? decodeBefore(text, from) : END_OF_TEXT);
    let found = -1;
    let at = from;
    while (at < to) {
      const chunkEnd = Math.min(to, at + CHUNK_BYTES);
      if (at > from) this.options.meter.spend(CHUNK_BYTES);
      for (let { table } = this; at < chunkEnd; ) {
        let cell = table[row + (classes[text.charCodeAt(at)] as number)] as number;
        if (cell > 0) {
          row = cell;
          at++;
          continue;
        }
        let width = 1;
        if (cell === 0) {
          const code = alphabet.bytewise ? codeOfByte(text.charCodeAt(at)) : decodeAt(text, at);
          width = widthOf(code);
          cell = this.transition(row, code);
          table = this.table;
        }
        row = cell > 0 ? cell : ~cell >> 1;
        if (hasMatched(cell)) found = at;
        if (row === 0 || (earliest && found >= 0)) return this.stop(from, at, found);
        at += width;
      }
    }
    if (hasMatched(this.transition(row, to < text.length ? decodeAt(text, to) : END_OF_TEXT))) found = to;
    return this.stop(from, to, found);
  }

  private stop(from: number, at: number, found: number): number {
    this.options.meter.spend(8 + at - from);
    this.stoppedAt = at;
    return found;
  }

  /** The start of the longest match that ends at `from` and does not reach back past `to`; else -1. */
  searchBackward(text: Bytes, from: number, to: number): number {
    let row = this.startRow(from < text.length && this.alphabet.hasEdges ? decodeAt(text, from) : END_OF_TEXT);
    let found = -1;
    for (let at = from; row !== 0 && at >= to; ) {
      let code = at === 0 ? END_OF_TEXT : decodeBefore(text, at);
      // A character that `to` cuts was read forward as invalid bytes.
      if (code > 127 && (this.alphabet.bytewise || (at > to && at - widthOf(code) < to))) {
        code = codeOfByte(text.charCodeAt(at - 1));
      }
      const cell = this.transition(row, code);
      if (hasMatched(cell)) found = at;
      row = cell > 0 ? cell : ~cell >> 1;
      at -= widthOf(code);
    }
    return found;
  }

  private startRow(behind: number): number {
    const side = this.alphabet.sideOf(behind);
    this.startRows[side] ??= this.rowOf([this.options.anchored ? this.program.start : SEED], side);
    return this.startRows[side];
  }

  private transition(row: number, code: number): number {
    const column = this.alphabet.classOf(code);
    const cell = column < this.alphabet.size ? this.table[row + column] : this.stateAt(row).overflow?.get(column);
    return cell || this.learn(row, code, column);
  }

  private stateAt(row: number): State {
    return this.states[row / this.alphabet.size - 1] as State;
  }

  private learn(row: number, code: number, column: number): number {
    const state = this.stateAt(row);
    const side = this.alphabet.sideOf(code);
    const threads: number[] = [];
    const matched = this.advance(state, code, side, threads);
    const isFull = this.cells > MAX_CACHE_CELLS;
    if (isFull) this.forget();
    const target = threads.length === 0 || code === END_OF_TEXT ? 0 : this.rowOf(threads, side);
    const cell = matched || target === 0 ? ~(target * 2 + Number(matched)) : target;
    if (isFull) return cell;
    if (column < this.alphabet.size) this.table[row + column] = cell;
    else {
      state.overflow = (state.overflow ?? new Map()).set(column, cell);
      this.cells += 8;
    }
    return cell;
  }

  /** Fills `threads` with those that survive the character, and says whether a match ends before it. */
  private advance(state: State, code: number, side: number, threads: number[]): boolean {
    const { instructions, start } = this.program;
    const { longest, backward, meter } = this.options;
    const visit = ++this.visit;
    const stack: number[] = [];
    let matched = false;
    let steps = 50;
    for (const thread of state.threads) {
      if (thread < 0) {
        if (matched) break;
        if (longest && threads.length > 0 && threads.at(-1) !== LATER) threads.push(LATER);
        if (thread === LATER) continue;
      }
      stack.push(thread === SEED ? start : thread);
      for (let at = stack.pop(); at !== undefined; at = stack.pop()) {
        if (this.visited[at] === visit) continue;
        this.visited[at] = visit;
        steps += 4;
        const { op, next, other, node } = instructions[at] as Instruction;
        if (op === Op.char) {
          if (code !== END_OF_TEXT && (node as NodeOf<"char">).set.has(code)) threads.push(next);
        } else if (op === Op.split) stack.push(other, next);
        else if (op === Op.edge) {
          const { edge } = node as NodeOf<"edge">;
          if (backward ? edge.holds(side, state.side) : edge.holds(state.side, side)) stack.push(next);
        } else if (op !== Op.accept) stack.push(next);
        else {
          matched = true;
          if (!longest) break;
        }
      }
      if (matched && !longest) break;
      if (thread === SEED && !matched) threads.push(SEED);
    }
    if (threads.at(-1) === LATER) threads.pop();
    meter.spend(steps);
    return matched;
  }

  private rowOf(threads: readonly number[], side: number): number {
    const key = `${side}:${threads.join()}`;
    const known = this.rows.get(key);
    if (known !== undefined) return known;
    const { size } = this.alphabet;
    const row = this.states.push({ threads, side, overflow: undefined }) * size;
    this.rows.set(key, row);
    this.cells += size + 4 * threads.length + 32;
    if (row + size > this.table.length) {
      const grown = new Int32Array(this.table.length * 2);
      grown.set(this.table);
      this.table = grown;
    }
    return row;
  }

  private forget(): void {
    this.table.fill(0);
    this.states = [];
    this.rows = new Map();
    this.startRows = [];
    this.cells = 0;
  }
}

function hasMatched(cell: number): boolean {
  return cell < 0 && (cell & 1) === 0;
}

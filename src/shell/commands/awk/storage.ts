import type { Bytes } from "../../../bytes.js";
import { GrepfsError } from "../../../errors.js";
import { fatal, NumericText, type Value } from "./values.js";

const MAX_MEMORY_BYTES = 512 * 1024 * 1024;
/** About what V8 spends on an array element or a local variable, besides its text. */
export const CELL_BYTES = 128;

/** Counts what one program holds. */
export class Memory {
  private used = 0;

  charge(bytes: number): void {
    this.used += bytes;
    if (this.used <= MAX_MEMORY_BYTES) return;
    throw new GrepfsError("limit_exceeded", `the program holds over ${MAX_MEMORY_BYTES} bytes: keep less in arrays`);
  }
}

/** Something that can be assigned to. */
export interface Place {
  get(): Value;
  set(value: Value): void;
}

function sizeOf(content: Value | AwkArray): number {
  return typeof content === "string" ? content.length : content instanceof NumericText ? content.text.length : 0;
}

/** A variable or an array element. */
export class Cell implements Place {
  content: Value | AwkArray = undefined;
  /** For a parameter, the caller's variable, which owns the array if the parameter is or becomes one. */
  origin: Cell | undefined = undefined;

  constructor(private readonly memory: Memory) {}

  get(): Value {
    if (this.content instanceof AwkArray) throw fatal("attempt to use an array in a scalar context");
    return this.content;
  }

  set(value: Value): void {
    const old = this.get();
    this.content = value;
    if (typeof value !== "number" || typeof old !== "number") this.memory.charge(sizeOf(value) - sizeOf(old));
  }

  array(): AwkArray {
    this.content ??= this.origin?.array() ?? new AwkArray(this.memory);
    if (this.content instanceof AwkArray) return this.content;
    throw fatal("attempt to use a scalar as an array");
  }

  release(): void {
    if (this.content instanceof AwkArray && !this.origin) this.content.clear();
    this.memory.charge(-sizeOf(this.content));
    this.content = undefined;
  }
}

/** A subscript. Small whole numbers stay numbers, which saves turning them into text. */
export type Key = Bytes | number;

export function keyOf(text: Bytes): Key {
  return text.charCodeAt(0) <= 0x39 && /^(?:0|[1-9]\d{0,8})$/.test(text) ? Number(text) : text;
}

export function isSmallIndex(value: Value): value is number {
  return typeof value === "number" && value >>> 0 === value && value < 1e9;
}

export class AwkArray {
  readonly cells = new Map<Key, Cell>();

  constructor(private readonly memory: Memory) {}

  /** As in awk, looking an element up creates it. */
  cell(key: Key): Cell {
    let cell = this.cells.get(key);
    if (!cell) {
      this.memory.charge(CELL_BYTES + sizeOf(key));
      cell = new Cell(this.memory);
      this.cells.set(key, cell);
    }
    return cell;
  }

  delete(key: Key): void {
    const cell = this.cells.get(key);
    if (cell) this.release(cell, key);
    this.cells.delete(key);
  }

  clear(): void {
    for (const [key, cell] of this.cells) this.release(cell, key);
    this.cells.clear();
  }

  /** Replaces the content with these values, under 1, 2 and so on. */
  fill(values: readonly Value[]): number {
    this.clear();
    for (let index = 0; index < values.length; index++) this.cell(index + 1).set(values[index]);
    return values.length;
  }

  private release(cell: Cell, key: Key): void {
    cell.release();
    this.memory.charge(-CELL_BYTES - sizeOf(key));
  }
}

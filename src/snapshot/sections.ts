import { asBuffer } from "../bytes.js";
import { damaged } from "./objects.js";

/** Each section is its length as 8 bytes, then its bytes padded to a multiple of 8, so typed arrays map onto it. */
const ALIGNMENT = 8;

function padded(length: number): number {
  return Math.ceil(length / ALIGNMENT) * ALIGNMENT;
}

export function joinSections(sections: readonly ArrayBufferView[]): Buffer {
  const joined = Buffer.alloc(sections.reduce((size, section) => size + ALIGNMENT + padded(section.byteLength), 0));
  let at = 0;
  for (const section of sections) {
    joined.writeUInt32LE(section.byteLength, at);
    joined.set(asBuffer(section), at + ALIGNMENT);
    at += ALIGNMENT + padded(section.byteLength);
  }
  return joined;
}

interface ArrayType<Numbers> {
  new (buffer: ArrayBuffer): Numbers;
  readonly BYTES_PER_ELEMENT: number;
}

/** Reads sections in order, and refuses any that do not fit. */
export class SectionReader {
  private at = 0;

  constructor(private readonly content: Buffer) {}

  bytes(): Buffer {
    const start = this.at + ALIGNMENT;
    const length = start <= this.content.length ? this.content.readUInt32LE(this.at) : Infinity;
    expect(start + length <= this.content.length);
    this.at = start + padded(length);
    return this.content.subarray(start, start + length);
  }

  /** A copy, so that a column does not keep the whole content alive. */
  column<Numbers>(Type: ArrayType<Numbers>, length?: number): Numbers {
    const bytes = this.bytes();
    expect(
      length === undefined
        ? bytes.length % Type.BYTES_PER_ELEMENT === 0
        : bytes.length === length * Type.BYTES_PER_ELEMENT,
    );
    return new Type(new Uint8Array(bytes).buffer);
  }

  json(): unknown {
    const text = this.bytes().toString();
    try {
      return JSON.parse(text);
    } catch (cause) {
      throw damaged("stored data is damaged", cause);
    }
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether a `Date` can hold it. */
export function isTime(ms: unknown): boolean {
  return typeof ms === "number" && Math.abs(ms) <= 8.64e15;
}

export function expect(condition: boolean): asserts condition {
  if (!condition) throw damaged("stored data is damaged");
}

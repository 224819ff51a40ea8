import { type CharSet, NEWLINE, RETURN } from "../char-set.js";
import { Side, sideOf } from "../edges.js";
import type { Meter } from "./meter.js";
import { Op, type Program } from "./program.js";

/** Class 0 is for every byte that has to be decoded first. */
const END_CLASS = 1;
/** Stands for a character where there is none. */
export const END_OF_TEXT = -1;

const MAX_REMEMBERED_CHARS = 1 << 16;
/** Classes of wide characters turn up with the text. So many of them have room in a row. */
const SPARE_CLASSES = 4;

/** Groups the characters that a program cannot tell apart, which keeps a DFA's rows short. */
export class Alphabet {
  readonly classOfByte = new Uint8Array(256).fill(END_CLASS + 1, 0, 128);
  /** The length of a row. */
  readonly size: number;
  readonly bytewise: boolean;
  readonly hasEdges: boolean;
  private readonly wideSets: readonly CharSet[];
  private readonly classOfWide = new Map<number, number>();
  private readonly classOfSignature = new Map<string, number>();

  constructor(
    program: Program,
    private readonly wordChars: CharSet,
    private readonly meter: Meter,
  ) {
    const sets = new Set<CharSet>();
    for (const { node, op } of program.instructions) if (op === Op.char && node.type === "char") sets.add(node.set);
    this.wideSets = [...sets].filter((set) => set.hasWide);
    this.bytewise = this.wideSets.some((set) => set.bytewise);
    this.hasEdges = program.instructions.some(({ op }) => op === Op.edge);

    const groups = [...sets].map((set) => set.asciiMembers);
    if (this.hasEdges) groups.push([NEWLINE], [RETURN], wordChars.asciiMembers);
    const sizes = [0, 0, 128];
    for (const members of groups) this.refine(members, sizes);
    this.size = sizes.length + SPARE_CLASSES;
  }

  /** Splits each class that the members cover only in part. */
  private refine(members: readonly number[], sizes: number[]): void {
    const covered: number[] = [];
    for (const code of members) {
      const old = this.classOfByte[code] as number;
      covered[old] = (covered[old] ?? 0) + 1;
    }
    const moved: number[] = [];
    for (const code of members) {
      const old = this.classOfByte[code] as number;
      if (moved[old] === undefined) {
        const count = covered[old] as number;
        const left = (sizes[old] as number) - count;
        moved[old] = left === 0 ? old : sizes.push(count) - 1;
        if (left > 0) sizes[old] = left;
      }
      this.classOfByte[code] = moved[old];
    }
  }

  sideOf(code: number): number {
    if (code === END_OF_TEXT) return Side.none;
    return this.hasEdges ? sideOf(code, this.wordChars) : Side.other;
  }

  classOf(code: number): number {
    if (code > 127) return this.wideClass(code);
    return code === END_OF_TEXT ? END_CLASS : (this.classOfByte[code] as number);
  }

  private wideClass(code: number): number {
    const known = this.classOfWide.get(code);
    if (known !== undefined) return known;
    this.meter.spend(16 * this.wideSets.length);
    const signature =
      this.sideOf(code) + this.wideSets.map((set, index) => (set.has(code) ? `,${index}` : "")).join("");
    const found = this.classOfSignature.get(signature) ?? this.size - SPARE_CLASSES + this.classOfSignature.size;
    this.classOfSignature.set(signature, found);
    if (this.classOfWide.size < MAX_REMEMBERED_CHARS) this.classOfWide.set(code, found);
    return found;
  }
}

import { type Bytes, fromBuffer, toBuffer, toBytes, toText } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import { defineFilter, expectOperands } from "./filter.js";
import { unescapeLetter } from "./values.js";

const ALL_BYTES = Array.from({ length: 256 }, (_, byte) => byte);
const CLASSES = new Map(
  Object.entries({
    alnum: /[A-Za-z0-9]/,
    alpha: /[A-Za-z]/,
    blank: /[ \t]/,
    cntrl: /[\0-\x1f\x7f]/,
    digit: /\d/,
    graph: /[!-~]/,
    lower: /[a-z]/,
    print: /[ -~]/,
    punct: /[!-/:-@[-`{-~]/,
    space: /[\t-\r ]/,
    upper: /[A-Z]/,
    xdigit: /[\dA-Fa-f]/,
  }),
);
const CHAR = String.raw`\\(?:[0-3][0-7]{2}|[0-7]{1,2}|.)|.`;
const ITEM = new RegExp(String.raw`\[:(\w*):\]|\[=(${CHAR})=\]|\[(${CHAR})\*(\d*)\]|(${CHAR})(?:-(${CHAR}))?`, "gs");
const MAX_SET_BYTES = 1 << 20;

export const tr = defineFilter(
  {
    usage: "SET1 [SET2]\nTranslate, delete or squeeze the bytes of standard input.",
    options: {
      complement: "-c -C --complement",
      delete: "-d --delete",
      squeeze: "-s --squeeze-repeats",
      truncate: "-t --truncate-set1",
    },
    dialect: { stopAtOperand: true },
  },
  async (call, args) => {
    const deletes = args.has("delete");
    const squeezes = args.has("squeeze");
    expectOperands(args.operands, deletes === squeezes ? 2 : 1, deletes && !squeezes ? 1 : 2);
    const listed = parseSet(args.operands[0], 0);
    const first = args.has("complement") ? ALL_BYTES.filter((byte) => !listed.includes(byte)) : listed;
    const second = args.operands.length > 1 ? parseSet(args.operands[1], first.length) : undefined;

    /** By byte: what it becomes, or -1. */
    const table = Int16Array.from(ALL_BYTES);
    if (deletes) for (const byte of first) table[byte] = -1;
    else if (second) {
      if (args.has("truncate")) first.splice(second.length);
      if (second.length === 0 && first.length > 0) throw invalid("when not truncating set1, string2 must be non-empty");
      for (const [at, byte] of first.entries()) table[byte] = second[Math.min(at, second.length - 1)];
    }
    const squeezed = new Uint8Array(256);
    if (squeezes) for (const byte of second ?? first) squeezed[byte] = 1;
    call.write(translate(call.plumbing.stdin() ?? "", table, squeezed));
    return 0;
  },
);

function translate(input: Bytes, table: Int16Array, squeezed: Uint8Array): Bytes {
  const bytes = toBuffer(input);
  let size = 0;
  for (let at = 0, previous = -1; at < bytes.length; at++) {
    const byte = table[bytes[at]];
    if (byte < 0 || (byte === previous && squeezed[byte])) continue;
    bytes[size++] = byte;
    previous = byte;
  }
  return fromBuffer(bytes.subarray(0, size));
}

/** `[c*]` fills the set up to `length`. */
function parseSet(text: string, length: number): number[] {
  const set: number[] = [];
  let filler: { at: number; byte: number } | undefined;
  for (const [item, className, equivalent, repeated, count, from, to] of toBytes(text).matchAll(ITEM)) {
    if (className !== undefined) {
      const members = CLASSES.get(className);
      if (!members) throw invalid(`invalid character class ‘${className}’`);
      set.push(...ALL_BYTES.filter((byte) => members.test(String.fromCharCode(byte))));
    } else if (repeated) {
      const times = Math.min(Number.parseInt(count, count.startsWith("0") ? 8 : 10), MAX_SET_BYTES);
      if (!times) filler = { at: set.length, byte: byteOf(repeated) };
      for (let done = 0; done < times; done++) set.push(byteOf(repeated));
    } else {
      const [low, high] = [byteOf(equivalent ?? from), byteOf(equivalent ?? to ?? from)];
      if (low > high) throw invalid(`range-endpoints of '${toText(item)}' are in reverse collating sequence order`);
      set.push(...ALL_BYTES.slice(low, high + 1));
    }
    if (set.length >= MAX_SET_BYTES) throw invalid("too many characters in set");
  }
  if (!filler) return set;
  const fill = new Array<number>(Math.max(length - set.length, 0)).fill(filler.byte);
  return [...set.slice(0, filler.at), ...fill, ...set.slice(filler.at)];
}

function byteOf(char: Bytes): number {
  if (/^\\[0-7]/.test(char)) return Number.parseInt(char.slice(1), 8);
  return (char.length === 1 ? char : unescapeLetter(char[1])).charCodeAt(0);
}

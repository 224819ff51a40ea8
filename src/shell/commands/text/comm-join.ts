import { type Bytes, splitLines, toBytes, toText } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import type { Arguments } from "../../arguments.js";
import type { Invocation } from "../../invocation.js";
import { defineFilter, expectOperands, foldCase, readAll, terminatorOf, ZERO_TERMINATED } from "./filter.js";
import { parseInteger } from "./values.js";

/* comm and join, which walk two sorted inputs side by side. */

const SHARED = { checkOrder: "--check-order", noCheckOrder: "--nocheck-order", ...ZERO_TERMINATED };
type SharedArgs = Pick<Arguments<keyof typeof SHARED>, "has" | "operands">;

/** One input, which notices disorder as it is read. */
class Side {
  at = 0;
  isDisordered = false;

  constructor(
    readonly keys: readonly Bytes[],
    private readonly onDisorder: (line: number) => boolean,
  ) {}

  get key(): Bytes | undefined {
    return this.keys[this.at];
  }

  /** Gives the index of the line that it leaves. */
  advance(): number {
    const { keys } = this;
    const next = ++this.at;
    if (!this.isDisordered && keys[next] < keys[next - 1]) this.isDisordered = this.onDisorder(next);
    return next - 1;
  }
}

/** Like GNU, it complains of disorder by default only after a line that has no partner. */
class Merge {
  readonly sides: Side[];
  private sawUnpaired = false;

  constructor(
    private readonly call: Invocation,
    args: SharedArgs,
    keys: readonly Bytes[][],
    complaint: (side: number, line: number) => string,
  ) {
    const onDisorder = (side: number, line: number) => {
      if (args.has("checkOrder")) throw invalid(complaint(side, line));
      if (args.has("noCheckOrder") || !this.sawUnpaired) return false;
      call.warn(complaint(side, line));
      return true;
    };
    this.sides = keys.map((each, side) => new Side(each, (line) => onDisorder(side, line)));
  }

  /** The side whose line comes next, "both" for a pair, or undefined at the end. */
  next(): 0 | 1 | "both" | undefined {
    const [{ key: left }, { key: right }] = this.sides;
    if (left === right) return left === undefined ? undefined : "both";
    this.sawUnpaired ||= left !== undefined && right !== undefined;
    return right === undefined || (left !== undefined && left < right) ? 0 : 1;
  }

  finish(): number {
    if (!this.sides.some((side) => side.isDisordered)) return 0;
    this.call.warn("input is not in sorted order");
    return 1;
  }
}

async function readBoth(call: Invocation, args: SharedArgs): Promise<Bytes[][] | undefined> {
  expectOperands(args.operands, 2, 2);
  return (await readAll(call, args.operands))?.map((text) => splitLines(text, terminatorOf(args)));
}

export const comm = defineFilter(
  {
    usage:
      "FILE1 FILE2\nPrint three columns: lines only in FILE1, only in FILE2, and in both. -1, -2 and -3 each hide one.",
    options: { first: "-1", second: "-2", both: "-3", delimiter: "--output-delimiter=", total: "--total", ...SHARED },
  },
  async (call, args) => {
    const lines = await readBoth(call, args);
    if (!lines) return 1;
    const terminator = terminatorOf(args);
    const delimiter = toBytes(args.value("delimiter") ?? "\t") || "\0";
    const shown = (["first", "second", "both"] as const).map((column) => !args.has(column));
    const indents = shown.map((_, column) => delimiter.repeat(shown.slice(0, column).filter(Boolean).length));
    const totals = [0, 0, 0];
    const merge = new Merge(call, args, lines, (side) => `file ${side + 1} is not in sorted order`);
    for (let next = merge.next(); next !== undefined; next = merge.next()) {
      const column = next === "both" ? 2 : next;
      const sides = next === "both" ? merge.sides : [merge.sides[next]];
      totals[column]++;
      if (shown[column]) call.write(indents[column] + sides[0].key + terminator);
      for (const side of sides) side.advance();
    }
    if (args.has("total")) call.write([...totals, "total"].join(delimiter) + terminator);
    return merge.finish();
  },
);

const JOIN_OPTIONS = {
  also: "-a=",
  only: "-v=",
  empty: "-e=",
  format: "-o=",
  separator: "-t=",
  field: "-j=",
  firstField: "-1=",
  secondField: "-2=",
  ignoreCase: "-i --ignore-case",
  header: "--header",
  ...SHARED,
};
type Row = readonly Bytes[];

export const join = defineFilter(
  {
    usage: "FILE1 FILE2\nPair the lines of two sorted files that share a field, by default the first.",
    options: JOIN_OPTIONS,
  },
  async (call, args) => {
    const typed = args.value("separator");
    const separator = typed === undefined ? undefined : typed === "\\0" ? "\0" : toBytes(typed) || "\n";
    if (separator && separator.length > 1) throw invalid(`multi-character tab ‘${typed}’`);
    const keyFields = (["firstField", "secondField"] as const).map((name) =>
      fieldIndex(args.value(name) ?? args.value("field") ?? "1"),
    );
    const unpaired = [...args.values("also"), ...args.values("only")].map(
      (side) => parseInteger(side, "invalid file number", 1, 2) - 1,
    );
    const lines = await readBoth(call, args);
    if (!lines) return 1;

    const split = (line: Bytes): Row => (separator ? (line ? line.split(separator) : []) : splitAtBlanks(line));
    const rows = lines.map((each) => each.map(split));
    const arrange = arrangement(args.values("format"), keyFields, rows);
    const empty = toBytes(args.value("empty") ?? "");
    const terminator = terminatorOf(args);
    const print = (...pair: (Row | undefined)[]) =>
      call.write(
        arrange(pair)
          .map((cell) => cell || empty)
          .join(separator ?? " ") + terminator,
      );
    const skipped = Number(args.has("header"));
    if (skipped && rows.some((each) => each.length > 0)) print(rows[0].shift(), rows[1].shift());

    const normalize = args.has("ignoreCase") ? foldCase : (key: Bytes) => key;
    const keys = rows.map((each, side) => each.map((row) => normalize(row[keyFields[side]] ?? "")));
    const complaint = (side: number, line: number) =>
      `${args.operands[side]}:${line + skipped + 1}: is not sorted: ${toText(lines[side][line + skipped])}`;
    const merge = new Merge(call, args, keys, complaint);
    const printsPairs = !args.has("only");
    for (let next = merge.next(); next !== undefined; next = merge.next()) {
      if (next === "both") {
        const [left, right] = merge.sides.map((side, index) => takeRun(side, rows[index]));
        for (const first of printsPairs ? left : []) for (const second of right) print(first, second);
      } else {
        const row = rows[next][merge.sides[next].advance()];
        if (unpaired.includes(next)) print(...(next === 0 ? [row, undefined] : [undefined, row]));
      }
    }
    return merge.finish();
  },
);

function fieldIndex(text: string): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw invalid(`invalid field number: ‘${text}’`);
  return Number(text) - 1;
}

function splitAtBlanks(line: Bytes): Row {
  const trimmed = line.replace(/^[ \t\n]+/, "");
  return trimmed ? trimmed.split(/[ \t\n]+/) : [];
}

function takeRun(side: Side, rows: readonly Row[]): Row[] {
  const { at, key } = side;
  while (side.key === key) side.advance();
  return rows.slice(at, side.at);
}

/** Chooses the output cells for a pair of rows, of which one may be missing. */
function arrangement(
  formats: readonly string[],
  keyFields: readonly number[],
  rows: readonly Row[][],
): (pair: (Row | undefined)[]) => (Bytes | undefined)[] {
  const keyOf = ([first, second]: (Row | undefined)[]) => (first ? first[keyFields[0]] : second?.[keyFields[1]]);
  if (formats.length === 0 || formats[0] === "auto") {
    const widths = rows.map(([first = []]) => (formats.length > 0 ? first.length : undefined));
    const others = (row: Row = [], side: number) =>
      Array.from({ length: widths[side] ?? row.length }, (_, field) => row[field]).filter(
        (_, field) => field !== keyFields[side],
      );
    return (pair) => [keyOf(pair), ...pair.flatMap(others)];
  }
  const pickers = formats
    .join(",")
    .split(/[, \t]/)
    .map((spec) => {
      if (spec === "0") return keyOf;
      if (!/^[12]\./.test(spec)) throw invalid(`invalid file number in field spec: ‘${spec}’`);
      const field = fieldIndex(spec.slice(2));
      return (pair: (Row | undefined)[]) => pair[Number(spec[0]) - 1]?.[field];
    });
  return (pair) => pickers.map((pick) => pick(pair));
}

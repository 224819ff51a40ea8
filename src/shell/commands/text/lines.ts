import { type Bytes, splitLines, toBytes, toText } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import { PROBLEMS, type Problem } from "../../fs/errno.js";
import { quoteName, quoteNameIfNeeded } from "../../quote-name.js";
import { RecordPattern } from "../../record-pattern.js";
import { defineFilter, forEachInput, readAll, terminatorOf, ZERO_TERMINATED } from "./filter.js";
import { parseChoice, parseInteger, unescapeLetter } from "./values.js";

/* Filters that number, reorder, merge or break lines. */

const MAX_NUMBER_WIDTH = 4096;

export const nl = defineFilter(
  {
    usage: "[FILE]...\nNumber lines: all with -ba, those with text by default, those that match with -bpREGEX.",
    options: {
      style: "-b --body-numbering=",
      format: "-n --number-format=",
      width: "-w --number-width=",
      separator: "-s --number-separator=",
      first: "-v --starting-line-number=",
      step: "-i --line-increment=",
      noRestart: "-p --no-renumber",
    },
  },
  (call, args) => {
    const style = args.value("style") ?? "t";
    if (!/^[atnp]/.test(style)) throw invalid(`invalid body numbering style: ‘${style}’`);
    const pattern = style[0] === "p" && new RecordPattern(toBytes(style.slice(1)), { extended: false }, call.deadline);
    const isNumbered = (line: Bytes) =>
      pattern ? pattern.test(line) : style[0] === "a" || (style[0] === "t" && line !== "");
    const format = parseChoice(args.value("format") ?? "rn", "-n", ["ln", "rn", "rz"]);
    const width = parseInteger(args.value("width") ?? "6", "invalid line number field width", 1, MAX_NUMBER_WIDTH);
    const separator = toBytes(args.value("separator") ?? "\t");
    const step = parseInteger(args.value("step") ?? "1", "invalid line number increment", -Infinity);
    let number = parseInteger(args.value("first") ?? "1", "invalid starting line number", -Infinity);
    const blank = " ".repeat(width + separator.length);
    const nextLabel = () => {
      const digits = String(number);
      number += step;
      return (format === "ln" ? digits.padEnd(width) : digits.padStart(width, format === "rz" ? "0" : " ")) + separator;
    };
    return forEachInput(call, args.operands, ({ text }) => {
      for (const line of splitLines(text).slice(0, call.plumbing.lineLimit)) {
        call.write(`${isNumbered(line) ? nextLabel() : blank}${line}\n`);
      }
    });
  },
);

export const tac = defineFilter(
  {
    usage: "[FILE]...\nPrint each file with its last line first.",
    options: { before: "-b --before", separator: "-s --separator=" },
  },
  (call, args) => {
    const separator = toBytes(args.value("separator") ?? "\n") || "\0";
    const before = args.has("before");
    const report = (path: string, problem: Problem) =>
      call.warnOfPath(
        path,
        problem,
        problem === PROBLEMS.EISDIR
          ? `${quoteNameIfNeeded(path)}: read error`
          : `failed to open ${quoteName(path)} for reading`,
      );
    const print = ({ text }: { text: Bytes }) => {
      const records = text.split(separator).reverse();
      // The piece at one end has no separator of its own.
      const bare = before ? records.pop() : records.shift();
      const joined = records.join(separator);
      call.write(records.length === 0 ? text : before ? separator + joined + bare : bare + joined + separator);
    };
    return forEachInput(call, args.operands, print, { report });
  },
);

export const rev = defineFilter(
  { usage: "[FILE]...\nReverse the characters of each line.", options: {} },
  (call, args) => {
    const reverse = (line: string) => [...line].reverse().join("");
    const report = (path: string, problem: Problem) => call.warnOfPath(path, problem, `cannot open ${path}`);
    return forEachInput(
      call,
      args.operands,
      ({ text }) => call.write(toBytes(toText(text).split("\n").map(reverse).join("\n"))),
      { report },
    );
  },
);

export const paste = defineFilter(
  {
    usage: "[FILE]...\nJoin the files' lines side by side, or with -s each file's lines into one.",
    options: { delimiters: "-d --delimiters=", serial: "-s --serial", ...ZERO_TERMINATED },
  },
  async (call, args) => {
    const list = toBytes(args.value("delimiters") ?? "\t") || "\\0";
    const delimiters = (list.match(/\\?./gs) as string[]).map((item) => {
      if (item === "\\") throw invalid(`delimiter list ends with an unescaped backslash: ${args.value("delimiters")}`);
      return item === "\\0" ? "" : item.length === 2 ? unescapeLetter(item[1]) : item;
    });
    const terminator = terminatorOf(args);
    const print = (cells: readonly Bytes[]) =>
      call.write(
        cells.map((cell, at) => (at === 0 ? cell : delimiters[(at - 1) % delimiters.length] + cell)).join("") +
          terminator,
      );
    if (args.has("serial")) return forEachInput(call, args.operands, ({ text }) => print(splitLines(text, terminator)));

    const texts = await readAll(call, args.operands);
    if (!texts) return 1;
    // Every `-` takes the next line of the same input.
    const sources = texts.map((text) => splitLines(text, terminator).values());
    const columns = sources.map((source, at) =>
      args.operands[at] === "-" ? sources[args.operands.indexOf("-")] : source,
    );
    for (;;) {
      const cells = columns.map((column) => column.next().value);
      if (cells.every((cell) => cell === undefined)) return 0;
      print(cells.map((cell) => cell ?? ""));
    }
  },
);

export const fold = defineFilter(
  {
    usage: "[FILE]...\nBreak lines at a width of 80 bytes, or with -s at the last blank that fits.",
    options: { bytes: "-b --bytes", spaces: "-s --spaces", width: "-w --width=" },
    dialect: { digits: "width" },
  },
  (call, args) => {
    const width = parseInteger(args.value("width") ?? "80", "invalid number of columns", 1);
    const advance = args.has("bytes") ? (column: number) => column + 1 : advanceColumn;
    const atSpaces = args.has("spaces");
    return forEachInput(call, args.operands, ({ text }) => {
      let start = 0;
      for (let at = 0, column = 0, afterBlank = 0; at < text.length; at++) {
        const char = text[at];
        column = char === "\n" ? 0 : advance(column, char);
        if (char === "\n" || (column > width && at > start)) {
          const end = char !== "\n" && atSpaces && afterBlank > start ? afterBlank : at;
          call.write(`${text.slice(start, end)}\n`);
          start = char === "\n" ? at + 1 : end;
          at = start - 1;
          column = 0;
        } else if (char === " " || char === "\t") afterBlank = at + 1;
      }
      call.write(text.slice(start));
    });
  },
);

function advanceColumn(column: number, char: Bytes): number {
  if (char === "\t") return column + 8 - (column % 8);
  return char === "\r" ? 0 : char === "\b" ? Math.max(column - 1, 0) : column + 1;
}

import type { Bytes } from "../../../bytes.js";
import { splitLines } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import type { Arguments } from "../../arguments.js";
import { PROBLEMS, type Problem } from "../../fs/errno.js";
import { warnOfInput } from "../../inputs.js";
import { quoteName } from "../../quote-name.js";
import {
  defineFilter,
  expectOperands,
  foldCase,
  joinLines,
  readAll,
  terminatorOf,
  writeTo,
  ZERO_TERMINATED,
} from "./filter.js";
import { parseChoice } from "./values.js";

const options = {
  count: "-c --count",
  repeated: "-d --repeated",
  allRepeated: "-D",
  allRepeatedApart: "--all-repeated[=]",
  group: "--group[=]",
  unique: "-u --unique",
  ignoreCase: "-i --ignore-case",
  skipFields: "-f --skip-fields=",
  skipBytes: "-s --skip-chars=",
  checkBytes: "-w --check-chars=",
  ...ZERO_TERMINATED,
};
type Args = Arguments<keyof typeof options>;

export const uniq = defineFilter(
  { usage: "[INPUT [OUTPUT]]\nPrint one of each run of equal lines.", options, dialect: { digits: "skipFields" } },
  async (call, args) => {
    expectOperands(args.operands, 0, 2);
    const counts = args.has("count");
    const allRepeated = args.has("allRepeated") || args.has("allRepeatedApart");
    const keepsSingles = !allRepeated && !args.has("repeated");
    const keepsRepeats = !args.has("unique");
    if (args.has("group") && (counts || !keepsSingles || !keepsRepeats))
      throw invalid("--group is mutually exclusive with -c/-d/-D/-u");
    if (allRepeated && counts) throw invalid("printing all duplicated lines and repeat counts is meaningless");
    const printsAll = allRepeated || args.has("group");
    const gaps = gapsOf(args);
    const keyOf = keyFunction(args);
    const report = (path: string, problem: Problem) =>
      problem === PROBLEMS.EISDIR ? call.warn(`error reading ${quoteName(path)}`) : warnOfInput(call, path, problem);
    const texts = await readAll(call, args.operands.slice(0, 1), { report });
    if (!texts) return 1;

    const lines = splitLines(texts[0], terminatorOf(args));
    const keys = keyOf ? lines.map(keyOf) : lines;
    const output: Bytes[] = [];
    for (let start = 0, end = 1; start < lines.length; start = end++) {
      while (end < lines.length && keys[end] === keys[start]) end++;
      if (end - start === 1 ? !keepsSingles : !keepsRepeats && !printsAll) continue;
      if (output.length > 0 ? gaps !== "none" : gaps === "prepend" || gaps === "both") output.push("");
      if (printsAll) for (let line = start; line < (keepsRepeats ? end : end - 1); line++) output.push(lines[line]);
      else output.push(counts ? `${String(end - start).padStart(7)} ${lines[start]}` : lines[start]);
    }
    if (output.length > 0 && (gaps === "append" || gaps === "both")) output.push("");
    await writeTo(call, args.operands[1] === "-" ? undefined : args.operands[1], joinLines(output, terminatorOf(args)));
    return 0;
  },
);

/** Where empty lines go around groups. */
function gapsOf(args: Args): string {
  return args.has("group")
    ? parseChoice(args.value("group") ?? "separate", "--group", ["prepend", "append", "separate", "both"])
    : parseChoice(args.value("allRepeatedApart") ?? "none", "--all-repeated", ["none", "prepend", "separate"]);
}

function keyFunction(args: Args): ((line: Bytes) => Bytes) | undefined {
  if (!args.lastOf("skipFields", "skipBytes", "checkBytes", "ignoreCase")) return undefined;
  const amount = (name: keyof typeof options, what: string) => {
    const text = args.value(name);
    if (text !== undefined && !/^\+?\d+$/.test(text)) throw invalid(`${text}: invalid number of ${what}`);
    return text === undefined ? undefined : Number(text);
  };
  const fields = amount("skipFields", "fields to skip") ?? 0;
  const skipped = amount("skipBytes", "bytes to skip") ?? 0;
  const checked = amount("checkBytes", "bytes to compare") ?? Infinity;
  const folds = args.has("ignoreCase");
  const field = /[ \t\n]*[^ \t\n]*/y;
  return (line) => {
    field.lastIndex = 0;
    for (let passed = 0; passed < fields && field.lastIndex < line.length; passed++) field.test(line);
    const start = field.lastIndex + skipped;
    const key = line.slice(start, start + checked);
    return folds ? foldCase(key) : key;
  };
}

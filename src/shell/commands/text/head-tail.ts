import type { Span } from "../../../backend/backend.js";
import { type Bytes, toBytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import type { Arguments } from "../../arguments.js";
import { PROBLEMS, type Problem } from "../../fs/errno.js";
import { type Input, readInputs } from "../../inputs.js";
import type { Invocation } from "../../invocation.js";
import { quoteName } from "../../quote-name.js";
import { defineFilter, terminatorOf, ZERO_TERMINATED } from "./filter.js";
import { parseSize } from "./values.js";

const options = {
  bytes: "-c --bytes=",
  lines: "-n --lines=",
  quiet: "-q --quiet --silent",
  verbose: "-v --verbose",
  ...ZERO_TERMINATED,
  misplacedCount: "",
};
const dialect = { digits: "misplacedCount" } as const;
type Args = Arguments<keyof typeof options>;

export const head = defineFilter(
  {
    usage: "[FILE]...\nPrint the first 10 lines of each file. With -n -N or -c -N, print all but the last N.",
    options,
    dialect,
    modernize: (args) => {
      const [, count, unit, flags] = /^-(\d+)([bckml]?)([qvz]*)$/.exec(args[0] ?? "") ?? [];
      return count ? [...countOption(count, unit), ...[...flags].map((flag) => `-${flag}`), ...args.slice(1)] : args;
    },
  },
  (call, args) => {
    const { unit, sign, count } = amountOf(args, "invalid trailing option");
    return printParts(call, args, { unit, start: 0, end: sign === "-" ? -count || Infinity : count });
  },
);

export const tail = defineFilter(
  {
    usage: "[FILE]...\nPrint the last 10 lines of each file. With -n +N or -c +N, print from the Nth on.",
    options: { ...options, follow: "-f -F" },
    dialect,
    modernize: (args) => {
      const [, count, unit] = /^([+-]\d+)([bcl]?)$/.exec(args[0] ?? "") ?? [];
      const rest = args.slice(args[1] === "--" ? 2 : 1);
      const hasOneFile = rest.length <= 1 && !/^-./.test(rest[0] ?? "");
      return count && hasOneFile ? [...countOption(count, unit), ...rest] : args;
    },
  },
  async (call, args) => {
    if (args.has("follow")) throw invalid("files cannot change while a command runs: leave out -f");
    const { unit, sign, count } = amountOf(args as Args, "option used in invalid context");
    if (sign !== "+" && count === 0) return 0;
    const start = sign === "+" ? Math.max(count - 1, 0) : -count;
    return printParts(call, args as Args, { unit, start, end: Infinity });
  },
);

function countOption(count: string, unit: string): string[] {
  return unit === "" || unit === "l" ? ["-n", count] : ["-c", count + unit.replace("c", "")];
}

function amountOf(args: Args, misplacedComplaint: string): { unit: Span["unit"]; sign: string; count: number } {
  const misplaced = args.value("misplacedCount");
  if (misplaced) throw invalid(`${misplacedComplaint} -- ${misplaced[0]}\nWrite -n ${misplaced} instead.`);
  const unit = args.lastOf("bytes", "lines") ?? "lines";
  const text = args.value(unit) ?? "10";
  return { unit, sign: text[0], count: parseSize(text.replace(/^-/, ""), `invalid number of ${unit}`) };
}

/** `wanted` is a span whose `end`, too, may count back from the end of the file. */
async function printParts(call: Invocation, args: Args, wanted: Span): Promise<number> {
  const terminator = terminatorOf(args);
  const countsLines = wanted.unit === "lines" && terminator === "\n";
  const { lineLimit = Infinity } = call.plumbing;
  const part =
    countsLines && wanted.start >= 0 ? { ...wanted, end: Math.min(wanted.end, wanted.start + lineLimit) } : wanted;
  const span = part.end >= 0 && (countsLines || part.unit === "bytes") ? part : undefined;
  const hasHeaders = (args.lastOf("quiet", "verbose") ?? (args.operands.length > 1 && "verbose")) === "verbose";
  let gap = "";
  const printHeader = (name: string) => {
    if (hasHeaders) call.write(`${gap}==> ${name === "-" ? "standard input" : toBytes(name)} <==\n`);
    gap = "\n";
  };
  const report = (path: string, problem: Problem) => {
    const opens = problem === PROBLEMS.EISDIR;
    if (opens) printHeader(path);
    call.warnOfPath(
      path,
      problem,
      opens ? `error reading ${quoteName(path)}` : `cannot open ${quoteName(path)} for reading`,
    );
  };
  let exitCode = 0;
  for await (const input of readInputs(call, args.operands, { span, report })) {
    if (input.problem) exitCode = 1;
    else {
      printHeader(input.name);
      call.write(cutOut(input, part, terminator));
    }
  }
  return exitCode;
}

function cutOut({ text, blocks }: Input, { unit, start, end }: Span, terminator: Bytes): Bytes {
  if (text === "") return "";
  const skipped = unit === "bytes" ? blocks[0].offset : blocks[0].line;
  const offsetOf = (place: number) => {
    if (place === Infinity) return text.length;
    if (unit === "bytes") return place < 0 ? place : Math.max(place - skipped, 0);
    return place < 0 ? startOfLastLines(text, -place, terminator) : endOfLines(text, place - skipped, terminator);
  };
  return text.slice(offsetOf(start), offsetOf(end));
}

function endOfLines(text: Bytes, count: number, terminator: Bytes): number {
  let at = 0;
  for (let line = 0; line < count && at < text.length; line++) at = text.indexOf(terminator, at) + 1 || text.length;
  return at;
}

function startOfLastLines(text: Bytes, count: number, terminator: Bytes): number {
  let at = text.length;
  for (let line = 0; line < count && at > 0; line++) at = at === 1 ? 0 : text.lastIndexOf(terminator, at - 2) + 1;
  return at;
}

import { isAscii, splitLines } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import { compilePattern } from "../../../search/pattern/compile.js";
import type { PatternOptions } from "../../../search/pattern/pattern.js";
import { PROBLEMS } from "../../fs/errno.js";
import type { Invocation } from "../../invocation.js";
import { Exclusions, trimSlashes } from "./exclusions.js";
import { HELP, USAGE, VERSION } from "./help.js";
import { Inputs, isStdin } from "./inputs.js";
import { type GrepArguments, type GrepOptions, grepOptions, PARSER, patternOptions } from "./options.js";
import { Output } from "./output.js";
import { Report } from "./report.js";

const IMPLIED_FLAGS: Record<string, string[]> = { egrep: ["-E"], fgrep: ["-F"] };

/** grep, egrep and fgrep. */
export async function grep(call: Invocation): Promise<number> {
  const args = PARSER.parse([...(IMPLIED_FLAGS[call.name] ?? []), ...call.args]);
  if (args.has("version") || args.has("help")) {
    call.write(args.has("version") ? VERSION : HELP);
    return 0;
  }
  if (args.has("unixOffsets")) call.warn("warning: --unix-byte-offsets (-u) is obsolete");
  const options = grepOptions(args);
  const syntax = patternOptions(args);
  const inputs = new Inputs(call);
  const patterns = await takePatterns(args, inputs);
  if (!patterns) {
    call.writeError(`${USAGE}Try 'grep --help' for more information.\n`);
    return 2;
  }
  if (options.mode !== "unmatched" && selectsNothing(patterns, options, syntax)) return 1;
  if (syntax.syntax === "perl" && patterns.length > 1) throw invalid("the -P option only supports a single pattern");
  call.deadline.willCompile(patterns.join().length);
  // `LC_ALL=C grep '[^ -~]'` is the usual way to look for bytes.
  const bytewise = /^(?:C|POSIX)$/.test(call.host.variable("LC_ALL") ?? "") && patterns.every(isAscii);
  const pattern = compilePattern(patterns, { ...syntax, unicode: !bytewise });
  for (const warning of pattern.warnings) call.warn(warning);

  const output = new Output(call, args.has("noMessages"));
  const recursed = await addOperands(call, args, options, inputs, output);
  const withName = options.withName ?? (recursed || args.operands.length > 1);
  const report = new Report({ ...options, withName }, inputs, output, pattern);
  const { mode, invert, maxCount, before, after, terminator, binaryFiles } = options;
  await inputs.search(
    {
      pattern,
      invert,
      maxCount,
      before,
      after,
      terminator,
      splitsAtNul: binaryFiles !== "text" && terminator === "\n",
      everyFile: mode === "count" || mode === "unmatched",
      stopsEarly: mode === "quiet" || call.plumbing.lineLimit !== undefined,
    },
    report,
  );
  return output.finish(report.selectedAny, mode === "quiet");
}

/** From -e and -f, or else from the first operand, which it removes. */
async function takePatterns(args: GrepArguments, inputs: Inputs): Promise<string[] | undefined> {
  const lists = args.has("regexp") || args.has("file") ? [] : [args.operands.shift()?.split("\n")];
  for (const { name, value = "" } of args.options) {
    if (name === "regexp") lists.push(value.split("\n"));
    else if (name === "file") lists.push(splitLines(await inputs.readText(value)));
  }
  return lists.includes(undefined) ? undefined : [...new Set((lists as string[][]).flat())];
}

/** GNU grep then opens no file, so it prints no counts and no errors. */
function selectsNothing(patterns: string[], { maxCount, invert }: GrepOptions, { extent }: PatternOptions): boolean {
  return maxCount === 0 || (invert ? patterns.length === 1 && patterns[0] === "" && !extent : patterns.length === 0);
}

/** Resolves to true if it went into a directory. */
async function addOperands(
  call: Invocation,
  args: GrepArguments,
  options: GrepOptions,
  inputs: Inputs,
  output: Output,
): Promise<boolean> {
  const { directories, skipsDevices } = options;
  const exclusions = await Exclusions.from(args, options, inputs);
  const implied = args.operands.length === 0;
  const operands = implied ? [directories === "recurse" ? "." : "-"] : args.operands;
  let recursed = false;
  for (const path of operands) {
    if (skipsDevices && (path === "/dev/null" || path === "/dev/stdin")) continue;
    if (isStdin(path)) {
      inputs.addStdin(path === "-" ? (args.value("label") ?? "(standard input)") : path);
      continue;
    }
    const found = call.files.lookup(path);
    const entry = found instanceof Promise ? await found : found;
    if (typeof entry === "string") output.addBadOperand({ path, problem: entry, place: inputs.count });
    else if (!implied && exclusions?.skipsOperand(entry, path)) continue;
    else if (entry.kind === "file") inputs.addFile(entry, path);
    else if (directories === "recurse") {
      await inputs.addDirectory(entry, implied ? "" : trimSlashes(path), exclusions);
      recursed = true;
    } else if (directories === "read") {
      // Opening it works and reading fails, so -c and -L take it for an empty file.
      output.addBadOperand({ path, problem: PROBLEMS.EISDIR, place: inputs.count });
      inputs.addContent("", path);
    }
  }
  return recursed;
}

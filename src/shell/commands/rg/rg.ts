import { toBytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import type { Invocation } from "../../invocation.js";
import { Inputs } from "../grep/inputs.js";
import { Output } from "../grep/output.js";
import { listTypes } from "./file-types.js";
import { isOn, PARSER, type RgArguments } from "./flags.js";
import { HELP, VERSION } from "./help.js";
import { summaryMessage } from "./json.js";
import { addOperands } from "./operands.js";
import { type RgOptions, rgOptions } from "./options.js";
import { expandedLength } from "./path-glob.js";
import { compile, takePatterns } from "./patterns.js";
import { Report } from "./report.js";
import { pathLine } from "./style.js";

/** Up to this many named files, ripgrep maps each into memory. */
const MAX_MAPPED_FILES = 10;

export async function rg(call: Invocation): Promise<number> {
  const args = PARSER.parse(call.args);
  call.deadline.willCompile(args.options.reduce((length, { value = "" }) => length + expandedLength(value), 0));
  const options = rgOptions(args);
  const special = args.lastOf("help", "version");
  if (special || options.mode === "typeList") {
    call.write(special === "help" ? HELP : special ? VERSION : toBytes(listTypes(args)));
    return 0;
  }
  const output = new Output(call, isOn(args, "messages") === false);
  const found = await (options.mode === "files" ? listFiles : searchFiles)(call, args, options, output);
  return output.finish(found, options.quiet);
}

async function listFiles(call: Invocation, args: RgArguments, options: RgOptions, output: Output): Promise<boolean> {
  const inputs = new Inputs(call);
  await addOperands(call, args, options, inputs, output);
  for (let index = 0; index < inputs.count && !options.quiet && !output.full; index++) {
    output.reach(index);
    output.write(pathLine(options, inputs.nameOf(index), "\n"));
  }
  return inputs.count > 0;
}

async function searchFiles(call: Invocation, args: RgArguments, options: RgOptions, output: Output): Promise<boolean> {
  const { mode, quiet, stats, invert, maxCount, before, after, passthru, terminator, encoding } = options;
  const inputs = new Inputs(call);
  const patterns = await takePatterns(args, inputs);
  if (maxCount === 0 || (patterns.length === 0 && !invert)) return false;
  call.deadline.willCompile(patterns.join().length);
  const pattern = compile(patterns, args, options);
  const { foundNothing, isOneFile, areAllFiles } = await addOperands(call, args, options, inputs, output);
  if (foundNothing)
    throw invalid("No files were searched, which means ripgrep probably applied a filter you didn't expect.");
  if (stats) await call.files.measure(inputs.files);

  const mapsFiles = isOn(args, "mmap") ?? (areAllFiles && args.operands.length <= MAX_MAPPED_FILES);
  const circumstances = {
    withName: isOn(args, "withName") ?? (options.vimgrep || !isOneFile),
    numbersJson: isOn(args, "lineNumber") !== false,
    hasWholeFiles: mapsFiles || pattern.spansLines,
  };
  const report = new Report(options, circumstances, inputs, output, pattern);
  await inputs.search(
    {
      pattern,
      invert,
      maxCount,
      selectsInLastContext: !passthru,
      before,
      after,
      passthru,
      terminator,
      splitsAtNul: options.binary !== "text" && !circumstances.hasWholeFiles,
      encoding,
      needsOffsets: options.byteOffset || stats,
      everyFile: stats || mode === "unmatched" || (options.includeZero && mode.startsWith("count")),
      stopsEarly: quiet || call.plumbing.lineLimit !== undefined,
    },
    report,
  );
  if (stats) output.write(mode === "json" ? summaryMessage(report.total) : report.total.toText());
  return report.found;
}

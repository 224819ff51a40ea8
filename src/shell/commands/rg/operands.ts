import { invalid } from "../../../errors.js";
import { comparePaths } from "../../../tree/paths.js";
import { PROBLEMS, type Problem } from "../../fs/errno.js";
import type { Invocation } from "../../invocation.js";
import { type Inputs, isStdin } from "../grep/inputs.js";
import type { Output } from "../grep/output.js";
import { isOn, type RgArguments } from "./flags.js";
import type { RgOptions } from "./options.js";
import { Selection } from "./selection.js";

const COMPRESSED = /\.(?:t?gz|t?bz2|t?xz|lz4|lzma|br|zstd?|Z)$/;

const ERROR_NUMBERS = new Map<Problem, number>([
  [PROBLEMS.ENOENT, 2],
  [PROBLEMS.EACCES, 13],
  [PROBLEMS.ENOTDIR, 20],
  [PROBLEMS.EISDIR, 21],
]);

/** What ripgrep adds to the C library's words. */
export function osError(problem: Problem): string {
  return ERROR_NUMBERS.has(problem) ? ` (os error ${ERROR_NUMBERS.get(problem)})` : "";
}

interface Operands {
  /** There was no operand, and the current directory has no file that passes the filters. */
  readonly foundNothing: boolean;
  readonly isOneFile: boolean;
  /** Each operand is a regular file. */
  readonly areAllFiles: boolean;
}

/** Fills `inputs` with what the operands lead to, in the order to search. */
export async function addOperands(
  call: Invocation,
  args: RgArguments,
  options: RgOptions,
  inputs: Inputs,
  output: Output,
): Promise<Operands> {
  const { files } = call;
  const ignoreFiles: string[] = [];
  for (const path of isOn(args, "ignoreFiles") === false ? [] : args.values("ignoreFile")) {
    ignoreFiles.push(await inputs.readText(path, osError));
  }
  const searchesZip = isOn(args, "searchZip") === true;
  const skipsBinary = options.binary === "auto" && options.mode !== "files" && !options.stats && !searchesZip;
  const selection = new Selection(files, args, options, ignoreFiles, skipsBinary);
  const implied = args.operands.length === 0;
  const paths = implied ? [options.mode !== "files" && inputs.hasStdin() ? "-" : "."] : args.operands;
  let directories = 0;
  let regularFiles = 0;
  for (const path of paths) {
    if (isStdin(path)) {
      inputs.addStdin(path === "-" ? "<stdin>" : path);
      continue;
    }
    const found = files.lookup(path);
    const entry = found instanceof Promise ? await found : found;
    if (typeof entry === "string") {
      const lead =
        paths.length === 1 || options.sort.key !== "none" ? `${path}: IO error for operation on ${path}` : path;
      output.addBadOperand({ path, problem: entry, lead, tail: osError(entry), place: inputs.count });
    } else if (entry.kind === "file") {
      inputs.addFile(entry, path);
      regularFiles++;
    } else {
      await inputs.addDirectory(entry, implied ? "" : path, selection);
      directories++;
      // Binary files count as searched, so they decide whether the filters left anything.
      if (implied && skipsBinary && inputs.count === 0) {
        await inputs.addDirectory(entry, "", new Selection(files, args, options, ignoreFiles, false));
      }
    }
  }
  await arrange(call, options, inputs);
  const compressed = searchesZip && options.mode !== "files" && inputs.files.find(({ name }) => COMPRESSED.test(name));
  if (compressed) throw invalid(`-z cannot search compressed files, such as ${compressed.name}`);
  return {
    foundNothing: implied && inputs.count === 0,
    isOneFile: paths.length === 1 && directories === 0,
    areAllFiles: regularFiles === paths.length,
  };
}

/** Applies --max-filesize and --sortr. A walk is already sorted by path, and a file has only one time. */
async function arrange(call: Invocation, { maxFilesize, sort }: RgOptions, inputs: Inputs): Promise<void> {
  const reorders = sort.key !== "none" && (sort.key !== "path" || sort.reverse);
  if (maxFilesize === Infinity && !reorders) return;
  const { files } = inputs;
  if (maxFilesize !== Infinity) await call.files.measure(files);
  const places = [...files.keys()].filter((place) => files[place].size <= maxFilesize || inputs.isNamed(place));
  if (reorders) {
    const names = sort.key === "path" ? files.map((_, place) => inputs.nameOf(place)) : undefined;
    const compare = (a: number, b: number) =>
      names ? comparePaths(names[a], names[b]) : files[a].mtime - files[b].mtime;
    places.sort((a, b) => (sort.reverse ? compare(b, a) : compare(a, b)));
  }
  inputs.rearrange(places);
}

import { posix } from "node:path";
import { toBytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import { isWithin } from "../../../tree/paths.js";
import { ArgumentParser } from "../../arguments.js";
import { PROBLEMS, type Problem } from "../../fs/errno.js";
import type { Command, Invocation } from "../../invocation.js";
import { quoteNameIfNeeded } from "../../quote-name.js";

/*
 * basename, dirname, realpath and readlink. There are no links, so a path's real name is its normal form.
 */

const COMMON = { zero: "-z --zero", help: "--help" };

export function lastPart(path: string): string {
  return posix.basename(path) || path.slice(0, 1);
}

function printHelp(call: Invocation, usage: string): number {
  call.write(`Usage: ${call.name} ${usage}\n`);
  return 0;
}

function printAll(call: Invocation, names: readonly string[], zero: boolean): number {
  if (names.length === 0) throw invalid("missing operand");
  for (const name of names) call.write(toBytes(name) + (zero ? "\0" : "\n"));
  return 0;
}

const basenameParser = new ArgumentParser(
  { ...COMMON, multiple: "-a --multiple", suffix: "-s --suffix=" },
  { stopAtOperand: true },
);

export const basename: Command = async (call) => {
  const given = basenameParser.parse(call.args);
  if (given.has("help")) return printHelp(call, "NAME [SUFFIX], or basename [-z] [-s SUFFIX] -a NAME...");
  const { operands } = given;
  const takesMany = given.has("multiple") || given.has("suffix");
  if (!takesMany && operands.length > 2) throw invalid(`extra operand ‘${operands[2]}’`);
  const suffix = takesMany ? given.value("suffix") : operands[1];
  const strip = (name: string) =>
    suffix && name !== suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
  return printAll(call, (takesMany ? operands : operands.slice(0, 1)).map(lastPart).map(strip), given.has("zero"));
};

const dirnameParser = new ArgumentParser(COMMON);

export const dirname: Command = async (call) => {
  const given = dirnameParser.parse(call.args);
  if (given.has("help")) return printHelp(call, "[-z] NAME...");
  const parents = given.operands.map((path) => posix.dirname(path).replace(/(?<!\/)\/+$/, "") || "/");
  return printAll(call, parents, given.has("zero"));
};

const EXISTENCE = { existing: "-e --canonicalize-existing", missing: "-m --canonicalize-missing" };

/** By default, all but the last part of the path must exist. */
async function problemWith(
  { files }: Invocation,
  path: string,
  mode: string | undefined,
): Promise<Problem | undefined> {
  if (path === "") return PROBLEMS.ENOENT;
  if (mode === "missing") return undefined;
  const found = await files.lookup(path);
  if (typeof found !== "string") return undefined;
  if (mode === "existing" || found !== PROBLEMS.ENOENT) return found;
  return typeof (await files.lookup(posix.dirname(path))) === "string" ? found : undefined;
}

const realpathParser = new ArgumentParser({
  ...COMMON,
  ...EXISTENCE,
  links: "-L --logical -P --physical",
  strip: "-s --strip --no-symlinks",
  quiet: "-q --quiet",
  to: "--relative-to=",
  base: "--relative-base=",
});

export const realpath: Command = async (call) => {
  const given = realpathParser.parse(call.args);
  if (given.has("help")) return printHelp(call, "[-e | -m] [-qz] [--relative-to=DIR] [--relative-base=DIR] FILE...");
  if (given.operands.length === 0) throw invalid("missing operand");
  const mode = given.lastOf("existing", "missing") ?? (given.has("strip") ? "missing" : undefined);
  const base = call.files.resolve(given.value("base") ?? "/");
  const typedOrigin = given.value("to") ?? given.value("base");
  const origin = typedOrigin === undefined ? undefined : call.files.resolve(typedOrigin);
  let exitCode = 0;
  for (const path of given.operands) {
    const problem = await problemWith(call, path, mode);
    if (problem) {
      if (!given.has("quiet")) call.warnOfPath(path, problem, quoteNameIfNeeded(path));
      exitCode = 1;
      continue;
    }
    const absolute = call.files.resolve(path);
    const isRelative = origin !== undefined && isWithin(origin, base) && isWithin(absolute, base);
    printAll(call, [isRelative ? posix.relative(origin, absolute) || "." : absolute], given.has("zero"));
  }
  return exitCode;
};

const readlinkParser = new ArgumentParser({
  ...COMMON,
  ...EXISTENCE,
  canonical: "-f --canonicalize",
  noNewline: "-n --no-newline",
  quiet: "-q --quiet -s --silent",
  verbose: "-v --verbose",
});

export const readlink: Command = async (call) => {
  const given = readlinkParser.parse(call.args);
  if (given.has("help")) return printHelp(call, "[-f | -e | -m] [-nvz] FILE...");
  if (given.operands.length === 0) throw invalid("missing operand");
  const mode = given.lastOf("canonical", "existing", "missing");
  const end = given.has("noNewline") && given.operands.length === 1 ? "" : given.has("zero") ? "\0" : "\n";
  let exitCode = 0;
  for (const path of given.operands) {
    const problem = (await problemWith(call, path, mode ?? "existing")) ?? (mode ? undefined : PROBLEMS.EINVAL);
    if (!problem) call.write(toBytes(call.files.resolve(path)) + end);
    else if (given.lastOf("quiet", "verbose") === "verbose") call.warnOfPath(path, problem, quoteNameIfNeeded(path));
    if (problem) exitCode = 1;
  }
  return exitCode;
};

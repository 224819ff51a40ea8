import { type Bytes, toBytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import type { Terminator } from "../../../search/lines.js";
import type { PatternOptions } from "../../../search/pattern/pattern.js";
import { ArgumentParser, type Arguments } from "../../arguments.js";

const SPELLINGS = {
  extended: "-E --extended-regexp",
  fixed: "-F --fixed-strings --fixed-regexp",
  basic: "-G --basic-regexp",
  perl: "-P --perl-regexp",
  regexp: "-e --regexp=",
  file: "-f --file=",
  ignoreCase: "-i -y --ignore-case",
  matchCase: "--no-ignore-case",
  word: "-w --word-regexp",
  line: "-x --line-regexp",
  nullData: "-z --null-data",
  noMessages: "-s --no-messages",
  invert: "-v --invert-match",
  version: "-V --version",
  help: "--help",
  maxCount: "-m --max-count=",
  byteOffset: "-b --byte-offset",
  lineNumber: "-n --line-number",
  withName: "-H --with-filename",
  withoutName: "-h --no-filename",
  label: "--label=",
  onlyMatching: "-o --only-matching",
  quiet: "-q --quiet --silent",
  binaryFiles: "--binary-files=",
  text: "-a --text",
  skipBinary: "-I",
  directories: "-d --directories=",
  devices: "-D --devices=",
  recursive: "-r -R --recursive --dereference-recursive",
  include: "--include=",
  exclude: "--exclude=",
  excludeFrom: "--exclude-from=",
  excludeDir: "--exclude-dir=",
  unmatched: "-L --files-without-match",
  matched: "-l --files-with-matches",
  count: "-c --count",
  initialTab: "-T --initial-tab",
  null: "-Z --null",
  before: "-B --before-context=",
  after: "-A --after-context=",
  context: "-C --context=",
  separator: "--group-separator=",
  noSeparator: "--no-group-separator",
  color: "--color --colour[=]",
  // Neither changes what GNU grep prints on Linux.
  lineBuffered: "--line-buffered",
  binary: "-U --binary",
  unixOffsets: "-u --unix-byte-offsets",
};

export type GrepArguments = Arguments<keyof typeof SPELLINGS>;

export const PARSER = new ArgumentParser(SPELLINGS, { digits: "context" });

export interface GrepOptions {
  readonly mode: "lines" | "count" | "matched" | "unmatched" | "quiet";
  readonly invert: boolean;
  readonly maxCount: number;
  readonly before: number;
  readonly after: number;
  /** The line between groups of context, if there is one. */
  readonly separator: Bytes | undefined;
  readonly terminator: Terminator;
  readonly binaryFiles: "binary" | "text" | "without-match";
  readonly directories: "read" | "recurse" | "skip";
  readonly skipsDevices: boolean;
  /** Undefined leaves it to the operands. */
  readonly withName: boolean | undefined;
  readonly nullAfterName: boolean;
  readonly lineNumber: boolean;
  readonly byteOffset: boolean;
  readonly onlyMatching: boolean;
  readonly initialTab: boolean;
  readonly color: boolean;
}

const SYNTAXES = ["basic", "extended", "fixed", "perl"] as const;

export function patternOptions(args: GrepArguments): PatternOptions {
  const [syntax = "basic", rival] = SYNTAXES.filter((name) => args.has(name));
  if (rival) throw invalid("conflicting matchers specified");
  return {
    syntax,
    casing: args.lastOf("ignoreCase", "matchCase") === "ignoreCase" ? "insensitive" : "sensitive",
    extent: args.has("line") ? "line" : args.has("word") ? "word" : undefined,
    subject: args.has("nullData") ? "record" : "line",
  };
}

export function grepOptions(args: GrepArguments): GrepOptions {
  const listing = args.lastOf("matched", "unmatched") ?? (args.has("count") ? "count" : "lines");
  const mode = args.has("quiet") ? "quiet" : listing;
  const context = contextLength(args, "context");
  const before = contextLength(args, "before") ?? context;
  const after = contextLength(args, "after") ?? context;
  const separates = (before ?? after) !== undefined && args.lastOf("separator", "noSeparator") !== "noSeparator";
  const naming = args.lastOf("withName", "withoutName");
  return {
    mode,
    invert: args.has("invert"),
    maxCount: maxCount(args.value("maxCount")),
    before: mode === "lines" ? (before ?? 0) : 0,
    after: mode === "lines" ? (after ?? 0) : 0,
    separator: separates ? toBytes(args.value("separator") ?? "--") : undefined,
    terminator: args.has("nullData") ? "\0" : "\n",
    binaryFiles: binaryFiles(args),
    directories: directories(args),
    skipsDevices: oneOf(args.value("devices") ?? "read", ["read", "skip"], "unknown devices method") === "skip",
    withName: naming && naming === "withName",
    nullAfterName: args.has("null"),
    lineNumber: args.has("lineNumber"),
    byteOffset: args.has("byteOffset"),
    onlyMatching: args.has("onlyMatching"),
    initialTab: args.has("initialTab"),
    color: usesColor(args.value("color") ?? "auto"),
  };
}

const INTEGER = /^\s*[-+]?\d+$/;

function contextLength(args: GrepArguments, name: "context" | "before" | "after"): number | undefined {
  const bad = args.values(name).find((value) => !INTEGER.test(value) || Number(value) < 0);
  if (bad !== undefined) throw invalid(`${bad}: invalid context length argument`);
  return args.has(name) ? Number(args.value(name)) : undefined;
}

function maxCount(value = "-1"): number {
  if (!INTEGER.test(value)) throw invalid("invalid max count");
  return Number(value) < 0 ? Infinity : Number(value);
}

function binaryFiles(args: GrepArguments): GrepOptions["binaryFiles"] {
  const given = args.value("binaryFiles") ?? "binary";
  const type = oneOf(given, ["binary", "text", "without-match"], "unknown binary-files type");
  const last = args.lastOf("binaryFiles", "text", "skipBinary");
  return last === "text" ? "text" : last === "skipBinary" ? "without-match" : type;
}

function directories(args: GrepArguments): GrepOptions["directories"] {
  const given = args.value("directories") ?? "read";
  const [action, rival] = (["read", "recurse", "skip"] as const).filter((name) => name.startsWith(given));
  if (!action || rival) throw invalid(`invalid argument '${given}' for '--directories': use read, recurse or skip`);
  return args.lastOf("directories", "recursive") === "recursive" ? "recurse" : action;
}

/** Output is never a terminal, so "auto" means no. */
function usesColor(when: string): boolean {
  if (/^(?:always|yes|force)$/i.test(when)) return true;
  if (/^(?:never|no|none|auto|tty|if-tty)$/i.test(when)) return false;
  throw invalid(`invalid argument '${when}' for '--color': use always, never or auto`);
}

export function oneOf<const Choice extends string>(value: string, choices: readonly Choice[], error: string): Choice {
  if (!choices.includes(value as Choice)) throw invalid(error);
  return value as Choice;
}

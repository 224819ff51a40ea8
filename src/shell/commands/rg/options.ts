import { type Bytes, toBytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import type { Terminator } from "../../../search/lines.js";
import { oneOf } from "../grep/options.js";
import { type Flag, isOn, type RgArguments } from "./flags.js";

type Mode = "lines" | "json" | "count" | "countMatches" | "matched" | "unmatched" | "files" | "typeList";

const SORT_KEYS = ["none", "path", "modified", "accessed", "created"] as const;

export type RgOptions = ReturnType<typeof rgOptions>;

export function rgOptions(args: RgArguments) {
  if (args.has("unsupported")) {
    throw invalid(
      "--debug, --trace, --pre, --pre-glob, --generate, --hostname-bin and --pcre2-version are not supported",
    );
  }
  numberOf(args, "threads", "-j");
  const unrestricted = args.options.filter(({ name }) => name === "unrestricted").length;
  if (unrestricted > 3) throw invalid("error parsing flag -u: flag can only be repeated up to 3 times");
  const quiet = args.has("quiet");
  const mode = modeOf(args);
  const vimgrep = args.has("vimgrep");
  const column = isOn(args, "column") ?? vimgrep;
  const terminator: Terminator = args.lastOf("crlf", "nullData") === "nullData" ? "\0" : "\n";
  const crlf = terminator === "\n" && isOn(args, "crlf") === true;
  return {
    mode,
    quiet,
    unrestricted,
    invert: isOn(args, "invert") === true,
    maxCount: numberOf(args, "maxCount", "-m") ?? Infinity,
    stopOnNonmatch: args.lastOf("stopOnNonmatch", "multiline") === "stopOnNonmatch",
    ...contextOf(args, !quiet && (mode === "lines" || mode === "json")),
    terminator,
    crlf,
    encoding: encodingOf(args),
    binary: terminator === "\0" ? "text" : binaryMode(args, unrestricted),
    maxFilesize: sizeOf(args.value("maxFilesize")),
    sort: sortOf(args),
    stats: mode === "json" || isOn(args, "stats") === true,
    includeZero: isOn(args, "includeZero") === true,

    /** What ends each line that rg makes itself. */
    lineEnd: crlf ? "\r\n" : terminator,
    color: usesColor(args),
    heading: !vimgrep && isOn(args, "heading", "pretty") === true,
    lineNumber: isOn(args, "lineNumber", "pretty") ?? (column || vimgrep),
    column,
    vimgrep,
    byteOffset: isOn(args, "byteOffset") === true,
    onlyMatching: args.has("onlyMatching"),
    replacement: args.has("replace") ? toBytes(args.value("replace") as string) : undefined,
    trim: isOn(args, "trim") === true,
    maxColumns: numberOf(args, "maxColumns", "-M") || Infinity,
    preview: isOn(args, "preview") === true,
    nullAfterName: args.has("null"),
    pathSeparator: pathSeparatorOf(args),
    matchMark: unescaped(args.value("matchMark") ?? ":"),
    contextMark: unescaped(args.value("contextMark") ?? "-"),
  };
}

function modeOf(args: RgArguments): Mode {
  const listing = args.lastOf("files", "typeList");
  if (listing) return listing;
  let mode: Mode = "lines";
  for (const { name } of args.options) {
    if (name === "no json" && mode === "json") mode = "lines";
    else if (/^(?:json|count|countMatches|matched|unmatched)$/.test(name)) mode = name as Mode;
  }
  if (mode === "countMatches" && isOn(args, "invert")) return "count";
  return mode === "count" && args.has("onlyMatching") ? "countMatches" : mode;
}

/** -A and -B overrule -C in any order. --passthru and the three undo each other. */
function contextOf(args: RgArguments, printsLines: boolean) {
  const length = (name: Flag, flag: string) =>
    args.lastOf(name, "passthru") === name ? numberOf(args, name, flag) : undefined;
  const both = length("context", "-C") ?? 0;
  const lengths = { before: length("before", "-B") ?? both, after: length("after", "-A") ?? both };
  const passthru = printsLines && args.lastOf("passthru", "context", "before", "after") === "passthru";
  const { before, after } = passthru || !printsLines ? { before: 0, after: 0 } : lengths;
  const separates = before + after > 0 && args.lastOf("separator", "noSeparator") !== "noSeparator";
  return { before, after, passthru, separator: separates ? unescaped(args.value("separator") ?? "--") : undefined };
}

/** "auto" searches a binary file only if an operand names it. */
function binaryMode(args: RgArguments, unrestricted: number): "auto" | "binary" | "text" {
  const last = args.lastOf("text", "binary", "no text", "no binary");
  return last === "text" || last === "binary" ? last : !last && unrestricted === 3 ? "binary" : "auto";
}

function encodingOf(args: RgArguments): string | undefined {
  const label = args.lastOf("encoding", "noEncoding") === "encoding" ? args.value("encoding") : "auto";
  if (label === "auto") return label;
  try {
    return label === "none" ? undefined : new TextDecoder(label).encoding;
  } catch {
    throw invalid(`error parsing flag -E: grep config error: unknown encoding: ${label}`);
  }
}

function sortOf(args: RgArguments): { key: (typeof SORT_KEYS)[number]; reverse: boolean } {
  const last = args.lastOf("sort", "sortReverse", "sortFiles", "no sortFiles");
  if (last !== "sort" && last !== "sortReverse") return { key: last === "sortFiles" ? "path" : "none", reverse: false };
  const key = choiceOf(args.value(last) as string, SORT_KEYS, last === "sort" ? "--sort" : "--sortr");
  return { key, reverse: last === "sortReverse" };
}

/** Output is never a terminal, so "auto" means no. */
function usesColor(args: RgArguments): boolean {
  const when = choiceOf(args.value("color") ?? "auto", ["never", "auto", "always", "ansi"], "--color");
  const color = args.lastOf("color", "pretty") === "pretty" || when === "always" || when === "ansi";
  if (color && args.has("colorStyle")) throw invalid("--colors and --hyperlink-format are not supported");
  return color;
}

function pathSeparatorOf(args: RgArguments): Bytes {
  const separator = unescaped(args.value("pathSeparator") || "/");
  if (separator.length === 1) return separator;
  throw invalid("error parsing flag --path-separator: A path separator must be exactly one byte");
}

function sizeOf(size: string | undefined): number {
  if (size === undefined) return Infinity;
  const [, digits, unit] = /^(\d+)([KMG]?)$/.exec(size) ?? [];
  if (digits !== undefined) return Number(digits) * 1024 ** ["", "K", "M", "G"].indexOf(unit);
  throw invalid(`error parsing flag --max-filesize: invalid size '${size}': give digits, then K, M, G or nothing`);
}

export function numberOf(args: RgArguments, name: Flag, flag: string): number | undefined {
  const value = args.value(name);
  if (value === undefined) return undefined;
  if (/^\+?\d+$/.test(value)) return Number(value);
  throw invalid(`error parsing flag ${flag}: value is not a valid number: invalid digit found in string`);
}

export function choiceOf<const Choice extends string>(value: string, choices: readonly Choice[], flag: string): Choice {
  return oneOf(value, choices, `error parsing flag ${flag}: choice '${value}' is unrecognized`);
}

const ESCAPES: Record<string, Bytes> = { t: "\t", n: "\n", r: "\r", 0: "\0", "\\": "\\" };

function unescaped(text: string): Bytes {
  return toBytes(text).replace(/\\(?:x([\da-fA-F]{2})|([tnr0\\]))/g, (_, hex: string | undefined, letter: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : ESCAPES[letter],
  );
}

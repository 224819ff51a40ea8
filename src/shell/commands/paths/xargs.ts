import { type Bytes, toBytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import type { FileEntry } from "../../../tree/entry.js";
import { ArgumentParser, type Arguments } from "../../arguments.js";
import { PROBLEMS } from "../../fs/errno.js";
import type { Command, Invocation } from "../../invocation.js";
import { quoteNameIfNeeded } from "../../quote-name.js";
import { readsContent, runChild } from "./child.js";
import { unescapeByte } from "./directives.js";
import { takeListing } from "./listing.js";
import { isWorthPrefetching, Lookahead } from "./lookahead.js";
import { type Items, isPlainList, splitAtDelimiter, splitWords } from "./xargs-input.js";

const HELP = `Usage: xargs [OPTION]... [COMMAND [ARG]...]
Run COMMAND (default echo) with more arguments read from stdin.
  -0, -d CHAR   items end at NUL or CHAR, and quotes are not special
  -a FILE       read the items from FILE
  -I TEXT       run once for each line, with the line in place of TEXT
  -n N, -L N    pass at most N items, or N lines, at a time
  -r            do not run COMMAND when there are no items
  -t            print each command on stderr
Also -E, -s, -x and -P (commands still run in order).
`;

const OPTIONS = {
  null: "-0 --null",
  file: "-a --arg-file=",
  delimiter: "-d --delimiter=",
  end: "-E=",
  optionalEnd: "-e --eof[=]",
  replace: "-I=",
  optionalReplace: "-i --replace[=]",
  lines: "-L=",
  optionalLines: "-l --max-lines[=]",
  items: "-n --max-args=",
  processes: "-P --max-procs=",
  notIfEmpty: "-r --no-run-if-empty",
  characters: "-s --max-chars=",
  verbose: "-t --verbose",
  exit: "-x --exit",
  help: "--help",
};
type Given = Arguments<keyof typeof OPTIONS>;
const parser = new ArgumentParser(OPTIONS, { stopAtOperand: true });

const EXIT = { commandFailed: 123, commandAborted: 124, notFound: 127 };

type Grouping =
  { readonly by: "replace"; readonly text: string } | { readonly by: "lines" | "items"; readonly most: number };

export const xargs: Command = async (call) => {
  const given = parser.parse(call.args);
  if (given.has("help")) {
    call.write(HELP);
    return 0;
  }
  for (const count of given.values("processes")) parseCount(count, "-P", 0);
  const grouping = groupingOf(given, call);
  const template = given.operands.length > 0 ? given.operands : ["echo"];
  const path = given.value("file") ?? "-";
  const input = path === "-" ? call.plumbing.stdin() : await readItemFile(call, path);
  const read = split(call, input ?? "", given, grouping);
  const { problem } = read;
  const maxBytes = given.has("characters") ? parseCount(given.value("characters") as string, "-s", 1) : Infinity;
  const groups = group(read, grouping, maxBytes - bytesOf(template));
  if (groups.length === 0 && !problem && grouping?.by !== "replace" && !given.has("notIfEmpty")) groups.push([]);

  const wordsFor = (items: string[]) =>
    grouping?.by === "replace"
      ? template.map((word, place) => (place === 0 ? word : word.split(grouping.text).join(items[0])))
      : template.concat(items);
  const named =
    groups.length > 1 && readsContent(template) ? groups.map((items) => filesNamed(call, items, wordsFor(items))) : [];
  const lookahead = new Lookahead(named.flat(), (files) => call.files.read(files));
  let stdin = path === "-" ? undefined : call.plumbing.stdin();
  let exitCode = 0;
  for (const [place, items] of groups.entries()) {
    const argv = wordsFor(items);
    if (maxBytes < Infinity && bytesOf(argv) > maxBytes) throw invalid("argument line too long");
    for (const file of named[place] ?? []) await lookahead.reach(file);
    if (given.has("verbose")) call.writeError(`${argv.map(quoteNameIfNeeded).join(" ")}\n`);
    const status = await runChild(call, argv, { shownName: argv[0], stdin });
    stdin &&= "";
    if (status === undefined) return EXIT.notFound;
    if (status === 255) {
      call.warn(`${argv[0]}: exited with status 255; aborting`);
      return EXIT.commandAborted;
    }
    if (status !== 0) exitCode = EXIT.commandFailed;
  }
  if (problem) throw invalid(problem);
  return exitCode;
};

const LONG_NAMES = { replace: "--replace", lines: "--max-lines", items: "--max-args" };
const ALL_NAMES = { replace: "--replace/-I/-i", lines: "-L", items: "--max-args/-n" };

/** -I, -L and -n are rivals: the last wins, except that -n1 changes nothing after -I. */
function groupingOf(given: Given, call: Invocation): Grouping | undefined {
  let grouping: Grouping | undefined;
  for (const { name, value } of given.options) {
    let next: Grouping;
    if (name === "replace" || name === "optionalReplace") next = { by: "replace", text: value ?? "{}" };
    else if (name === "lines" || name === "optionalLines")
      next = { by: "lines", most: parseCount(value ?? "1", "-L", 1) };
    else if (name === "items") next = { by: "items", most: parseCount(value as string, "-n", 1) };
    else continue;
    if (next.by === "replace" && next.text === "") throw invalid("the text to replace is empty: try -I{}");
    if (grouping?.by === "replace" && next.by === "items" && next.most === 1) continue;
    if (grouping && grouping.by !== next.by) {
      const earlier = LONG_NAMES[grouping.by];
      call.warn(
        `warning: options ${earlier} and ${ALL_NAMES[next.by]} are mutually exclusive, ignoring previous ${earlier} value`,
      );
    }
    grouping = next;
  }
  return grouping;
}

function parseCount(text: string, option: string, least: number): number {
  if (!/^[+-]?\d+$/.test(text)) throw invalid(`invalid number "${text}" for ${option} option`);
  if (Number(text) < least) throw invalid(`value ${text} for ${option} option should be >= ${least}`);
  return Number(text);
}

async function readItemFile(call: Invocation, path: string): Promise<Bytes> {
  const found = await call.files.lookup(path);
  if (typeof found !== "string" && found.kind === "file") return (await call.files.contents([found]))[0];
  throw invalid(`Cannot open input file ‘${path}’: ${typeof found === "string" ? found : PROBLEMS.EISDIR}`);
}

function split(call: Invocation, input: Bytes, given: Given, grouping: Grouping | undefined): Items {
  const delimited = given.lastOf("null", "delimiter");
  const delimiter = delimited && (delimited === "null" ? "\0" : parseDelimiter(given.value("delimiter") as string));
  const endMark = given.value(given.lastOf("end", "optionalEnd") ?? "end") || undefined;
  const isPlain = !delimiter && !endMark && isPlainList(input);
  const listing = (delimiter || isPlain) && takeListing(call, input, delimiter ?? "\n");
  if (listing) {
    call.files.expect(listing.paths, listing.entries);
    return { items: listing.paths };
  }
  if (isPlain) return { items: splitAtDelimiter(input, "\n").items.filter(Boolean) };
  return delimiter ? splitAtDelimiter(input, delimiter) : splitWords(input, grouping?.by === "replace", endMark);
}

function parseDelimiter(text: string): Bytes {
  const delimiter = toBytes(text).length === 1 ? text : text.startsWith("\\") && unescapeByte(text.slice(1));
  if (delimiter) return delimiter;
  throw invalid(
    `Invalid input delimiter specification ${text}: the delimiter must be either a single character or an escape sequence starting with \\.`,
  );
}

/** The items of each command. There is no system limit on a command's length, so by default one command takes all. */
function group({ items, lineEnds }: Items, grouping: Grouping | undefined, room: number): string[][] {
  if (!grouping && room === Infinity) return items.length > 0 ? [items] : [];
  const most = grouping?.by === "replace" ? 1 : grouping?.most;
  const unitEnds = (grouping?.by === "lines" && lineEnds) || items.map((_, place) => place + 1);
  const starts: number[] = [];
  let [start, units, bytes] = [0, 0, 0];
  for (const end of unitEnds) {
    const size = room < Infinity ? bytesOf(items.slice(start, end)) : 0;
    if (start === 0 || units === most || bytes + size > room) {
      starts.push(start);
      units = bytes = 0;
    }
    units++;
    bytes += size;
    start = end;
  }
  return starts.map((first, place) => items.slice(first, starts[place + 1]));
}

function bytesOf(words: readonly string[]): number {
  return words.reduce((bytes, word) => bytes + Buffer.byteLength(word) + 1, 0);
}

/** An item names a file by itself, as in `sh -c 'cat {}'`, or as part of an argument, as in `cat docs/{}`. */
function filesNamed({ files, deadline }: Invocation, items: string[], argv: string[]): FileEntry[] {
  deadline.check();
  return [...items, ...argv.slice(1)].flatMap((word) => {
    const entry = files.documentAt(files.resolve(word));
    return entry?.kind === "file" && isWorthPrefetching(entry) ? entry : [];
  });
}

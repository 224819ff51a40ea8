import { toBytes } from "../../../../bytes.js";
import type { DirectoryEntry, Entry } from "../../../../tree/entry.js";
import { comparePaths, joinPath } from "../../../../tree/paths.js";
import { ArgumentParser, type Arguments } from "../../../arguments.js";
import type { Command, Invocation } from "../../../invocation.js";
import { quoteName } from "../../../quote-name.js";

const HELP = `Usage: ls [OPTION]... [FILE]...
  -a, -A          show names that start with a dot
  -l, -h          long listing, with readable sizes
  -R, -d          list subdirectories too; list directories, not their contents
  -F, -p          mark directories with /
  -t, -S, -X, -v  sort by time, size, extension or version; -r reverses
  -I GLOB         leave out matching names
  -1, -C, -x, -m  one a line, in columns, across, or with commas
Also -BGNQUbfgiknoqsw, --block-size, --group-directories-first, --time-style and --zero.
`;

const OPTIONS = {
  all: "-a --all",
  almostAll: "-A --almost-all",
  author: "--author",
  escape: "-b --escape",
  blockSize: "--block-size=",
  noBackups: "-B --ignore-backups",
  otherTime: "-c -u",
  time: "--time=",
  columns: "-C",
  color: "--color[=]",
  directory: "-d --directory",
  asStored: "-f",
  marks: "-F",
  classify: "--classify[=]",
  slash: "-p --file-type",
  indicator: "--indicator-style=",
  format: "--format=",
  fullTime: "--full-time",
  noOwner: "-g",
  directoriesFirst: "--group-directories-first",
  noGroup: "-G --no-group",
  human: "-h --human-readable",
  si: "--si",
  hide: "--hide=",
  inode: "-i --inode",
  ignore: "-I --ignore=",
  long: "-l",
  commas: "-m",
  numeric: "-n --numeric-uid-gid",
  literal: "-N --literal",
  longWithoutGroup: "-o",
  hideControls: "-q --hide-control-chars",
  showControls: "--show-control-chars",
  doubleQuotes: "-Q --quote-name",
  quoting: "--quoting-style=",
  reverse: "-r --reverse",
  recursive: "-R --recursive",
  blocks: "-s --size",
  sort: "--sort=",
  bySize: "-S",
  byTime: "-t",
  unsorted: "-U",
  byVersion: "-v",
  byExtension: "-X",
  timeStyle: "--time-style=",
  tabSize: "-T --tabsize=",
  width: "-w --width=",
  across: "-x",
  zero: "--zero",
  oneColumn: "-1",
  withoutEffect: "-H -L --dereference --dereference-command-line -k --kibibytes",
  help: "--help",
};
export type LsOptions = Arguments<keyof typeof OPTIONS>;
const parser = new ArgumentParser(OPTIONS);

/** These need no more than `PLAIN`, so the commonest listings load no other module. */
const PLAIN_OPTIONS = new Set(["all", "almostAll", "directory", "recursive", "oneColumn", "withoutEffect"]);

export interface Item {
  readonly name: string;
  readonly entry: Entry;
}

export interface Style {
  hides(name: string): boolean;
  /** Takes items in name order, or for operands in the order typed. */
  sort(items: Item[], areOperands: boolean): Item[];
  /** Fetches what `sort` and `print` need. */
  prepare?(entries: readonly Entry[]): Promise<void>;
  heading(path: string): string;
  /** Columns are made wide enough for `neighbours` too. A directory's listing has none, and gets a total. */
  print(items: readonly Item[], neighbours?: readonly Item[]): string | Promise<string>;
}

/** Operands sort by their bytes alone: `a-b` comes before `a/b`, unlike in a walk. */
export function byName({ name: a }: Item, { name: b }: Item): number {
  if (!a.includes("/") && !b.includes("/")) return comparePaths(a, b);
  return a === b ? 0 : toBytes(a) < toBytes(b) ? -1 : 1;
}

const PLAIN: Style = {
  hides: () => false,
  sort: (items, areOperands) => (areOperands ? items.sort(byName) : items),
  heading: (path) => path,
  print: (items) => items.reduce((text, { name }) => `${text + name}\n`, ""),
};

export const ls: Command = async (call) => {
  const given = parser.parse(call.args);
  if (given.has("help")) {
    call.write(HELP);
    return 0;
  }
  const isPlain = given.options.every(({ name }) => PLAIN_OPTIONS.has(name));
  const style = isPlain ? PLAIN : (await import("./style.js")).styleOf(given, call.files);
  const paths = given.operands.length > 0 ? given.operands : ["."];
  const found: Item[] = [];
  for (const [place, entry] of (await call.files.lookupAll(paths)).entries()) {
    if (typeof entry !== "string") found.push({ name: paths[place], entry });
    else call.warnOfPath(paths[place], entry, `cannot access ${quoteName(paths[place])}`);
  }
  await style.prepare?.(found.map(({ entry }) => entry));
  const sorted = style.sort(found, true);
  const isOpened = ({ entry }: Item) => entry.kind === "directory" && !given.has("directory");
  const directories = sorted.filter(isOpened);
  const others = sorted.filter((item) => !isOpened(item));
  if (others.length > 0)
    call.write(toBytes((await style.print(others, directories)) + (directories.length > 0 ? "\n" : "")));
  await listDirectories(call, directories, given, style);
  return found.length === paths.length ? 0 : 2;
};

async function listDirectories(call: Invocation, directories: Item[], given: LsOptions, style: Style): Promise<void> {
  const recursive = given.has("recursive");
  const dots = given.lastOf("all", "asStored", "almostAll");
  const pending = directories.reverse();
  let separator = "";
  for (let next = pending.pop(); next; next = pending.pop()) {
    const directory = next.entry as DirectoryEntry;
    const items = await itemsIn(call, directory, dots);
    const shown = items.filter(({ name }) => !style.hides(name));
    if (style.prepare) await style.prepare(shown.map(({ entry }) => entry));
    const sorted = style.sort(shown, false);
    const heading = recursive || given.operands.length > 1 ? `${separator}${style.heading(next.name)}:\n` : "";
    call.write(toBytes(heading + (await style.print(sorted))));
    separator = "\n";
    await call.deadline.pause();
    if (!recursive) continue;
    const parent = next.name.replace(/(?<=[^/])\/+$/, "");
    for (const { name, entry } of sorted.reverse()) {
      if (entry.kind === "directory" && name !== "." && name !== "..")
        pending.push({ name: joinPath(parent, name), entry });
    }
  }
}

async function itemsIn({ files }: Invocation, directory: DirectoryEntry, dots: string | undefined): Promise<Item[]> {
  const items: Item[] = [];
  for (const entry of await files.children(directory)) {
    if (dots || !entry.name.startsWith(".")) items.push({ name: entry.name, entry });
  }
  if (!dots || dots === "almostAll") return items;
  const parent = await files.lookup(`${files.pathOf(directory)}/..`);
  items.push({ name: ".", entry: directory }, { name: "..", entry: typeof parent === "string" ? directory : parent });
  return items.sort(byName);
}

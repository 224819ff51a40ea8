import { toBytes, toText } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import type { Entry } from "../../../tree/entry.js";
import { ArgumentParser, type Arguments } from "../../arguments.js";
import { compileGlob } from "../../glob.js";
import { readInputs } from "../../inputs.js";
import type { Command, Invocation } from "../../invocation.js";
import { quoteName } from "../../quote-name.js";
import { walk } from "../../walk.js";
import { isUnmeasured, measure, sizeOf, usageOf } from "./metadata.js";
import { parseSize, sizeFormat } from "./sizes.js";
import { timeStyle } from "./times.js";
import { checkTimeWord } from "./words.js";

const HELP = `Usage: du [OPTION]... [FILE]...
Sum up sizes, by default in KiB of 4 KiB blocks.
  -s, -d N        only a total for each FILE; only N levels
  -a, -c          show files too; add a grand total
  -h, -b, -k, -m  readable sizes; exact bytes; KiB; MiB
  --exclude=GLOB  leave out what matches
Also -0, -B, -S, -t, -X, --apparent-size, --files0-from, --inodes, --si and --time.
`;

const OPTIONS = {
  zero: "-0 --null",
  all: "-a --all",
  apparent: "--apparent-size",
  blockSize: "-B --block-size=",
  bytes: "-b --bytes",
  total: "-c --total",
  depth: "-d --max-depth=",
  namesFrom: "--files0-from=",
  human: "-h --human-readable",
  inodes: "--inodes",
  kibibytes: "-k",
  mebibytes: "-m",
  countAgain: "-l --count-links",
  separate: "-S --separate-dirs",
  si: "--si",
  summarize: "-s --summarize",
  threshold: "-t --threshold=",
  time: "--time[=]",
  timeStyle: "--time-style=",
  exclude: "--exclude=",
  excludeFrom: "-X --exclude-from=",
  withoutEffect: "-D -H -L -P -x --dereference --dereference-args --no-dereference --one-file-system",
  help: "--help",
};
type Given = Arguments<keyof typeof OPTIONS>;
const parser = new ArgumentParser(OPTIONS);

const BLOCK_SIZES = { bytes: "1", human: "human-readable", si: "si", kibibytes: "1K", mebibytes: "1M" };

interface Sum {
  size: number;
  time: number;
}

export const du: Command = async (call) => {
  const given = parser.parse(call.args);
  if (given.has("help")) {
    call.write(HELP);
    return 0;
  }
  const counter = new Counter(call, given, [
    ...given.values("exclude"),
    ...(await readLists(call, given.values("excludeFrom"), "\n")),
  ]);
  const listed = given.has("namesFrom") && (await readLists(call, given.values("namesFrom"), "\0"));
  if (listed && given.operands.length > 0) throw invalid(`extra operand ‘${given.operands[0]}’`);
  const paths = listed || (given.operands.length > 0 ? given.operands : ["."]);
  const roots = await call.files.lookupAll(paths);
  await measure(
    call.files,
    roots.filter((root) => typeof root !== "string"),
  );
  for (const [place, root] of roots.entries()) {
    if (typeof root === "string") call.warnOfPath(paths[place], root, `cannot access ${quoteName(paths[place])}`);
    else
      await counter.count(
        root,
        paths[place].replace(/(?<!\/)\/\/+$/, "/"),
        paths.length > 1 && !given.has("countAgain"),
      );
  }
  if (given.has("total")) counter.print(counter.total, "total");
  return roots.some((root) => typeof root === "string") ? 1 : 0;
};

async function readLists(call: Invocation, paths: readonly string[], separator: string): Promise<string[]> {
  const report = (path: string, problem: string) => {
    throw invalid(`${path}: ${problem}`);
  };
  let all: string[] = [];
  if (paths.length === 0) return all;
  for await (const { text } of readInputs(call, paths, { report })) all = all.concat(toText(text).split(separator));
  return all.filter(Boolean);
}

class Counter {
  readonly total: Sum = { size: 0, time: 0 };
  readonly print: (sum: Sum, path: string) => void;
  private readonly maxDepth: number;
  private readonly threshold: number;
  private readonly weigh: (entry: Entry) => number;
  private readonly exclusions: ((path: string) => boolean)[];
  private readonly counted = new Set<string>();

  constructor(
    private readonly call: Invocation,
    private readonly given: Given,
    excluded: readonly string[],
  ) {
    this.maxDepth = maxDepthOf(given);
    const [, minus, threshold] = /^(-?)(.*)$/s.exec(given.value("threshold") ?? "0") as string[];
    this.threshold = (minus ? -1 : 1) * parseSize(threshold, "--threshold");
    this.weigh = given.has("inodes") ? () => 1 : given.lastOf("apparent", "bytes") ? sizeOf : usageOf;
    // A pattern matches the whole path, or what follows any slash in it.
    this.exclusions = excluded.flatMap((glob) => [compileGlob(glob), compileGlob(`*/${glob}`)]);
    this.print = printerOf(call, given);
  }

  async count(root: Entry, rootPath: string, countsOnce: boolean): Promise<void> {
    const { call, given, total, exclusions, counted } = this;
    const [showsFiles, separate, showsTime] = [given.has("all"), given.has("separate"), given.has("time")];
    if (root.kind === "directory" && !given.has("inodes")) await this.measureUnder(root, rootPath);
    const open: Sum[] = [];
    const close = (sum: Sum, path: string, depth: number, isFile: boolean) => {
      const parent = open.at(-1);
      if (parent && (isFile || !separate)) add(parent, sum);
      const isBigEnough = this.threshold < 0 ? sum.size <= -this.threshold : sum.size >= this.threshold;
      if (isBigEnough && (depth === 0 || (depth <= this.maxDepth && (showsFiles || !isFile)))) this.print(sum, path);
    };
    await walk(call.files, root, rootPath, {
      enter: (entry, path, depth) => {
        if (exclusions.length > 0 && this.isExcluded(path)) return "skip";
        if (countsOnce && counted.size === counted.add(call.files.pathOf(entry)).size) return "skip";
        const sum = { size: this.weigh(entry), time: showsTime ? call.files.mtime(entry) : 0 };
        add(total, sum);
        if (entry.kind === "directory") open.push(sum);
        else close(sum, path, depth, true);
        return undefined;
      },
      leave: (_, path, depth) => {
        close(open.pop() as Sum, path, depth, false);
        call.deadline.check();
        return undefined;
      },
    });
  }

  private isExcluded(path: string): boolean {
    return this.exclusions.some((matches) => matches(path));
  }

  private async measureUnder(root: Entry, rootPath: string): Promise<void> {
    const unmeasured: Entry[] = [];
    await walk(this.call.files, root, rootPath, {
      enter: (entry, path) => {
        if (this.isExcluded(path)) return "skip";
        if (isUnmeasured(entry)) unmeasured.push(entry);
        return undefined;
      },
    });
    await measure(this.call.files, unmeasured);
  }
}

function add(sum: Sum, { size, time }: Sum): void {
  sum.size += size;
  sum.time = Math.max(sum.time, time);
}

function maxDepthOf(given: Given): number {
  const typed = given.value("depth");
  if (typed !== undefined && !/^\d+$/.test(typed)) throw invalid(`invalid maximum depth ‘${typed}’`);
  if (!given.has("summarize")) return Number(typed ?? Infinity);
  if (given.has("all")) throw invalid("cannot both summarize and show all entries");
  if (Number(typed) > 0) throw invalid(`warning: summarizing conflicts with --max-depth=${typed}`);
  return 0;
}

function printerOf(call: Invocation, given: Given): Counter["print"] {
  const last = given.lastOf("blockSize", "bytes", "human", "si", "kibibytes", "mebibytes") ?? "kibibytes";
  const blockSize = last === "blockSize" ? (given.value(last) as string) : BLOCK_SIZES[last];
  const showSize = sizeFormat(given.has("inodes") && last !== "human" && last !== "si" ? "1" : blockSize);
  given.values("time").forEach(checkTimeWord);
  const style = given.value("timeStyle") ?? "long-iso";
  const showTime = given.has("time") ? timeStyle(style === "iso" ? "+%F" : style) : undefined;
  const end = given.has("zero") ? "\0" : "\n";
  return ({ size, time }, path) =>
    call.write(toBytes(`${showSize(size)}\t${showTime ? `${showTime(time)}\t` : ""}${path}${end}`));
}

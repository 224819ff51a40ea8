import { type Bytes, fromBuffer, toBuffer, toText } from "../../../bytes.js";
import type { Deadline } from "../../../deadline.js";
import { invalid } from "../../../errors.js";
import type { Arguments } from "../../arguments.js";
import { PROBLEMS, type Problem } from "../../fs/errno.js";
import { quoteNameIfNeeded } from "../../quote-name.js";
import { defineFilter, readAll, terminatorOf, writeTo, ZERO_TERMINATED } from "./filter.js";
import { compareRanges, type Ranges, radixSort, rangesOf } from "./radix-sort.js";
import { type Key, locateKey, parseKey, parseSeparator } from "./sort-keys.js";
import { type Encoder, encoderFor } from "./sort-orders.js";
import { parseChoice } from "./values.js";

/** Named by the letters that a key takes. */
const ORDERING = {
  b: "-b --ignore-leading-blanks",
  d: "-d --dictionary-order",
  f: "-f --ignore-case",
  g: "-g --general-numeric-sort",
  h: "-h --human-numeric-sort",
  i: "-i --ignore-nonprinting",
  M: "-M --month-sort",
  n: "-n --numeric-sort",
  R: "-R --random-sort",
  r: "-r --reverse",
  V: "-V --version-sort",
};
const ORDER_WORDS = new Map(
  Object.entries({ "general-numeric": "g", "human-numeric": "h", month: "M", numeric: "n", random: "R", version: "V" }),
);

const options = {
  ...ORDERING,
  orderWord: "--sort=",
  key: "-k --key=",
  separator: "-t --field-separator=",
  unique: "-u --unique",
  stable: "-s --stable",
  check: "-c --check",
  checkQuietly: "-C",
  // Sorting inputs that are each sorted is merging them.
  merge: "-m --merge",
  output: "-o --output=",
  tuning: "-S --buffer-size -T --temporary-directory --parallel=",
  ...ZERO_TERMINATED,
};

/** What lines are compared by: one string for each line. */
interface Criterion {
  readonly ranges: Ranges;
  readonly descends: boolean;
}

/** Each key takes memory for every line. */
const MAX_KEYS = 32;
const KEYS_BETWEEN_PAUSES = 8192;

export const sort = defineFilter(
  { usage: "[FILE]...\nSort lines by their bytes, or by keys.", options },
  async (call, args) => {
    const flags = globalFlags(args);
    const specs = args.values("key");
    if (specs.length > MAX_KEYS) throw invalid(`too many keys: the limit is ${MAX_KEYS}`);
    if (specs.length === 0 && /[^r]/.test(flags)) specs.push("1");
    const keys = specs.map((spec) => parseKey(spec, flags));
    const separator = parseSeparator(args.value("separator"));
    const terminator = terminatorOf(args);
    const check = args.lastOf("check", "checkQuietly");
    if (check && args.operands.length > 1) throw invalid(`extra operand '${args.operands[1]}' not allowed with -c`);
    const report = (path: string, problem: Problem) =>
      call.warnOfPath(
        path,
        problem,
        `${problem === PROBLEMS.EISDIR ? "read failed" : "cannot read"}: ${quoteNameIfNeeded(path)}`,
      );
    const texts = await readAll(call, args.operands, { report });
    if (!texts) return 2;

    const text = texts.map((each) => (each === "" || each.endsWith(terminator) ? each : each + terminator)).join("");
    const lines = findLines(text, terminator);
    const unique = args.has("unique");
    const criteria: Criterion[] = [];
    for (const key of keys)
      criteria.push(await criterionOf(key, text, locateKey(lines, key, separator), call.deadline));
    if (keys.length === 0 || !(unique || args.has("stable")))
      criteria.push({ ranges: lines, descends: flags.includes("r") });

    let order = lines.starts.map((_, line) => line);
    if (check) {
      const line = order.findIndex((at) => at > 0 && compare(criteria, at - 1, at) >= (unique ? 0 : 1));
      if (line < 0) return 0;
      const content = toText(text.slice(lines.starts[line], lines.ends[line]));
      if (check === "check") call.warn(`${args.operands[0] ?? "-"}:${line + 1}: disorder: ${content}`);
      return 1;
    }
    // Each pass is stable, so the criterion that is sorted by last counts most.
    for (const { ranges, descends } of criteria.toReversed()) {
      if (descends) order.reverse();
      await radixSort(order, ranges, call.deadline);
      if (descends) order.reverse();
    }
    if (unique) order = order.filter((line, at, all) => at === 0 || compare(criteria, all[at - 1], line) !== 0);
    const output = args.value("output");
    if (output === undefined) order = order.subarray(0, call.plumbing.lineLimit);
    await writeTo(call, output, gather(lines, order), "open failed: ");
    return 0;
  },
);

function globalFlags(args: Arguments<keyof typeof options>): string {
  const flags = args.options.map(({ name, value = "" }) => {
    if (name !== "orderWord") return name in ORDERING ? name : "";
    return ORDER_WORDS.get(parseChoice(value, "--sort", [...ORDER_WORDS.keys()]));
  });
  return flags.join("");
}

/** Each range leaves out the terminator that follows it. */
function findLines(text: Bytes, terminator: Bytes): Ranges {
  const found: number[] = [];
  for (let at = text.indexOf(terminator); at >= 0; at = text.indexOf(terminator, at + 1)) found.push(at);
  const ends = new Uint32Array(found);
  return { bytes: toBuffer(text), starts: ends.map((_, line) => (line === 0 ? 0 : ends[line - 1] + 1)), ends };
}

async function criterionOf({ flags }: Key, text: Bytes, located: Ranges, deadline: Deadline): Promise<Criterion> {
  const encode = encoderFor(flags);
  const ranges = encode ? await encodeAll(text, located, encode, deadline) : located;
  return { ranges, descends: flags.includes("r") };
}

async function encodeAll(text: Bytes, { starts, ends }: Ranges, encode: Encoder, deadline: Deadline): Promise<Ranges> {
  const encoded: Bytes[] = [];
  for (let line = 0; line < starts.length; line++) {
    encoded.push(encode(text.slice(starts[line], ends[line])));
    if (line % KEYS_BETWEEN_PAUSES === 0) await deadline.pause();
  }
  return rangesOf(encoded);
}

function compare(criteria: readonly Criterion[], a: number, b: number): number {
  for (const { ranges, descends } of criteria) {
    const difference = compareRanges(ranges, a, b);
    if (difference !== 0) return descends ? -difference : difference;
  }
  return 0;
}

function gather({ bytes, starts, ends }: Ranges, order: Uint32Array): Bytes {
  const output = Buffer.allocUnsafe(bytes.length);
  let size = 0;
  for (const line of order) {
    for (let at = starts[line], end = ends[line]; at <= end; at++) output[size++] = bytes[at];
  }
  return fromBuffer(output.subarray(0, size));
}

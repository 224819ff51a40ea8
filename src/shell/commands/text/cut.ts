import { type Bytes, splitLines, toBytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import { defineFilter, forEachInput, joinLines, terminatorOf, ZERO_TERMINATED } from "./filter.js";

const options = {
  // As in coreutils 9.1, a character is a byte.
  bytes: "-b --bytes -c --characters=",
  fields: "-f --fields=",
  delimiter: "-d --delimiter=",
  onlyDelimited: "-s --only-delimited",
  complement: "--complement",
  outputDelimiter: "--output-delimiter=",
  ignored: "-n",
  ...ZERO_TERMINATED,
};

/** Counted from 0, with `end` left out. */
type Range = [start: number, end: number];

export const cut = defineFilter(
  { usage: "[FILE]...\nPrint some bytes or fields of each line.", options },
  (call, args) => {
    const [list, ...others] = [...args.values("bytes"), ...args.values("fields")];
    if (others.length > 0) throw invalid("only one list may be specified");
    if (list === undefined) throw invalid("you must specify a list of bytes, characters, or fields");
    const byField = args.has("fields");
    const delimiter = toBytes(args.value("delimiter") ?? "\t") || "\0";
    if (delimiter.length > 1) throw invalid("the delimiter must be a single character");
    if (!byField && args.has("delimiter"))
      throw invalid("an input delimiter may be specified only when operating on fields");
    const onlyDelimited = args.has("onlyDelimited");
    if (!byField && onlyDelimited)
      throw invalid("suppressing non-delimited lines makes sense\n\tonly when operating on fields");
    const listed = parseList(list, byField);
    const ranges = args.has("complement") ? complementOf(listed) : listed;
    const given = args.value("outputDelimiter");
    const glue = given === undefined ? (byField ? delimiter : "") : toBytes(given) || "\0";
    const terminator = terminatorOf(args);
    const select = (line: Bytes) =>
      byField ? selectFields(line, ranges, delimiter, glue) : selectBytes(line, ranges, glue);
    return forEachInput(call, args.operands, ({ text }) => {
      // With a newline for a delimiter, the whole input is one row.
      const rows =
        delimiter === terminator && text
          ? [text.endsWith(terminator) ? text.slice(0, -1) : text]
          : splitLines(text, terminator);
      const kept = onlyDelimited ? rows.filter((row) => row.includes(delimiter)) : rows;
      call.write(joinLines(kept.slice(0, call.plumbing.lineLimit).map(select), terminator));
    });
  },
);

/** Sorted, with overlaps merged. */
function parseList(list: string, byField: boolean): Range[] {
  const ranges = list.split(/[, \t]/).map((item): Range => {
    const [matched, from, dash, to] = /^(\d*)(-?)(\d*)$/.exec(item) ?? [];
    if (matched === undefined) {
      if (/^[\d-]+$/.test(item)) throw invalid(`invalid ${byField ? "field" : "byte or character"} range`);
      throw invalid(`invalid ${byField ? "field value" : "byte/character position"} ‘${item.replace(/^[\d-]+/, "")}’`);
    }
    if (item === "-") throw invalid("invalid range with no endpoint: -");
    const first = dash && !from ? 1 : Number(from);
    if (first === 0) throw invalid(`${byField ? "fields" : "byte/character positions"} are numbered from 1`);
    const last = dash ? Number(to || Infinity) : first;
    if (last < first) throw invalid("invalid decreasing range");
    return [first - 1, last];
  });
  const merged: Range[] = [];
  for (const range of ranges.sort(([a], [b]) => a - b)) {
    const previous = merged.at(-1);
    if (previous && range[0] < previous[1]) previous[1] = Math.max(previous[1], range[1]);
    else merged.push(range);
  }
  return merged;
}

function complementOf(ranges: readonly Range[]): Range[] {
  const gaps = [...ranges, [Infinity]].map(([start], index): Range => [ranges[index - 1]?.[1] ?? 0, start]);
  return gaps.filter(([start, end]) => start < end);
}

function selectBytes(line: Bytes, ranges: readonly Range[], glue: Bytes): Bytes {
  let selected = "";
  for (const [start, end] of ranges) {
    if (start >= line.length) break;
    selected += (selected && glue) + line.slice(start, end);
  }
  return selected;
}

function selectFields(line: Bytes, ranges: readonly Range[], delimiter: Bytes, glue: Bytes): Bytes {
  let selected: Bytes | undefined;
  for (let field = 0, start = 0, range = 0; range < ranges.length || field === 0; field++) {
    const end = line.indexOf(delimiter, start);
    if (end < 0 && field === 0) return line;
    if (range < ranges.length && field >= ranges[range][0]) {
      const value = line.slice(start, end < 0 ? line.length : end);
      selected = selected === undefined ? value : selected + glue + value;
      if (field + 1 === ranges[range][1]) range++;
    }
    if (end < 0) break;
    start = end + 1;
  }
  return selected ?? "";
}

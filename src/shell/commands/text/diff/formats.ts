import { type Bytes, toBytes, toText } from "../../../../bytes.js";
import { widthOfCodePoint } from "../width.js";
import type { Change, LineRange } from "./changes.js";

/** Two files as lines that keep their newlines. */
export interface Comparison {
  readonly lines: readonly (readonly Bytes[])[];
  readonly changes: readonly Change[];
  /** A change that is shown only among others, as under -B. */
  isTrivial(change: Change): boolean;
}

function marked(lines: readonly Bytes[], mark: string, { start, end }: LineRange): Bytes {
  let text = "";
  for (let at = start; at < end; at++) text += mark + lines[at];
  return end === start || lines[end - 1].endsWith("\n") ? text : `${text}\n\\ No newline at end of file\n`;
}

const sizeOf = ({ start, end }: LineRange) => end - start;

function firstAndLast(range: LineRange): string {
  return sizeOf(range) > 1 ? `${range.start + 1},${range.end}` : String(range.end);
}

export function* normalFormat({ lines, changes, isTrivial }: Comparison): Generator<Bytes> {
  for (const [old, fresh] of changes.filter((change) => !isTrivial(change))) {
    const letter = sizeOf(old) === 0 ? "a" : sizeOf(fresh) === 0 ? "d" : "c";
    yield `${firstAndLast(old)}${letter}${firstAndLast(fresh)}\n`;
    yield marked(lines[0], "< ", old) + (letter === "c" ? "---\n" : "") + marked(lines[1], "> ", fresh);
  }
}

/** Changes that are near enough to share their context, and the lines of each file that they cover with it. */
function* hunksOf({ lines, changes, isTrivial }: Comparison, context: number): Generator<[Change[], LineRange[]]> {
  const isNear = (at: number) =>
    changes[at][0].start - changes[at - 1][0].end < (isTrivial(changes[at]) ? context : 2 * context + 1);
  for (let first = 0, end = 1; first < changes.length; first = end++) {
    while (end < changes.length && isNear(end)) end++;
    const group = changes.slice(first, end);
    const cover = (side: number) => ({
      start: Math.max(changes[first][side].start - context, 0),
      end: Math.min(changes[end - 1][side].end + context, lines[side].length),
    });
    if (!group.every(isTrivial)) yield [group, [cover(0), cover(1)]];
  }
}

export function* unifiedFormat(comparison: Comparison, context: number): Generator<Bytes> {
  const { lines } = comparison;
  const place = (range: LineRange) =>
    sizeOf(range) === 1 ? range.end : `${range.start + Math.sign(sizeOf(range))},${sizeOf(range)}`;
  for (const [changes, covered] of hunksOf(comparison, context)) {
    yield `@@ -${place(covered[0])} +${place(covered[1])} @@\n`;
    let { start } = covered[0];
    for (const [old, fresh] of changes) {
      yield marked(lines[0], " ", { start, end: old.start }) +
        marked(lines[0], "-", old) +
        marked(lines[1], "+", fresh);
      start = old.end;
    }
    yield marked(lines[0], " ", { start, end: covered[0].end });
  }
}

export function* contextFormat(comparison: Comparison, context: number): Generator<Bytes> {
  for (const [changes, covered] of hunksOf(comparison, context)) {
    yield "***************\n";
    for (const [side, lines] of comparison.lines.entries()) {
      yield side === 0 ? `*** ${firstAndLast(covered[0])} ****\n` : `--- ${firstAndLast(covered[1])} ----\n`;
      if (changes.every((change) => sizeOf(change[side]) === 0)) continue;
      let { start } = covered[side];
      for (const change of changes) {
        const mark = sizeOf(change[1 - side]) > 0 ? "! " : side === 0 ? "- " : "+ ";
        yield marked(lines, "  ", { start, end: change[side].start }) + marked(lines, mark, change[side]);
        start = change[side].end;
      }
      yield marked(lines, "  ", { start, end: covered[side].end });
    }
  }
}

const TAB = 8;
const GUTTER = 3;

export function* sideBySideFormat(
  { lines: [left, right], changes, isTrivial }: Comparison,
  width: number,
  showsCommon: boolean,
): Generator<Bytes> {
  const offset = Math.floor((width + TAB + GUTTER) / (2 * TAB)) * TAB;
  const half = Math.max(0, Math.min(offset - GUTTER, width - offset));
  const rightStart = half > 0 ? offset : width;
  const row = (old: Bytes | undefined, mark: string, fresh: Bytes | undefined) => {
    let [text, column] = clip(old ?? "", half);
    if (mark !== " ") {
      const middle = (half + rightStart - 1) >> 1;
      const isUneven = mark === "|" && old?.endsWith("\n") !== fresh?.endsWith("\n");
      text += padding(column, middle) + (isUneven ? (old?.endsWith("\n") ? "/" : "\\") : mark);
      column = middle + 1;
    }
    if (fresh && fresh !== "\n") text += padding(column, rightStart) + clip(fresh, half)[0];
    return old?.endsWith("\n") || fresh?.endsWith("\n") ? `${text}\n` : text;
  };
  let [x, y] = [0, 0];
  const theEnd: Change = [
    { start: left.length, end: left.length },
    { start: right.length, end: right.length },
  ];
  for (const [old, fresh] of [...changes.filter((change) => !isTrivial(change)), theEnd]) {
    while (showsCommon && x < old.start && y < fresh.start) yield row(left[x++], " ", right[y++]);
    while (showsCommon && y < fresh.start) yield row(undefined, ")", right[y++]);
    while (showsCommon && x < old.start) yield row(left[x++], "(", undefined);
    [x, y] = [old.start, fresh.start];
    while (x < old.end && y < fresh.end) yield row(left[x++], "|", right[y++]);
    while (y < fresh.end) yield row(undefined, ">", right[y++]);
    while (x < old.end) yield row(left[x++], "<", undefined);
  }
}

/** As much of a line as fits, and the column where that ends. */
function clip(line: Bytes, width: number): [Bytes, number] {
  let text = "";
  let column = 0;
  for (const char of toText(line.replace(/\r?\n$/, ""))) {
    const next =
      column + (char === "\t" ? TAB - (column % TAB) : Math.max(widthOfCodePoint(char.codePointAt(0) as number), 0));
    if (next > (char === "\t" ? width - 1 : width)) break;
    text += char;
    column = next;
  }
  return [toBytes(text), column];
}

function padding(from: number, to: number): string {
  const tabs = Math.max(Math.floor(to / TAB) - Math.floor(from / TAB), 0);
  return "\t".repeat(tabs) + " ".repeat(Math.max(tabs > 0 ? to % TAB : to - from, 0));
}

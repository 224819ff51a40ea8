import { invalid } from "../../../../errors.js";
import { widthOfText } from "../../text/width.js";
import { chooseWord } from "../words.js";
import type { LsOptions } from "./ls.js";

export type Layout = "long" | "oneColumn" | "columns" | "across" | "commas";

const WORDS: Record<string, Layout> = {
  verbose: "long",
  long: "long",
  commas: "commas",
  horizontal: "across",
  across: "across",
  vertical: "columns",
  "single-column": "oneColumn",
};
const IMPLY_LONG = new Set(["long", "noOwner", "numeric", "longWithoutGroup", "fullTime"]);
const GAP = 2;
const MIN_COLUMN_WIDTH = 1 + GAP;

export function layoutOf(given: LsOptions): Layout {
  let layout: Layout = "oneColumn";
  for (const { name, value } of given.options) {
    if (IMPLY_LONG.has(name)) layout = "long";
    else if (name === "format") layout = chooseWord(value as string, "--format", WORDS);
    else if (name === "columns" || name === "across" || name === "commas") layout = name;
    else if ((name === "oneColumn" || name === "zero") && layout !== "long") layout = "oneColumn";
  }
  return layout;
}

/** Puts the cells of one listing on lines. */
export function arrangerFor(layout: Layout, given: LsOptions): (cells: string[]) => string {
  const end = given.has("zero") ? "\0" : "\n";
  const lineWidth = parseCount(given.value("width") ?? "80", "line width") || Infinity;
  const tabSize = parseCount(given.value("tabSize") ?? "8", "tab size");
  return (cells) => {
    if (cells.length === 0) return "";
    if (layout === "long" || layout === "oneColumn") return cells.join(end) + end;
    if (layout === "commas") return withCommas(cells, lineWidth) + end;
    if (lineWidth === Infinity) return cells.join("  ") + end;
    return inColumns(cells, layout === "across", lineWidth, tabSize).join(end) + end;
  };
}

function parseCount(text: string, what: string): number {
  if (!/^\d+$/.test(text)) throw invalid(`invalid ${what}: ‘${text}’`);
  return Number(text);
}

function withCommas(cells: string[], lineWidth: number): string {
  let column = 0;
  return cells
    .map((cell, place) => {
      const width = widthOfText(cell);
      const fits = column + width + GAP < lineWidth;
      column = (place > 0 && fits ? column + GAP : 0) + width;
      return place === 0 ? cell : `,${fits ? " " : "\n"}${cell}`;
    })
    .join("");
}

/** Uses as many columns as fit. */
function inColumns(cells: string[], across: boolean, lineWidth: number, tabSize: number): string[] {
  const widths = cells.map(widthOfText);
  const narrowest = widths.reduce((least, width) => Math.min(least, width), Infinity);
  let count = Math.min(
    cells.length,
    Math.ceil(lineWidth / MIN_COLUMN_WIDTH),
    2 * Math.ceil(lineWidth / (narrowest + GAP)),
  );
  const rowCount = () => Math.ceil(cells.length / count);
  const columnOf = (place: number) => (across ? place % count : Math.floor(place / rowCount()));
  let columns: number[];
  for (; ; count--) {
    columns = new Array(count).fill(MIN_COLUMN_WIDTH);
    for (const [place, width] of widths.entries()) {
      const column = columnOf(place);
      columns[column] = Math.max(columns[column], width + (column === count - 1 ? 0 : GAP));
    }
    if (count === 1 || columns.reduce((sum, width) => sum + width) < lineWidth) break;
  }
  const rows = Array.from({ length: rowCount() }, () => ({ text: "", end: 0, nextStart: 0 }));
  for (const [place, cell] of cells.entries()) {
    const row = rows[across ? Math.floor(place / count) : place % rows.length];
    row.text += padding(row.end, row.nextStart, tabSize) + cell;
    row.end = row.nextStart + widths[place];
    row.nextStart += columns[columnOf(place)];
  }
  return rows.map(({ text }) => text);
}

function padding(start: number, end: number, tabSize: number): string {
  let text = "";
  for (let at = start; at < end; ) {
    const takesTab = tabSize > 0 && Math.floor(end / tabSize) > Math.floor((at + 1) / tabSize);
    text += takesTab ? "\t" : " ";
    at += takesTab ? tabSize - (at % tabSize) : 1;
  }
  return text;
}

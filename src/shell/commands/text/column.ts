import { toBytes, toText } from "../../../bytes.js";
import type { Invocation } from "../../invocation.js";
import { defineFilter, readAll } from "./filter.js";
import { parseInteger } from "./values.js";
import { widthOfText } from "./width.js";

const TAB_WIDTH = 8;

export const column = defineFilter(
  {
    usage: "[FILE]...\nArrange lines in columns, or with -t align their fields as a table.",
    options: {
      table: "-t --table",
      separators: "-s --separator=",
      gap: "-o --output-separator=",
      names: "-N --table-columns=",
      width: "-c --output-width=",
      across: "-x --fillrows",
    },
  },
  async (call, args) => {
    const texts = await readAll(call, args.operands);
    if (!texts) return 1;
    const lines = texts.flatMap((text) => toText(text).split("\n")).filter((line) => /[^\t-\r ]/.test(line));
    if (lines.length === 0) return 0;
    if (!args.has("table")) {
      printList(call, lines, parseInteger(args.value("width") ?? "80", "invalid columns argument"), args.has("across"));
      return 0;
    }
    const separators = args.value("separators");
    const anySeparator = new RegExp(`[${separators?.replace(/[\\\]^-]/g, "\\$&")}]`, "u");
    const rows = lines.map((line) =>
      separators === undefined ? line.split(/[ \t]+/).filter(Boolean) : line.split(anySeparator),
    );
    const names = args.value("names")?.split(",");
    printTable(call, names ? [names, ...rows] : rows, args.value("gap") ?? "  ");
    return 0;
  },
);

function printTable(call: Invocation, rows: readonly string[][], gap: string): void {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, widthOfText(cell));
  }
  for (const row of rows) {
    const cells = widths.map((width, at) => {
      const cell = row[at] ?? "";
      return at === widths.length - 1 ? cell : cell + " ".repeat(width - widthOfText(cell));
    });
    call.write(toBytes(`${cells.join(gap)}\n`));
  }
}

function printList(call: Invocation, items: readonly string[], lineWidth: number, across: boolean): void {
  const tabsOf = (item: string) => Math.floor(widthOfText(item) / TAB_WIDTH);
  const tabs = items.reduce((most, item) => Math.max(most, tabsOf(item)), 0) + 1;
  const columns = Math.min(Math.max(Math.floor(lineWidth / (tabs * TAB_WIDTH)), 1), items.length);
  const rows = Math.ceil(items.length / columns);
  for (let row = 0; row < rows; row++) {
    const cells = Array.from(
      { length: columns },
      (_, at) => items[across ? row * columns + at : at * rows + row],
    ).filter(Boolean);
    const padded = cells.map((cell, at) => (at === cells.length - 1 ? cell : cell + "\t".repeat(tabs - tabsOf(cell))));
    call.write(toBytes(`${padded.join("")}\n`));
  }
}

import type { Entry } from "../../../../tree/entry.js";
import type { Files, Soon } from "../../../files.js";
import { inodeNumber, linksOf, modeText, ownerOf, sizeOf, typeMark, usageOf } from "../metadata.js";
import { inKibibytes, type SizeFormat, sizeFormat } from "../sizes.js";
import { timeStyle } from "../times.js";
import { chooseWord } from "../words.js";
import { arrangerFor, type Layout } from "./layout.js";
import type { LsOptions, Style } from "./ls.js";
import type { Quoter } from "./quoting.js";

/** Something shown before each name. */
interface Column {
  readonly align?: "left" | "right";
  show(entry: Entry): Soon<string | number>;
}

const WHEN = {
  always: true,
  yes: true,
  force: true,
  never: false,
  no: false,
  none: false,
  auto: false,
  tty: false,
  "if-tty": false,
};

export function isWanted(when: string | undefined, option: string): boolean {
  return chooseWord(when ?? "always", option, WHEN);
}

export function rowPrinter(layout: Layout, quote: Quoter, given: LsOptions, files: Files): Style["print"] {
  const showSize = sizeFormatOf(given);
  const showUsage = showSize ?? inKibibytes;
  const columns: Column[] = [];
  if (given.has("inode")) columns.push({ align: "right", show: (entry) => inodeNumber(files, entry) });
  if (given.has("blocks")) columns.push({ align: "right", show: (entry) => showUsage(usageOf(entry)) });
  if (layout === "long") columns.push(...longColumns(given, files, showSize ?? String));
  const hasTotal = layout === "long" || given.has("blocks");
  const markOf = markerOf(given);
  const arrange = arrangerFor(layout, given);
  return async (items, neighbours) => {
    const measured = [...items, ...(neighbours ?? [])];
    const cells = items.map(({ name, entry }) => quote(name) + markOf(entry));
    for (const { align, show } of columns.toReversed()) {
      const values: string[] = [];
      for (const { entry } of measured) {
        const value = show(entry);
        values.push(String(value instanceof Promise ? await value : value));
      }
      const width =
        align && layout !== "commas" ? values.reduce((widest, { length }) => Math.max(widest, length), 0) : 0;
      cells.forEach((cell, place) => {
        cells[place] = `${align === "left" ? values[place].padEnd(width) : values[place].padStart(width)} ${cell}`;
      });
    }
    if (!hasTotal || neighbours) return arrange(cells);
    const total = items.reduce((sum, { entry }) => sum + usageOf(entry), 0);
    return `total ${showUsage(total)}${given.has("zero") ? "\0" : "\n"}${arrange(cells)}`;
  };
}

function sizeFormatOf(given: LsOptions): SizeFormat | undefined {
  const last = given.lastOf("human", "si", "blockSize");
  return last && sizeFormat({ human: "human-readable", si: "si", blockSize: given.value("blockSize") as string }[last]);
}

function longColumns(given: LsOptions, files: Files, showSize: SizeFormat): Column[] {
  const isFull = given.lastOf("fullTime", "timeStyle") === "fullTime";
  const showTime = timeStyle(isFull ? "full-iso" : (given.value("timeStyle")?.replace(/^posix-/, "") ?? "locale"));
  const owner: Column = given.has("numeric")
    ? { align: "right", show: (entry) => ownerOf(entry).id }
    : { align: "left", show: (entry) => ownerOf(entry).name };
  const owners = [!given.has("noOwner"), !given.lastOf("noGroup", "longWithoutGroup"), given.has("author")];
  return [
    { show: modeText },
    { align: "right", show: (entry) => linksOf(files, entry) },
    ...owners.filter(Boolean).map(() => owner),
    { align: "right", show: (entry) => showSize(sizeOf(entry)) },
    { show: (entry) => showTime(files.mtime(entry)) },
  ];
}

const noMark = () => "";
const slash = (entry: Entry) => (entry.kind === "directory" ? "/" : "");

function markerOf(given: LsOptions): (entry: Entry) => string {
  switch (given.lastOf("marks", "classify", "slash", "indicator")) {
    case "marks":
      return typeMark;
    case "classify":
      return isWanted(given.value("classify"), "--classify") ? typeMark : noMark;
    case "slash":
      return slash;
    default: {
      const styles = { none: noMark, slash, "file-type": slash, classify: typeMark };
      return chooseWord(given.value("indicator") ?? "none", "--indicator-style", styles);
    }
  }
}

import { toBytes } from "../../../../bytes.js";
import type { Files } from "../../../files.js";
import { byVersion } from "../../text/sort-orders.js";
import { widthOfText } from "../../text/width.js";
import { sizeOf } from "../metadata.js";
import { chooseWord } from "../words.js";
import { byName, type Item, type LsOptions, type Style } from "./ls.js";

type Order = "name" | "none" | "time" | "size" | "extension" | "version" | "width";
const WORDS: Record<string, Order> = {
  none: "none",
  time: "time",
  size: "size",
  extension: "extension",
  version: "version",
  width: "width",
};
const FLAGS = {
  asStored: "none",
  unsorted: "none",
  byTime: "time",
  bySize: "size",
  byExtension: "extension",
  byVersion: "version",
} as const;

export function orderOf(given: LsOptions, isLong: boolean): Order {
  const last = given.lastOf("sort", ...(Object.keys(FLAGS) as (keyof typeof FLAGS)[]));
  if (last === "sort") return chooseWord(given.value("sort") as string, "--sort", WORDS);
  if (last) return FLAGS[last];
  return !isLong && given.lastOf("otherTime", "time") ? "time" : "name";
}

export function sorterFor(order: Order, given: LsOptions, files: Files): Style["sort"] {
  if (order === "none") return (items) => items;
  const keyOf = {
    time: ({ entry }: Item) => -files.mtime(entry),
    size: ({ entry }: Item) => -sizeOf(entry),
    width: ({ name }: Item) => widthOfText(name),
    extension: ({ name }: Item) => /\.[^.]*$/.exec(name)?.[0] ?? "",
    version: ({ name }: Item) => byVersion(toBytes(name)),
    name: undefined,
  }[order];
  const [reverse, directoriesFirst] = [given.has("reverse"), given.has("directoriesFirst")];
  // Sorting is stable, so each pass settles the ties of the next.
  return (items, areOperands) => {
    let sorted = areOperands ? items.sort(byName) : items;

    if (keyOf) {
      const keyed = sorted.map((item) => ({ item, key: keyOf(item) }));
      sorted = keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ item }) => item);
    }
    if (reverse) sorted.reverse();
    return directoriesFirst
      ? sorted.sort((a, b) => Number(a.entry.kind === "file") - Number(b.entry.kind === "file"))
      : sorted;
  };
}

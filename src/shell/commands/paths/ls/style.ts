import type { Files } from "../../../files.js";
import { compileGlob } from "../../../glob.js";
import { measure } from "../metadata.js";
import { checkTimeWord } from "../words.js";
import { layoutOf } from "./layout.js";
import type { LsOptions, Style } from "./ls.js";
import { orderOf, sorterFor } from "./order.js";
import { quoterOf } from "./quoting.js";
import { isWanted, rowPrinter } from "./rows.js";

/** How to list under any options. */
export function styleOf(given: LsOptions, files: Files): Style {
  given.values("time").forEach(checkTimeWord);
  // There is never a terminal, and colour would only get in a model's way.
  if (given.has("color")) isWanted(given.value("color"), "--color");
  const layout = layoutOf(given);
  const order = orderOf(given, layout === "long");
  const quote = quoterOf(given);
  const needsSizes = layout === "long" || order === "size" || given.has("blocks");
  return {
    hides: hiderOf(given),
    sort: sorterFor(order, given, files),
    prepare: needsSizes ? (entries) => measure(files, entries) : undefined,
    heading: quote,
    print: rowPrinter(layout, quote, given, files),
  };
}

function hiderOf(given: LsOptions): (name: string) => boolean {
  const globs = [
    ...given.values("ignore"),
    ...(given.lastOf("all", "almostAll", "asStored") ? [] : given.values("hide")),
    ...(given.has("noBackups") ? ["*~", ".*~"] : []),
  ];
  // As in the shell, only a dot matches a leading dot.
  const tests = globs.map((glob) => ({ matches: compileGlob(glob), seesDots: /^\\?\./.test(glob) }));
  return (name) => tests.some(({ matches, seesDots }) => (seesDots || !name.startsWith(".")) && matches(name));
}

import type { Files } from "../../../files.js";
import { modeOf } from "../../../fs/document-fs.js";
import { inodeNumber, modeText, ownerOf } from "../metadata.js";
import { prefixOf } from "../sizes.js";
import { timeFormat, timeStyle } from "../times.js";
import { type Node, showsSizes } from "./nodes.js";
import type { TreeOptions } from "./options.js";

/** Something shown beside each name. */
interface Detail {
  /** In JSON. */
  readonly key: string;
  /** In text, as for printf: negative pads on the right. Without it, the detail is for JSON only. */
  readonly width?: number;
  show(node: Node): string | number;
}

export function detailsOf(given: TreeOptions, files: Files): Detail[] {
  const details: Detail[] = [];
  const owner = ({ entry }: Node) => ownerOf(entry).name;
  if (given.has("inodes")) details.push({ key: "inode", width: 7, show: ({ entry }) => inodeNumber(files, entry) });
  if (given.has("mode")) {
    details.push({ key: "mode", show: ({ entry }) => `0${modeOf(entry).toString(8)}` });
    details.push({ key: "prot", width: 0, show: ({ entry }) => modeText(entry) });
  }
  if (given.has("user")) details.push({ key: "user", width: -8, show: owner });
  if (given.has("group")) details.push({ key: "group", width: -8, show: owner });
  if (showsSizes(given)) details.push(sizeDetail(given));
  if (given.lastOf("time", "timeFormat")) {
    const format = given.value("timeFormat");
    const showTime = format === undefined ? timeStyle("locale") : timeFormat(format);
    details.push({ key: "time", width: 0, show: ({ entry }) => showTime(files.mtime(entry)) });
  }
  return details;
}

export function sizeDetail(
  given: TreeOptions,
): Detail & { width: number; show(sized: Pick<Node, "size">): string | number } {
  const base = given.has("si") ? 1000 : given.has("human") ? 1024 : undefined;
  return {
    key: "size",
    width: base ? 4 : 11,
    show: ({ size }: Pick<Node, "size">) => (base ? roundedSize(size, base) : size),
  };
}

/** Unlike ls, tree rounds to the nearest, and a tie to the even. */
function roundedSize(bytes: number, base: number): string {
  if (bytes < base) return String(bytes);
  let power = 1;
  let scaled = bytes;
  for (; scaled >= base * base; power++) scaled = Math.floor(scaled / base);
  const decimals = scaled >= 10 * base ? 0 : 1;
  const exact = Math.fround(scaled / base) * 10 ** decimals;
  const rounded = exact % 2 === 0.5 ? Math.floor(exact) : Math.round(exact);
  return (rounded / 10 ** decimals).toFixed(decimals) + prefixOf(power, base);
}

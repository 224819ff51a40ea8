import type { Runtime } from "./runtime.js";
import { AwkArray, type Key } from "./storage.js";
import { fatal, toNumber, type Value } from "./values.js";

const TABLE_SIZES = [13, 127, 1021, 8191, 131071, 1048573, 8388593];
const MAX_AVERAGE_CHAIN = 2;

/** The subscripts in an order that `PROCINFO["sorted_in"]` and asort can name. */
export function orderedKeys(array: AwkArray, order: string, runtime: Runtime): Key[] {
  runtime.deadline.check();
  const keys = [...array.cells.keys()];
  if (order === "" || order === "@unsorted") return inGawkOrder(keys);
  const [, by, as, direction] = /^@(ind|val)_(str|num|type)_(asc|desc)$/.exec(order) ?? [];
  if (!by) throw fatal(`sort order \`${order}' is not supported: use one such as "@val_num_desc" or "@ind_str_asc"`);
  const rows = keys.map((key) => {
    const { content } = array.cell(key);
    const value: Value = by === "ind" ? String(key) : content instanceof AwkArray ? "\xff" : content;
    const isText = as === "str" || (as === "type" && typeof value === "string");
    return { key, isText, number: isText ? 0 : toNumber(value), text: runtime.text(value) };
  });
  const compare = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0);
  rows.sort(
    (a, b) =>
      +a.isText - +b.isText || a.number - b.number || compare(a.text, b.text) || compare(`${a.key}`, `${b.key}`),
  );
  return (direction === "desc" ? rows.reverse() : rows).map(({ key }) => key);
}

/** POSIX leaves the order open, but the same order as gawk's gives the same output. The first subscript picks it. */
function inGawkOrder(keys: Key[]): Key[] {
  if (typeof keys[0] !== "number") return inHashOrder(keys);
  const numbers = Uint32Array.from(keys.filter((key) => typeof key === "number")).sort();
  return [...inHashOrder(keys.filter((key) => typeof key !== "number")), ...numbers];
}

/** Replays the insertions into a chained table that grows, and adds each key at the head of its chain. */
function inHashOrder(keys: Key[]): Key[] {
  const hashes = Uint32Array.from(keys, (key) => hashOf(String(key)));
  let listed: number[] = [];
  for (const size of TABLE_SIZES) {
    const count = Math.min(keys.length, size * (MAX_AVERAGE_CHAIN + 1) - 1);
    while (listed.length < count) listed.push(listed.length);
    listed = listed.reverse().sort((a, b) => (hashes[a] % size) - (hashes[b] % size));
    if (count === keys.length) break;
  }
  return listed.map((index) => keys[index]);
}

function hashOf(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 65599) + ((text.charCodeAt(at) << 24) >> 24)) | 0;
  return hash;
}

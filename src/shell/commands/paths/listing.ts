import { LRUCache } from "lru-cache";
import { type Bytes, countNewlines, toBytes } from "../../../bytes.js";
import type { Entry } from "../../../tree/entry.js";
import type { View } from "../../../tree/view.js";
import type { Documents } from "../../documents.js";
import type { Invocation } from "../../invocation.js";

/*
 * In `find … | xargs grep`, printing the paths, splitting them and looking each up again takes far longer than the
 * indexed search. So an xargs that reads exactly what find printed takes find's own list in its place. And since the
 * next command is often the same find with another pattern, a list that xargs has taken is kept for its view.
 */

export interface Listing {
  readonly paths: string[];
  readonly entries: Entry[];
}

interface Printed extends Listing {
  readonly cwd: string;
  readonly end: string;
  readonly output: Bytes;
  /** Set if the same command would always print the same for this view. */
  readonly key: string | undefined;
}

const KEPT_BYTES = 32 << 20;
/** The two strings of a path, its entry, and their places in the lists. */
const BYTES_PER_PATH = 256;

const printedLast = new WeakMap<Documents, Printed>();
const kept = new LRUCache<string, Printed>({
  maxSize: KEPT_BYTES,
  sizeCalculation: ({ output, paths }, key) => key.length + 2 * output.length + BYTES_PER_PATH * paths.length,
});
const viewNumbers = new WeakMap<View, number>();
let viewCount = 0;

function keyOf({ files, args }: Invocation): string {
  const { view } = files.documents;
  if (!viewNumbers.has(view)) viewNumbers.set(view, viewCount++);
  return JSON.stringify([viewNumbers.get(view), files.mount, files.cwd, args]);
}

function print(call: Invocation, printed: Printed): void {
  call.write(printed.output);
  printedLast.set(call.files.documents, printed);
}

/** Prints each path, followed by `end`. `isRepeatable` says that this is all that the command ever does in this view. */
export function printListing(call: Invocation, listing: Listing, end: string, isRepeatable: boolean): void {
  if (listing.paths.length === 0) return;
  const output = toBytes(listing.paths.join(end) + end);
  print(call, { ...listing, cwd: call.files.cwd, end, output, key: isRepeatable ? keyOf(call) : undefined });
}

/** Prints what this command printed before, if that was kept. */
export function printKeptListing(call: Invocation): boolean {
  const printed = kept.get(keyOf(call));
  if (printed) print(call, printed);
  return printed !== undefined;
}

/** The listing that this script printed last, if splitting `input` at each `end` would give its paths. */
export function takeListing({ files }: Invocation, input: Bytes, end: string): Listing | undefined {
  const last = printedLast.get(files.documents);
  if (last?.cwd !== files.cwd || last.end !== end || last.output !== input) return undefined;
  if (last.key && kept.get(last.key) === last) return last;
  if (end === "\n" && countNewlines(input) !== last.paths.length) return undefined;
  if (last.key) kept.set(last.key, last);
  return last;
}

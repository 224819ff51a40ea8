import { type Entry, type FileEntry, UNKNOWN_SIZE } from "../../../tree/entry.js";
import { type Files, isDocument, type Soon } from "../../files.js";
import { DIRECTORY_SIZE, modeOf } from "../../fs/document-fs.js";
import { SCRATCH } from "../../fs/scratch.js";

/*
 * What `stat` would say of an entry on ext4. All of it comes from the entry's path and from what the caller can see.
 */

export const BLOCK_BYTES = 4096;
export const DEVICE = 1;

interface Owner {
  /** Of both the user and the group. */
  readonly name: string;
  readonly id: number;
}

const ROOT: Owner = { name: "root", id: 0 };
/** The name that `whoami` gives. */
const USER: Owner = { name: "user", id: 1000 };
export const OWNERS = [ROOT, USER];

export function isWritable(entry: Entry): boolean {
  return !isDocument(entry) && `${entry.path}/`.startsWith(`${SCRATCH}/`);
}

export function ownerOf(entry: Entry): Owner {
  return isWritable(entry) ? USER : ROOT;
}

export function isUnmeasured(entry: Entry): entry is FileEntry {
  return entry.kind === "file" && entry.size === UNKNOWN_SIZE;
}

/** Call it before `sizeOf` or `usageOf`. */
export async function measure(files: Files, entries: readonly Entry[]): Promise<void> {
  const unmeasured = entries.filter(isUnmeasured);
  if (unmeasured.length > 0) await files.measure(unmeasured);
}

export function sizeOf(entry: Entry): number {
  return entry.kind === "file" ? entry.size : DIRECTORY_SIZE;
}

/** The bytes of the disk blocks that the entry would fill. */
export function usageOf(entry: Entry): number {
  return Math.ceil(sizeOf(entry) / BLOCK_BYTES) * BLOCK_BYTES;
}

export function linksOf(files: Files, entry: Entry): Soon<number> {
  if (entry.kind === "file") return 1;
  return andThen(files.children(entry), (children) => 2 + children.filter(({ kind }) => kind === "directory").length);
}

/** FNV-1a of the path, cut to nine digits. An entry's id would tell of hidden files. */
export function inodeNumber(files: Files, entry: Entry): number {
  const path = files.pathOf(entry);
  let hash = 0x811c9dc5;
  for (let at = 0; at < path.length; at++) hash = Math.imul(hash ^ path.charCodeAt(at), 0x01000193);
  return 100_000_000 + ((hash >>> 0) % 900_000_000);
}

/** As in `-rw-r--r--`. */
export function modeText(entry: Entry): string {
  const mode = modeOf(entry);
  const permissions = "rwxrwxrwx".replace(/./g, (letter, at) => (mode & (0o400 >> at) ? letter : "-"));
  return (entry.kind === "directory" ? "d" : "-") + permissions;
}

/** What `ls -F` and `tree -F` put after a name. */
export function typeMark(entry: Entry): string {
  return entry.kind === "directory" ? "/" : entry.executable ? "*" : "";
}

/** Like `then`, but at once for a value that is already here. */
export function andThen<From, To>(value: Soon<From>, next: (value: From) => Soon<To>): Soon<To> {
  return value instanceof Promise ? value.then(next) : next(value);
}

import mime from "mime/lite";
import type { Entry } from "../tree/entry.js";
import type { View } from "../tree/view.js";
import type { AfiEntry } from "./types.js";

/** Source code, whose extensions the registry gives to video and other things. */
const SOURCE_CODE = /\.(?:[cm]?ts|rs|s|ml|pl|sc|rq|tf)$/i;
const BINARY = /\.(?:[ao]|syso|pyc|db|sqlite|tar|xz|bz2|zst|7z|ico)$/i;

/** By name alone, so that it is the same before and after a lazy file's content is known. */
export function contentTypeOf(path: string): string {
  if (SOURCE_CODE.test(path)) return "text/plain";
  return mime.getType(path) ?? (BINARY.test(path) ? "application/octet-stream" : "text/plain");
}

export function afiEntry(path: string, type: AfiEntry["type"], size: number, time: number): AfiEntry {
  const mtime = new Date(time).toISOString();
  const content_type = type === "file" ? contentTypeOf(path) : "inode/directory";
  return { path, type, size, mtime, ctime: mtime, content_type };
}

/** A file must have been measured. */
export function describeEntry(entry: Entry, view: View): AfiEntry {
  if (entry.kind === "directory") return afiEntry(entry.path, "directory", 0, view.mtime(entry));
  const described = afiEntry(entry.path, "file", entry.size, entry.mtime);
  return entry.url ? { ...described, attributes: { provenance: entry.url } } : described;
}

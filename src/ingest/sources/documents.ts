import { asBuffer } from "../../bytes.js";
import { invalid } from "../../errors.js";
import type { Pointer } from "../../tree/entry.js";
import { accessOfFields } from "../access-fields.js";
import { checkKeys, checkPath, checkSize, checkWebUrl, type Fields, isFields, show } from "../checks.js";
import type { Documents } from "../types.js";
import type { Item } from "./source.js";

const KEYS = ["path", "content", "pointer", "size", "mtime", "url", "groups", "public"];

export async function* itemsOf(documents: Documents): AsyncGenerator<Item> {
  if (
    typeof documents !== "object" ||
    !documents ||
    !(Symbol.iterator in documents || Symbol.asyncIterator in documents)
  ) {
    throw invalid("documents must be an iterable of { path, content }: for a plain object, pass Object.entries(it)");
  }
  for await (const document of documents) yield toItem(document);
}

function toItem(input: unknown): Item {
  const document = Array.isArray(input) && input.length === 2 ? { path: input[0], content: input[1] } : input;
  if (!isFields(document)) throw invalid(`a document is { path, content } or [path, content], not ${show(input)}`);
  const path = checkPath(document.path);
  const what = `the document ${path}`;
  const { content, pointer, url } = checkKeys(document, KEYS, what);
  if (url !== undefined && typeof url !== "string") throw invalid(`the url of ${what} must be a string`);
  const item = { path, url, mtime: timeOf(document.mtime, what), access: accessOfFields(document, what) };
  if (pointer !== undefined) {
    if (content !== undefined) throw invalid(`${what} has both content and a pointer: give one`);
    return { ...item, pointer: pointerOf(pointer, `the pointer of ${path}`), size: sizeOf(document, path) };
  }
  if (typeof content !== "string" && !(content instanceof Uint8Array)) {
    throw invalid(`the content of ${path} must be a string or a Uint8Array, not ${show(content)}`);
  }
  checkSize(path, Buffer.byteLength(content));
  // Copied, since a generator may fill the same buffer again for its next document.
  const bytes = typeof content === "string" ? Buffer.from(content) : Buffer.from(asBuffer(content));
  return { ...item, read: () => bytes };
}

function timeOf(value: unknown, what: string): number | undefined {
  if (value === undefined) return undefined;
  const time = value instanceof Date || typeof value === "number" ? new Date(value).getTime() : Number.NaN;
  if (Number.isNaN(time)) throw invalid(`the mtime of ${what} must be a Date or milliseconds, not ${show(value)}`);
  return time;
}

function pointerOf(value: unknown, what: string): Pointer {
  const { url, resolver, key } = checkKeys(value, ["url", "resolver", "key"], what);
  if (resolver === undefined && key === undefined) return { url: checkWebUrl(url, `the url in ${what}`) };
  if (url === undefined && typeof resolver === "string" && typeof key === "string") return { resolver, key };
  throw invalid(`${what} must be { url } or { resolver, key }, with strings`);
}

function sizeOf({ size }: Fields, path: string): number | undefined {
  if (size === undefined) return undefined;
  if (typeof size !== "number" || !Number.isSafeInteger(size) || size < 0) {
    throw invalid(`the size of ${path} must be a whole number of bytes, not ${show(size)}`);
  }
  checkSize(path, size);
  return size;
}

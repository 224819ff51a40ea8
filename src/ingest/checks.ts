import { inspect } from "node:util";
import { GrepfsError, invalid } from "../errors.js";
import { MAX_FILE_BYTES, MAX_PATH_BYTES } from "../limits.js";

export type Fields = Readonly<Record<string, unknown>>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function invalidSource(message: string, cause?: unknown): GrepfsError {
  return new GrepfsError("invalid_source", message, { cause });
}

/** A short rendering of a wrong value, for messages. */
export function show(value: unknown): string {
  return inspect(value, { depth: 1, breakLength: Infinity, maxArrayLength: 5, maxStringLength: 80 });
}

/** A misspelt key would otherwise drop a restriction without a word. */
export function checkKeys(value: unknown, known: readonly string[], what: string): Fields {
  if (!isFields(value)) throw invalid(`${what} must be an object, not ${show(value)}`);
  const unknown = Object.keys(value).find((key) => !known.includes(key));
  if (unknown === undefined) return value;
  throw invalid(`${what} has an unknown key ${show(unknown)}: the keys are ${known.join(", ")}`);
}

export function checkStrings(value: unknown, what: string): readonly string[] {
  if (value === undefined) return [];
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return value;
  throw invalid(`${what} must be a list of strings, not ${show(value)}`);
}

export function checkWebUrl(value: unknown, what: string): string {
  if (typeof value === "string" && /^https?:\/\//i.test(value) && URL.canParse(value)) return value;
  throw invalid(`${what} must be a URL that starts with http:// or https://`);
}

/** Makes a document's path absolute and normal. */
export function checkPath(path: unknown): string {
  if (typeof path !== "string") throw invalid(`a document's path must be a string, not ${show(path)}`);
  const names = path.split("/").filter((name) => name !== "" && name !== ".");
  if (names.length === 0) throw invalid(`the path ${show(path)} names no file`);
  if (names.includes("..")) throw invalid(`the path ${show(path)} holds "..": write it from the root`);
  if (path.includes("\0") || !path.isWellFormed()) {
    throw invalid(`the path ${show(path)} holds a NUL or half a surrogate pair: rename it`);
  }
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) {
    throw new GrepfsError("limit_exceeded", `the path ${show(path)} is over ${MAX_PATH_BYTES} bytes long: shorten it`);
  }
  return `/${names.join("/")}`;
}

export function checkSize(path: string, size: number): void {
  if (size <= MAX_FILE_BYTES) return;
  throw new GrepfsError(
    "limit_exceeded",
    `${path} is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB for one file: split it or exclude it`,
  );
}

/** Decodes a file that decides what is published. Read as anything but UTF-8, it would match nothing. */
export function settingsText(content: Buffer, name: string): string {
  if (content.includes(0)) throw invalidSource(`${name} is UTF-16 or binary: save it as UTF-8`);
  return new TextDecoder().decode(content);
}

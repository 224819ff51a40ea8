import { StringDecoder } from "node:string_decoder";
import { setImmediate } from "node:timers/promises";

/**
 * Bytes held as a string, one byte per character. V8 scans and slices such strings fast, offsets are byte offsets,
 * and just-bash's pipes use the same form.
 */
export type Bytes = string;

const NON_ASCII = /[^\0-\x7f]/;

export function isAscii(text: string): boolean {
  return !NON_ASCII.test(text);
}

/** Encodes text as UTF-8. */
export function toBytes(text: string): Bytes {
  return isAscii(text) ? text : Buffer.from(text).toString("latin1");
}

/** Decodes UTF-8. An invalid byte becomes U+FFFD. */
export function toText(bytes: Bytes): string {
  return toBuffer(bytes).toString();
}

const SLICE_BYTES = 1024 * 1024;

/** As `toText`, but other callers are served between slices. */
export async function toTextInSlices(bytes: Bytes): Promise<string> {
  const decoder = new StringDecoder();
  let text = "";
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
    if (at > 0) await setImmediate();
    text += decoder.write(toBuffer(bytes.slice(at, at + SLICE_BYTES)));
  }
  return text + decoder.end();
}

export function toBuffer(bytes: Bytes): Buffer {
  return Buffer.from(bytes, "latin1");
}

export function fromBuffer(buffer: Uint8Array): Bytes {
  return asBuffer(buffer).toString("latin1");
}

/** The same memory, seen as a Buffer. */
export function asBuffer(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

export function countNewlines(bytes: Bytes, start = 0, end = bytes.length): number {
  let count = 0;
  for (let at = bytes.indexOf("\n", start); at >= 0 && at < end; at = bytes.indexOf("\n", at + 1)) count++;
  return count;
}

/** A last line counts with or without its terminator. */
export function splitLines(text: Bytes, terminator = "\n"): Bytes[] {
  const lines = text.split(terminator);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

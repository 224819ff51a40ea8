import { type Bytes, fromBuffer, isAscii, toBuffer, toBytes } from "../bytes.js";
import type { Deadline } from "../deadline.js";
import { GrepfsError } from "../errors.js";
import { MAX_FILE_BYTES } from "../limits.js";
import { RAW } from "../search/pattern/char-set.js";
import { decodeAt, widthOf } from "../search/pattern/utf8.js";

/*
 * Work on UTF-8 characters in `Bytes`, for the languages that build strings. An invalid byte is one character.
 */

const SHORT_PIECE_BYTES = 16;
const LONG_STRING_BYTES = 1024;
const CHARACTERS_PER_CHECK = 1 << 14;

/**
 * `+` for strings that a script can grow without end. V8 keeps 32 bytes for each `+` until the string is read, so one
 * that grows by short pieces is read whenever it has gained a few percent.
 */
export function concatenate(left: Bytes, right: Bytes): Bytes {
  const length = left.length + right.length;
  if (length < LONG_STRING_BYTES) return left + right;
  checkLength(length);
  const joined = left + right;
  const added = Math.min(left.length, right.length);
  const scale = 27 - Math.clz32(length);
  if (added < SHORT_PIECE_BYTES && length >> scale !== (length - added) >> scale) /^/.test(joined);
  return joined;
}

export function checkLength(length: number): void {
  if (length <= MAX_FILE_BYTES) return;
  throw new GrepfsError("limit_exceeded", `a string grew past ${MAX_FILE_BYTES} bytes: look for an endless loop`);
}

export function characterWidth(text: Bytes, at: number): number {
  return text.charCodeAt(at) >= 0x80 ? widthOf(decodeAt(text, at)) : 1;
}

export function countCharacters(text: Bytes): number {
  if (isAscii(text)) return text.length;
  let count = 0;
  for (let at = 0; at < text.length; at += characterWidth(text, at)) count++;
  return count;
}

/** The offset that lies `count` characters after `from`, or the end of the text. */
export function skipCharacters(text: Bytes, from: number, count: number): number {
  let at = from;
  for (let left = count; left > 0 && at < text.length; left--) at += characterWidth(text, at);
  return at;
}

/** `change` gives undefined for a character that stays. */
export function mapCharacters(text: Bytes, deadline: Deadline, change: (code: number) => Bytes | undefined): Bytes {
  let result = "";
  let copied = 0;
  for (let at = 0, count = 1; at < text.length; count++) {
    const code = decodeAt(text, at);
    const changed = change(code);
    if (changed !== undefined) result = concatenate(result, text.slice(copied, at) + changed);
    at += widthOf(code);
    if (changed !== undefined) copied = at;
    if (count % CHARACTERS_PER_CHECK === 0) deadline.check();
  }
  return concatenate(result, text.slice(copied));
}

/** As towupper does, it leaves alone a letter whose capital is several characters. */
export function changeCase(text: Bytes, upper: boolean, deadline: Deadline): Bytes {
  const change = (letters: string) => (upper ? letters.toUpperCase() : letters.toLowerCase());
  if (isAscii(text)) return change(text);
  return mapCharacters(text, deadline, (code) => {
    const letter = code < RAW ? String.fromCodePoint(code) : "";
    const changed = change(letter);
    if (changed === letter) return undefined;
    const [first, second] = changed;
    return upper && second ? undefined : toBytes(first);
  });
}

/** The same bytes in one piece that keeps no other string alive. */
export function detach(text: Bytes): Bytes {
  return fromBuffer(toBuffer(text));
}

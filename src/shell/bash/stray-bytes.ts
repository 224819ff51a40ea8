import { isUtf8 } from "node:buffer";
import { type Bytes, toBuffer, toBytes, toText } from "../../bytes.js";

/*
 * just-bash holds variables, and the output of groups, loops and functions, as text. One byte that is not UTF-8, as
 * `cut -c` or `head -c` may leave, would garble the rest. So it travels as two of the characters that Unicode reserves
 * for a program's own use.
 */

const FIRST_DIGIT = 0xfde0;
const CHARACTERS_OR_STRAY =
  /(?:[\xc2-\xdf]|\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]|([\x80-\xff])/g;
const DISGUISED = /\xef\xb7([\xa8-\xaf])\xef\xb7([\xa0-\xaf])/g;

export function toLosslessText(bytes: Bytes): string {
  const buffer = toBuffer(bytes);
  if (isUtf8(buffer)) return buffer.toString();
  const disguise = (byte: number) => toBytes(String.fromCharCode(FIRST_DIGIT + (byte >> 4), FIRST_DIGIT + (byte & 15)));
  return toText(bytes.replace(CHARACTERS_OR_STRAY, (whole, stray) => (stray ? disguise(stray.charCodeAt(0)) : whole)));
}

/** Takes such text once it is encoded again. */
export function restoreStrayBytes(bytes: Bytes): Bytes {
  return bytes.replace(DISGUISED, (_, high, low) =>
    String.fromCharCode(((high.charCodeAt(0) & 15) << 4) | (low.charCodeAt(0) & 15)),
  );
}

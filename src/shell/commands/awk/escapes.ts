import type { Bytes } from "../../../bytes.js";

const CONTROLS: Record<string, Bytes> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "\n": "" };
const ESCAPE = /\\(?:[0-7]{1,3}|x[\da-fA-F]{1,2}|[\s\S])/g;

/** A bracket expression. Unlike in other tools, a backslash escapes inside it. */
export const BRACKET = /\[\^?\]?(?:\[:\w+:\]|\\[\s\S]|(?!\[:\w+:\])[^\]\\\n])*\]/;
const PATTERN_TOKEN = new RegExp(`${BRACKET.source}|${ESCAPE.source}|[\\s\\S]`, "g");

function byteOf(sequence: Bytes): Bytes | undefined {
  if (/[0-7]/.test(sequence[1])) return String.fromCharCode(parseInt(sequence.slice(1), 8) & 0xff);
  return sequence.length > 2 ? String.fromCharCode(parseInt(sequence.slice(2), 16)) : CONTROLS[sequence[1]];
}

export function unescapeString(text: Bytes, warn: (message: string) => void): Bytes {
  return text.replace(ESCAPE, (sequence) => {
    const byte = byteOf(sequence);
    if (byte === undefined && !'"\\'.includes(sequence[1])) {
      warn(`escape sequence \`${sequence}' treated as plain \`${sequence[1]}'`);
    }
    return byte ?? sequence[1];
  });
}

/** Rewrites an awk regular expression as `grep -E` would take it. */
export function toExtendedPattern(source: Bytes): Bytes {
  let previous = "(";
  return source.replace(PATTERN_TOKEN, (token) => {
    const hasNothingToRepeat = "(|^".includes(previous);
    previous = token;
    if (token.length === 1) return hasNothingToRepeat && "*+?{".includes(token) ? `\\${token}` : token;
    if (token[0] === "[") return token.replace(ESCAPE, (sequence) => inBrackets(byteOf(sequence) ?? sequence[1]));
    return token === "\\y" ? "\\b" : (byteOf(token) ?? (/\d/.test(token) ? token[1] : token));
  });
}

function inBrackets(byte: Bytes): Bytes {
  return /[-^[\]]/.test(byte) ? `[.${byte}.]` : byte;
}

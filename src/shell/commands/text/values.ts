import type { Bytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";

const SIZE = /^\s*\+?(\d+)(?:(b)|([kKmMGTPEZY])(B|iB)?)?$/;

/** A count with an optional unit, such as `20`, `4K` or `1MB`. `complaint` starts the error. */
export function parseSize(text: string, complaint: string): number {
  const match = SIZE.exec(text);
  if (!match) throw invalid(`${complaint}: ‘${text}’`);
  const [, digits, blocks, prefix, base] = match;
  const power = prefix ? "KMGTPEZY".indexOf(prefix.toUpperCase()) + 1 : 0;
  return Math.min(Number(digits) * (blocks ? 512 : (base === "B" ? 1000 : 1024) ** power), Number.MAX_SAFE_INTEGER);
}

export function parseInteger(text: string, complaint: string, least = 0, most = Infinity): number {
  if (!/^\s*[+-]?\d+$/.test(text)) throw invalid(`${complaint}: ‘${text}’`);
  const number = Number(text);
  if (number < least || number > most) throw invalid(`${complaint}: ‘${text}’: Numerical result out of range`);
  return number;
}

export function parseChoice<Choice extends string>(text: string, option: string, choices: readonly Choice[]): Choice {
  if (choices.includes(text as Choice)) return text as Choice;
  throw invalid(`invalid argument ‘${text}’ for ‘${option}’\nValid arguments are: ${choices.join(", ")}`);
}

const ESCAPES: Record<string, Bytes> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** What a letter after a backslash stands for. */
export function unescapeLetter(letter: Bytes): Bytes {
  return ESCAPES[letter] ?? letter;
}

/** The letter that stands for a control character after a backslash. */
export function escapeLetter(char: Bytes): Bytes | undefined {
  return Object.keys(ESCAPES).find((letter) => ESCAPES[letter] === char);
}

/** As `parseSize`, or in octal or hexadecimal. */
export function parseOffset(text: string | undefined, option: string): number | undefined {
  if (text === undefined) return undefined;
  if (/^0(?:x[\da-f]+|[0-7]+)$/i.test(text)) return Number(text.replace(/^0(?=\d)/, "0o"));
  return parseSize(text, `invalid ${option} argument`);
}

import { hash, randomUUID } from "node:crypto";
import type { Bytes } from "../../../bytes.js";
import { foldCase } from "./filter.js";

/* Each of sort's orders is a function from a key to bytes that sort in that order, so one sorter serves them all. */

export type Encoder = (key: Bytes) => Bytes;

/** Undefined when the key's own bytes will do. `flags` are sort's letters, such as "fn". */
export function encoderFor(flags: string): Encoder | undefined {
  const steps: Encoder[] = [];
  if (flags.includes("d")) steps.push((key) => key.replace(/[^ \t\nA-Za-z0-9]/g, ""));
  else if (flags.includes("i")) steps.push((key) => key.replace(/[^ -~]/g, ""));
  if (flags.includes("f")) steps.push(foldCase);
  const order = flags.includes("R") ? shuffler() : ORDERS[/[nhgMV]/.exec(flags)?.[0] ?? ""];
  if (order) steps.push(order);
  return steps.length <= 1 ? steps[0] : (key) => steps.reduce((bytes, step) => step(bytes), key);
}

const ORDERS: Record<string, Encoder | undefined> = { n: byNumber, h: bySize, g: byFloat, M: byMonth, V: byVersion };

const NUMBER = /^[ \t\n]*(-?)0*(\d*)(?:\.(\d*[1-9])?0*)?/;
const [NEGATIVE, ZERO, POSITIVE] = "123";

/** Exact for any number of digits. */
function byNumber(key: Bytes): Bytes {
  const [, minus, whole, fraction = ""] = NUMBER.exec(key) as RegExpExecArray;
  if (whole === "" && fraction === "") return ZERO;
  const magnitude = withLength(whole) + fraction;
  return minus ? `${NEGATIVE}${invert(magnitude)}\xff` : POSITIVE + magnitude;
}

/** Longer runs of digits sort later. */
function withLength(digits: Bytes): Bytes {
  const { length } = digits;
  return (length < 0xff ? String.fromCharCode(length) : `\xff${String(length).padStart(10, "0")}`) + digits;
}

function invert(bytes: Bytes): Bytes {
  let inverted = "";
  for (let at = 0; at < bytes.length; at++) inverted += String.fromCharCode(0xff - bytes.charCodeAt(at));
  return inverted;
}

/** The unit counts before the number: 1M is more than 2000K. */
function bySize(key: Bytes): Bytes {
  const number = byNumber(key);
  const unit = key[(NUMBER.exec(key) as RegExpExecArray)[0].length];
  const power = "KMGTPEZY".indexOf(unit === "k" ? "K" : unit) + 1;
  return String.fromCharCode(0x40 + (Number(number[0]) - Number(ZERO)) * power) + number;
}

const FLOAT = /^[ \t-\r]*([+-]?)(?:(nan)|(inf)|(0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?))/i;

function byFloat(key: Bytes): Bytes {
  const [matched, sign, nan, infinity, digits] = FLOAT.exec(key) ?? [];
  if (!matched) return "";
  if (nan) return "\0";
  const magnitude = infinity ? Infinity : Number(digits);
  if (magnitude === 0) return ZERO;
  const bits = Buffer.allocUnsafe(8);
  bits.writeDoubleBE(magnitude);
  return sign === "-" ? NEGATIVE + invert(bits.toString("latin1")) : POSITIVE + bits.toString("latin1");
}

const MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" ");

function byMonth(key: Bytes): Bytes {
  return String.fromCharCode(MONTHS.indexOf(foldCase(key.replace(/^[ \t\n]+/, "").slice(0, 3))) + 1);
}

const FIRST_NAMES = ["", ".", ".."];
const SUFFIX = /^[A-Za-z~][A-Za-z\d~]*$/;
/** Sorts after a tilde and before any other character. */
const END_OF_TEXT = "\x02";

/** Hidden names come first, and suffixes such as `.tar.gz` count only between names that are otherwise equal. */
export function byVersion(key: Bytes): Bytes {
  if (FIRST_NAMES.includes(key)) return String(key.length);
  const parts = key.split(".");
  while (parts.length > 1 && SUFFIX.test(parts.at(-1) as string)) parts.pop();
  return (key.startsWith(".") ? "3" : "4") + versionRuns(parts.join(".")) + versionRuns(key);
}

function versionRuns(name: Bytes): Bytes {
  const runs = name.replace(/(?!$)(\D*)0*(\d*)|^$/g, (_, text = "", digits = "") => {
    const ranked = text.replace(/[^A-Za-z]/g, (char: string) => (char === "~" ? "\x01" : `\xff${char}`));
    return ranked + END_OF_TEXT + withLength(digits);
  });
  return runs + END_OF_TEXT;
}

/** Equal keys stay together. */
function shuffler(): Encoder {
  const salt = randomUUID();
  return (key) => hash("sha1", salt + key);
}

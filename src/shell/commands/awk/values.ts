import type { Bytes } from "../../../bytes.js";
import type { GrepfsError } from "../../../errors.js";
import { invalid } from "../../../errors.js";

/** Input that looks like a number. It compares as one, and prints as it was written. */
export class NumericText {
  constructor(
    readonly text: Bytes,
    readonly number: number,
  ) {}
}

/** Undefined is a variable that was never set, which is both 0 and "". */
export type Value = number | Bytes | NumericText | undefined;

const NUMERIC = /^[ \t-\r]*[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?[ \t-\r]*$/;
const LAST_DIGIT = 0x39;

export function fromInput(text: Bytes): Value {
  return text.charCodeAt(0) <= LAST_DIGIT && NUMERIC.test(text) ? new NumericText(text, Number(text)) : text;
}

export function toNumber(value: Value): number {
  if (typeof value === "number") return value;
  if (typeof value !== "string") return value === undefined ? 0 : value.number;
  const number = value.charCodeAt(0) <= LAST_DIGIT ? parseFloat(value) : 0;
  return Number.isFinite(number) || /^\s*[-+]?\.?\d/.test(value) ? number : 0;
}

/** As the program text reads numbers: in octal after 0, and in hexadecimal after 0x. */
export function parseLiteral(text: Bytes): number {
  if (/^0[xX][\da-fA-F]/.test(text)) return parseInt(text, 16);
  return /^0[0-7]+$/.test(text) ? parseInt(text, 8) : toNumber(text);
}

export function isTrue(value: Value): boolean {
  if (typeof value === "number") return value !== 0;
  return typeof value === "string" ? value !== "" : value !== undefined && value.number !== 0;
}

/** Ends the program with exit code 2. */
export function fatal(message: string): GrepfsError {
  return invalid(`fatal: ${message}`);
}

import { type Bytes, toBytes } from "../../../bytes.js";
import { characterWidth, checkLength, concatenate, countCharacters, skipCharacters } from "../../strings.js";
import { fatal, toNumber, type Value } from "./values.js";

interface Directive {
  /** The number in `%2$s`. */
  readonly position: string | undefined;
  readonly flags: string;
  readonly width: string;
  readonly precision: string | undefined;
  readonly letter: string;
}

const DIRECTIVE = /%(?:([1-9]\d*)\$)?([-+ #0']*)(\*|[1-9]\d*|)(?:\.(\*|\d*))?[hlLjzt]*([%cdiouxXeEfFgGs])/g;
const RADIXES: Record<string, number> = { d: 10, i: 10, u: 10, o: 8, x: 16, X: 16 };
const PREFIXES: Record<string, string> = { o: "0", x: "0x", X: "0X" };
/** The most that `toFixed` and `toExponential` give. */
const MAX_DIGITS = 100;

/** A printf format, parsed. */
export class Format {
  private readonly parts: (Bytes | Directive)[] = [];

  constructor(readonly source: Bytes) {
    let end = 0;
    for (const found of source.matchAll(DIRECTIVE)) {
      const [whole, position, flags, width, precision, letter] = found;
      this.parts.push(
        source.slice(end, found.index),
        letter === "%" ? "%" : { position, flags, width, precision, letter },
      );
      end = found.index + whole.length;
    }
    this.parts.push(source.slice(end));
  }

  apply(values: readonly Value[], toText: (value: Value) => Bytes): Bytes {
    let next = 0;
    const take = () => {
      if (next >= values.length) throw fatal("not enough arguments to satisfy format string");
      return values[next++];
    };
    const count = (written: string) => (written === "*" ? Math.trunc(toNumber(take())) : Number(written));
    let result = "";
    for (const part of this.parts) {
      if (typeof part === "string") {
        result = concatenate(result, part);
        continue;
      }
      const signedWidth = count(part.width);
      const flags = signedWidth < 0 ? `${part.flags}-` : part.flags;
      const width = Math.abs(signedWidth);
      const precision = part.precision === undefined ? -1 : count(part.precision);
      checkLength(Math.max(width, precision));
      const { letter, position } = part;
      if (position) next = Number(position) - 1;
      let text: Bytes;
      if (letter === "c") text = characterOf(take());
      else if (letter !== "s") text = formatNumber(toNumber(take()), letter, flags, width, precision);
      else {
        text = toText(take());
        if (precision >= 0) text = text.slice(0, skipCharacters(text, 0, precision));
      }
      const padding = width === 0 ? "" : " ".repeat(Math.max(0, width - countCharacters(text)));
      result = concatenate(result, flags.includes("-") ? text + padding : padding + text);
    }
    return result;
  }
}

/** A whole number in full, or what gawk prints for one that is not finite. Undefined for a fraction. */
export function wholeNumberText(number: number): Bytes | undefined {
  if (Number.isSafeInteger(number)) return String(number);
  if (Number.isInteger(number)) return String(BigInt(number));
  if (Number.isFinite(number)) return undefined;
  return number === Infinity ? "+inf" : number < 0 ? "-inf" : "-nan";
}

function characterOf(value: Value): Bytes {
  if (typeof value === "string") return value.slice(0, characterWidth(value, 0)) || "\0";
  const code = Math.trunc(toNumber(value));
  return code >= 0 && code <= 0x10ffff ? toBytes(String.fromCodePoint(code)) : String.fromCharCode(code & 0xff);
}

function formatNumber(number: number, letter: string, flags: string, width: number, precision: number): Bytes {
  if (!Number.isFinite(number)) return wholeNumberText(number) as Bytes;
  const radix = RADIXES[letter];
  const isUnsigned = radix !== undefined && letter !== "d" && letter !== "i";
  const isNegative = radix ? number <= -1 : number < 0 || Object.is(number, -0);
  let lead = isUnsigned ? "" : isNegative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
  let digits: string;
  if (radix) {
    const whole = Math.trunc(number);
    digits = isUnsigned ? BigInt.asUintN(64, BigInt(whole)).toString(radix) : `${wholeNumberText(Math.abs(whole))}`;
    digits = precision === 0 && whole === 0 ? "" : digits.padStart(precision, "0");
    if (flags.includes("#") && whole !== 0) lead += PREFIXES[letter] ?? "";
  } else digits = formatFloat(Math.abs(number), letter.toLowerCase(), precision < 0 ? 6 : precision, flags);
  if (letter < "a") digits = digits.toUpperCase();
  const fills = flags.includes("0") && !flags.includes("-") && !(radix && precision >= 0);
  return lead + (fills ? digits.padStart(width - lead.length, "0") : digits);
}

function formatFloat(number: number, letter: string, precision: number, flags: string): string {
  if (letter === "f") return fixed(number, precision);
  if (letter === "e") return exponential(number, precision);
  const significant = Math.max(1, precision);
  const scientific = exponential(number, significant - 1);
  const exponent = Number(scientific.slice(scientific.indexOf("e") + 1));
  const text = exponent < -4 || exponent >= significant ? scientific : fixed(number, significant - 1 - exponent);
  return flags.includes("#") || !text.includes(".") ? text : text.replace(/\.?(?<!0)0*(?=e|$)/, "");
}

function fixed(number: number, precision: number): string {
  if (number >= 1e21) return `${BigInt(number)}${precision > 0 ? "." : ""}${"0".repeat(precision)}`;
  return roundedToEven((digits) => number.toFixed(digits), precision);
}

function exponential(number: number, precision: number): string {
  return roundedToEven((digits) => number.toExponential(digits), precision).replace(/(?<=e[-+])\d$/, "0$&");
}

/** JavaScript rounds an exact half up, and C to the even digit. */
function roundedToEven(print: (digits: number) => string, precision: number): string {
  if (precision >= MAX_DIGITS) return print(MAX_DIGITS).replace(/(?=e|$)/, "0".repeat(precision - MAX_DIGITS));
  const longer = print(precision + 1);
  const half = /([02468])\.?5(?=e|$)/;
  const isExact = half.test(longer) && print(MAX_DIGITS).replace(/(?<!0)0+(?=e|$)/, "") === longer;
  return isExact ? longer.replace(half, "$1") : print(precision);
}

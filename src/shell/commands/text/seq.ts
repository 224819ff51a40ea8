import { toBytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import { Format } from "../awk/format.js";
import { defineFilter, expectOperands, joinLines } from "./filter.js";

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i;
const NUMBERS_PER_WRITE = 4096;

/** `digits` times ten to the power of minus `places`, which keeps sums exact. */
interface Decimal {
  readonly digits: bigint;
  readonly places: number;
}

export const seq = defineFilter(
  {
    usage: "[FIRST [STEP]] LAST\nPrint the numbers from FIRST to LAST.",
    options: { format: "-f --format=", separator: "-s --separator=", equalWidth: "-w --equal-width" },
    dialect: { stopAtOperand: true },
    modernize: endOptionsAtNegative,
  },
  async (call, args) => {
    const { operands } = args;
    expectOperands(operands, 1, 3);
    const typed = [
      operands.length > 1 ? operands[0] : "1",
      operands.length > 2 ? operands[1] : "1",
      operands[operands.length - 1],
    ];
    const decimals = typed.map(parseDecimal);
    const scale = Math.max(0, ...decimals.map(({ places }) => places));
    const [first, step, last] = decimals.map(({ digits, places }) => digits * 10n ** BigInt(scale - places));
    if (step === 0n) throw invalid(`invalid Zero increment value: ‘${typed[1]}’`);
    const places = Math.max(0, decimals[0].places, decimals[1].places);
    const unit = 10n ** BigInt(scale - places);
    const plain = (number: bigint, width = 0) => showDecimal({ digits: number / unit, places }, width);
    const leadingWidth = (text: string) => (places === 0 ? text.replace(/^\+|[.e].*/gi, "").length : 0);
    const width = args.has("equalWidth")
      ? Math.max(plain(first).length, plain(last).length, leadingWidth(typed[0]), leadingWidth(typed[2]))
      : 0;
    const format = parseFormat(args.value("format"), width > 0);
    const show = (number: bigint) => (format ? format.apply([Number(plain(number))], String) : plain(number, width));

    const separator = toBytes(args.value("separator") ?? "\n");
    const limit = separator === "\n" ? (call.plumbing.lineLimit ?? Infinity) : Infinity;
    let batch: string[] = [];
    for (
      let number = first, count = 0;
      count < limit && (step > 0n ? number <= last : number >= last);
      number += step, count++
    ) {
      if (batch.length === NUMBERS_PER_WRITE) {
        call.write(joinLines(batch, separator));
        batch = [];
        await call.deadline.pause();
      }
      batch.push(show(number));
    }
    if (batch.length > 0) call.write(`${batch.join(separator)}\n`);
    return 0;
  },
);

/** A negative number is an operand, unless it is an option's value. */
function endOptionsAtNegative(args: readonly string[]): readonly string[] {
  let at = 0;
  while (/^-(?![\d.]|-?$)/.test(args[at] ?? "")) at += /^(?:-w?[sf]|--format|--separator)$/.test(args[at]) ? 2 : 1;
  return /^-[\d.]/.test(args[at] ?? "") ? args.toSpliced(at, 0, "--") : args;
}

function parseDecimal(text: string): Decimal {
  const [matched, sign, whole, fraction = "", exponent = "0"] = DECIMAL.exec(text.trimStart()) ?? [];
  if (!matched) throw invalid(`invalid floating point argument: ‘${text}’`);
  return { digits: BigInt(sign + whole + fraction), places: fraction.length - Number(exponent) };
}

function showDecimal({ digits, places }: Decimal, width: number): string {
  const sign = digits < 0n ? "-" : "";
  const all = String(sign ? -digits : digits).padStart(places + 1, "0");
  return (
    sign + (places > 0 ? `${all.slice(0, -places)}.${all.slice(-places)}` : all).padStart(width - sign.length, "0")
  );
}

function parseFormat(text: string | undefined, equalWidth: boolean): Format | undefined {
  if (text === undefined) return undefined;
  if (equalWidth) throw invalid("format string may not be specified when printing equal width strings");
  if (/^[^%]*%[-+ #0]*\d{0,3}(?:\.\d{0,2})?[eEfFgG][^%]*$/.test(text.replaceAll("%%", "")))
    return new Format(toBytes(text));
  throw invalid(`format ‘${text}’ needs one %e, %f or %g directive`);
}

/** A pipe here holds all of a command's output at once, so it cannot be endless. */
const YES_LINES = 100_000;

export const yes = defineFilter(
  { usage: `[TEXT]...\nPrint TEXT, or y, ${YES_LINES} times.`, options: {} },
  async (call, { operands }) => {
    const line = `${toBytes(operands.length > 0 ? operands.join(" ") : "y")}\n`;
    for (let left = call.plumbing.lineLimit ?? YES_LINES; left > 0; left--) call.write(line);
    return 0;
  },
);

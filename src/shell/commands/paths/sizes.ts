import { invalid } from "../../../errors.js";

const PREFIXES = "KMGTPE";

/** Prints a number of bytes in some unit. */
export type SizeFormat = (bytes: number) => string;

export const inKibibytes: SizeFormat = (bytes) => String(Math.ceil(bytes / 1024));

/** As coreutils' `-h` and `--si`: rounded up, with one decimal below 10. */
function humanSize(bytes: number, base: 1000 | 1024): string {
  if (bytes < base) return String(bytes);
  let power = 1;
  while (Math.ceil(bytes / base ** power) >= base) power++;
  const tenths = Math.ceil((10 * bytes) / base ** power);
  return (tenths < 100 ? (tenths / 10).toFixed(1) : Math.ceil(bytes / base ** power)) + prefixOf(power, base);
}

export function prefixOf(power: number, base: number): string {
  return power === 1 && base === 1000 ? "k" : PREFIXES[power - 1];
}

const SIZE = /^(\d*)(?:([KMGTPE])(i?B)?)?$/i;

/** The bytes of a size such as `512`, `4K` or `MB`. */
export function parseSize(text: string, option: string): number {
  const [whole, count, prefix, unit] = SIZE.exec(text) ?? [];
  if (!whole) throw invalid(`invalid ${option} argument '${text}'`);
  const power = prefix ? PREFIXES.indexOf(prefix.toUpperCase()) + 1 : 0;
  return Number(count || 1) * (unit === "B" ? 1000 : 1024) ** power;
}

/** For `--block-size`. A unit given without a number is printed after each size. */
export function sizeFormat(blockSize: string): SizeFormat {
  if (blockSize === "human-readable") return (bytes) => humanSize(bytes, 1024);
  if (blockSize === "si") return (bytes) => humanSize(bytes, 1000);
  const unit = parseSize(blockSize, "--block-size");
  if (unit === 0) throw invalid(`invalid --block-size argument '${blockSize}'`);
  const suffix = /^\d/.test(blockSize) ? "" : (blockSize[0].toUpperCase() + blockSize.slice(1)).replace("KB", "kB");
  return (bytes) => Math.ceil(bytes / unit) + suffix;
}

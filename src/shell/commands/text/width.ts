import { eastAsianWidth } from "get-east-asian-width";

const UNPRINTABLE = /[\p{Cc}\p{Cn}\p{Zl}\p{Zp}]/u;
const ZERO_WIDTH = /(?!\xad)[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff]/u;

/** Terminal columns, as the C library's `wcwidth` counts them: -1 for a character that does not print. */
export function widthOfCodePoint(codePoint: number): number {
  if (codePoint >= 0x20 && codePoint < 0x7f) return 1;
  const char = String.fromCodePoint(codePoint);
  if (UNPRINTABLE.test(char)) return -1;
  return ZERO_WIDTH.test(char) ? 0 : eastAsianWidth(codePoint);
}

export function widthOfText(text: string): number {
  let width = 0;
  for (const char of text) width += Math.max(widthOfCodePoint(char.codePointAt(0) as number), 0);
  return width;
}

import { type Bytes, isAscii, toText } from "../../../bytes.js";

export interface Items {
  readonly items: string[];
  /** How many items have been read at the end of each line. Without it, each item is a line. */
  readonly lineEnds?: number[];
  /** Why reading stopped early. The items before it still run. */
  readonly problem?: string;
}

export function splitAtDelimiter(input: Bytes, delimiter: Bytes): Items {
  const items = isAscii(input) ? input.split(delimiter) : input.split(delimiter).map(toText);
  if (items.at(-1) === "") items.pop();
  return { items };
}

/** Whether the input has nothing but newlines for `splitWords` to interpret. */
export function isPlainList(input: Bytes): boolean {
  return ![" ", "\t", "'", '"', "\\"].some((special) => input.includes(special));
}

/** A quoted string, an escaped character, a newline, blanks, plain text, or a quote that is never closed. */
const TOKEN = /"([^"\n]*)"|'([^'\n]*)'|\\(.?)|(\n)|([ \t]+)|([^"'\\\n \t]+)|(["'])/gs;

/** Splits as xargs does by default. Under `wholeLines`, as for -I, only a newline ends an item. */
export function splitWords(input: Bytes, wholeLines: boolean, endMark: string | undefined): Items {
  const items: string[] = [];
  const lineEnds: number[] = [];
  let item: string | undefined;
  let afterBlank = false;
  let problem: string | undefined;
  for (const [, double, single, escaped, newline, blanks, plain, unclosed] of `${toText(input)}\n`.matchAll(TOKEN)) {
    if (unclosed) {
      const kind = unclosed === "'" ? "single" : "double";
      problem = `unmatched ${kind} quote; by default quotes are special to xargs unless you use the -0 option`;
      break;
    }
    if (newline || (blanks && (!wholeLines || item === undefined))) {
      if (item !== undefined && item === endMark) break;
      if (item !== undefined) items.push(item);
      item = undefined;
    } else item = (item ?? "") + (plain ?? double ?? single ?? escaped ?? blanks);
    // A blank at the end of a line joins the next line to it.
    if (newline && items.length > (lineEnds.at(-1) ?? 0) && (wholeLines || !afterBlank)) lineEnds.push(items.length);
    if (!newline) afterBlank = blanks !== undefined;
  }
  if (items.length > (lineEnds.at(-1) ?? 0)) lineEnds.push(items.length);
  return { items, lineEnds, problem };
}

import { type Bytes, isAscii, toText } from "../../../bytes.js";

export interface Items {
  /** The items of each input line. With a delimiter, each item is a line. */
  readonly lines: string[][];
  /** Why reading stopped early. The items before it still run. */
  readonly problem?: string;
}

function decode(input: Bytes): string {
  return isAscii(input) ? input : toText(input);
}

export function splitAtDelimiter(input: Bytes, delimiter: Bytes): Items {
  const items = input.split(delimiter);
  if (items.at(-1) === "") items.pop();
  return { lines: items.map((item) => [decode(item)]) };
}

/** A quoted string, an escaped character, a newline, blanks, plain text, or a quote that is never closed. */
const TOKEN = /"([^"\n]*)"|'([^'\n]*)'|\\(.?)|(\n)|([ \t]+)|([^"'\\\n \t]+)|(["'])/gs;

/** Splits as xargs does by default. Under `wholeLines`, as for -I, only a newline ends an item. */
export function splitWords(input: Bytes, wholeLines: boolean, endMark: string | undefined): Items {
  const lines: string[][] = [];
  let line: string[] = [];
  let item: string | undefined;
  let afterBlank = false;
  let problem: string | undefined;
  for (const [, double, single, escaped, newline, blanks, plain, unclosed] of `${decode(input)}\n`.matchAll(TOKEN)) {
    if (unclosed) {
      const kind = unclosed === "'" ? "single" : "double";
      problem = `unmatched ${kind} quote; by default quotes are special to xargs unless you use the -0 option`;
      break;
    }
    if (newline || (blanks && (!wholeLines || item === undefined))) {
      if (item !== undefined && item === endMark) break;
      if (item !== undefined) line.push(item);
      item = undefined;
    } else item = (item ?? "") + (plain ?? double ?? single ?? escaped ?? blanks);
    // A blank at the end of a line joins the next line to it.
    if (newline && line.length > 0 && (wholeLines || !afterBlank)) {
      lines.push(line);
      line = [];
    }
    if (!newline) afterBlank = blanks !== undefined;
  }
  if (line.length > 0) lines.push(line);
  return { lines, problem };
}

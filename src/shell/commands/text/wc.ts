import { isUtf8 } from "node:buffer";
import type { Block, Span } from "../../../backend/backend.js";
import { type Bytes, countNewlines, splitLines, toBuffer, toBytes, toText } from "../../../bytes.js";
import { isDocument } from "../../files.js";
import { PROBLEMS } from "../../fs/errno.js";
import { findOperands, type Input, type Operand, readInputs } from "../../inputs.js";
import type { Invocation } from "../../invocation.js";
import { quoteName } from "../../quote-name.js";
import { defineFilter, readAll } from "./filter.js";
import { widthOfCodePoint } from "./width.js";

/** In the order printed. */
const COLUMNS = {
  lines: "-l --lines",
  words: "-w --words",
  chars: "-m --chars",
  bytes: "-c --bytes",
  longest: "-L --max-line-length",
};
type Column = keyof typeof COLUMNS;
type Counts = Record<Column, number>;

/** The last block knows how many lines come before it. */
const LAST_LINE: Span = { unit: "lines", start: -1, end: Infinity };
const NOTHING: Span = { unit: "bytes", start: 0, end: 0 };
/** GNU cannot know the size of a pipe in advance. */
const PIPE_COLUMN_WIDTH = 7;

export const wc = defineFilter(
  { usage: "[FILE]...\nCount lines, words and bytes.", options: { ...COLUMNS, namesFrom: "--files0-from=" } },
  async (call, args) => {
    const chosen = (Object.keys(COLUMNS) as Column[]).filter((column) => args.has(column));
    const columns: Column[] = chosen.length > 0 ? chosen : ["lines", "words", "bytes"];
    const list = args.value("namesFrom");
    const names = list === undefined ? args.operands : await namesIn(call, list);
    if (!names) return 1;
    if (list !== undefined && names.length === 0) return 0;

    const operands = await findOperands(call, names);
    const isAligned = list !== "-" && (columns.length > 1 || operands.length > 1);
    if (isAligned || columns.includes("bytes")) await call.files.measure(operands.flatMap(({ file }) => file ?? []));
    const width = isAligned ? columnWidth(operands) : 1;
    const print = (counts: Counts, label: string | undefined) => {
      const cells = columns.map((column) => String(counts[column]).padStart(width));
      if (label !== undefined) cells.push(toBytes(label.includes("\n") ? quoteName(label) : label));
      call.write(`${cells.join(" ")}\n`);
    };

    const readsText = columns.some((column) => column !== "lines" && column !== "bytes");
    const span = readsText ? undefined : columns.includes("lines") ? LAST_LINE : NOTHING;
    const total = noCounts();
    let exitCode = 0;
    for await (const input of readInputs(call, names, { span })) {
      if (input.problem) exitCode = 1;
      if (input.problem && input.problem !== PROBLEMS.EISDIR) continue;
      const counts = noCounts();
      counts.bytes = input.file?.size ?? input.text.length;
      if (span !== NOTHING) counts.lines = countLines(input);
      for (const block of readsText ? input.blocks : []) {
        countCharacters(block, counts);
        await call.deadline.pause();
      }
      print(counts, names.length > 0 ? input.name : undefined);
      for (const column of columns)
        total[column] = column === "longest" ? Math.max(total.longest, counts.longest) : total[column] + counts[column];
    }
    if (names.length > 1) print(total, "total");
    return exitCode;
  },
);

async function namesIn(call: Invocation, list: string): Promise<string[] | undefined> {
  const texts = await readAll(call, [list]);
  return texts && splitLines(toText(texts[0]), "\0");
}

function noCounts(): Counts {
  return { lines: 0, words: 0, chars: 0, bytes: 0, longest: 0 };
}

/** Wide enough for the total of bytes, whichever columns are printed. */
function columnWidth(operands: readonly Operand[]): number {
  let bytes = 0;
  let least = 1;
  for (const { file, problem } of operands) {
    if (file && (isDocument(file) || !file.path.startsWith("/dev/"))) bytes += file.size;
    else if (!problem || problem === PROBLEMS.EISDIR) least = PIPE_COLUMN_WIDTH;
  }
  return Math.max(least, String(bytes).length);
}

function countLines({ blocks }: Input): number {
  const last = blocks.at(-1);
  return last ? last.line + countNewlines(last.text) : 0;
}

/** Coreutils also splits words at the spaces that do not break. */
const SPACE = /[\t-\r\p{Zs}\u2060]/u;
const KNOWN = 0x80;
const IS_SPACE = 0x40;
const IS_WORD = 0x20;
const WIDTH = 0x03;
const traitsCache = new Uint8Array(0x10000);

/** A character that does not print neither starts nor ends a word. */
function traitsOf(codePoint: number): number {
  const width = widthOfCodePoint(codePoint);
  const role = SPACE.test(String.fromCodePoint(codePoint)) ? IS_SPACE : width < 0 ? 0 : IS_WORD;
  const traits = KNOWN | role | Math.max(width, 0);
  if (codePoint < traitsCache.length) traitsCache[codePoint] = traits;
  return traits;
}

/** A block holds whole lines, so no word runs on into the next. */
function countCharacters(block: Block, counts: Counts): void {
  const text = block.ascii ? block.text : decodeValid(block.text);
  let { words, longest } = counts;
  let chars = text.length;
  let inWord = false;
  let column = 0;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    let traits = traitsCache[unit];
    if (traits === 0) {
      const codePoint = text.codePointAt(at) as number;
      traits = traitsOf(codePoint);
      if (codePoint !== unit) {
        at++;
        chars--;
      }
    }
    column += traits & WIDTH;
    if (traits & IS_WORD) {
      if (!inWord) words++;
      inWord = true;
    } else if (traits & IS_SPACE) {
      inWord = false;
      if (unit === 0x09) column += 8 - (column % 8);
      else if (unit < 0x20 && unit !== 0x0b) {
        longest = Math.max(longest, column);
        column = 0;
      }
    }
  }
  Object.assign(counts, { words, chars: counts.chars + chars, longest: Math.max(longest, column) });
}

const REPLACEMENT = "\ufffd";

/** Invalid bytes count as nothing, unlike a replacement character that the text really holds. */
function decodeValid(bytes: Bytes): string {
  const buffer = toBuffer(bytes);
  if (isUtf8(buffer)) return buffer.toString();
  return bytes
    .split(toBytes(REPLACEMENT))
    .map((piece) => toText(piece).replaceAll(REPLACEMENT, ""))
    .join(REPLACEMENT);
}

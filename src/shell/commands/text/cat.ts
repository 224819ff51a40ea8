import { type Bytes, countNewlines } from "../../../bytes.js";
import type { Arguments } from "../../arguments.js";
import { findOperands, readInputs, warnOfInput } from "../../inputs.js";
import type { Invocation } from "../../invocation.js";
import { defineFilter } from "./filter.js";

const options = {
  all: "-A --show-all",
  numberNonblank: "-b --number-nonblank",
  endsAndControls: "-e",
  ends: "-E --show-ends",
  number: "-n --number",
  squeeze: "-s --squeeze-blank",
  tabsAndControls: "-t",
  tabs: "-T --show-tabs",
  unbuffered: "-u",
  controls: "-v --show-nonprinting",
};

export const cat = defineFilter({ usage: "[FILE]...\nPrint files one after another.", options }, async (call, args) => {
  const decorate = args.options.length > 0 ? decorator(args) : undefined;
  const limit = args.has("squeeze") ? undefined : call.plumbing.lineLimit;
  const span = limit === undefined ? undefined : ({ unit: "lines", start: 0, end: limit } as const);
  let exitCode = 0;
  let linesRead = 0;
  let inputsRead = 0;
  for await (const { text, blocks, problem } of readInputs(call, args.operands, { span, stopsEarly: Boolean(span) })) {
    inputsRead++;
    if (problem) exitCode = 1;
    if (decorate) {
      for (const block of blocks) {
        call.write(decorate(block.text));
        await call.deadline.pause();
      }
    } else call.write(text);
    if (limit === undefined) continue;
    linesRead += countNewlines(text);
    if (linesRead >= limit) break;
  }
  if (inputsRead < args.operands.length) await reportProblems(call, args.operands.slice(inputsRead));
  return exitCode;
});

/** A mistyped name deserves its message even when nobody would read the file. */
async function reportProblems(call: Invocation, names: readonly string[]): Promise<void> {
  for (const { name, problem } of await findOperands(call, names)) if (problem) warnOfInput(call, name, problem);
}

/** Numbers and blank runs carry over from one piece of text to the next, even in the middle of a line. */
function decorator(args: Arguments<keyof typeof options>): (text: Bytes) => Bytes {
  const hasAny = (...names: (keyof typeof options)[]) => args.lastOf(...names) !== undefined;
  const showsControls = hasAny("controls", "all", "endsAndControls", "tabsAndControls");
  const showsTabs = hasAny("tabs", "all", "tabsAndControls");
  const showsEnds = hasAny("ends", "all", "endsAndControls");
  const numbers = hasAny("number", "numberNonblank");
  const numbersBlanks = !args.has("numberNonblank");
  const squeezes = args.has("squeeze");
  const lineEnd = showsEnds ? "$\n" : "\n";
  let number = 0;
  let atLineStart = true;
  let afterBlank = false;
  return (raw) => {
    let text = showsControls ? raw.replace(/[^\t\n -~]/g, showControl) : raw;
    if (showsTabs) text = text.replaceAll("\t", "^I");
    if (showsEnds) text = text.replaceAll("\r\n", "^M\n");
    const pieces: Bytes[] = [];
    for (let start = 0, end = 0; start < text.length; start = end + 1) {
      end = text.indexOf("\n", start);
      if (atLineStart) {
        const blank = end === start;
        if (blank && afterBlank && squeezes) continue;
        afterBlank = blank;
        if (numbers && (numbersBlanks || !blank)) pieces.push(String(++number).padStart(6), "\t");
      }
      atLineStart = end >= 0;
      if (!atLineStart) return pieces.join("") + text.slice(start);
      pieces.push(text.slice(start, end), lineEnd);
    }
    return pieces.join("");
  };
}

/** A byte in the `^X` and `M-X` notation. */
function showControl(char: Bytes): Bytes {
  const byte = char.charCodeAt(0);
  const low = byte & 0x7f;
  return (
    (byte > 0x7f ? "M-" : "") +
    (low < 0x20 || low === 0x7f ? `^${String.fromCharCode(low ^ 0x40)}` : String.fromCharCode(low))
  );
}

import { type Bytes, toBytes } from "../../../bytes.js";
import { restoreStrayBytes } from "../../bash/stray-bytes.js";
import type { Command } from "../../invocation.js";

export const NUMERIC_ESCAPE = String.raw`x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}`;
const ESCAPE = new RegExp(String.raw`\\(?:(0[0-7]{0,3}|${NUMERIC_ESCAPE})|([abeEfnrtv\\])|c.*)`, "gs");
const CONTROLS: Record<string, Bytes> = {
  a: "\x07",
  b: "\b",
  e: "\x1b",
  E: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** The bytes of an escape in octal, or of a `NUMERIC_ESCAPE`, given without its backslash. */
export function bytesOfEscape(code: string): Bytes {
  const value = /^\d/.test(code) ? Number.parseInt(code, 8) & 0xff : Number.parseInt(code.slice(1), 16);
  if (!/^u/i.test(code)) return String.fromCharCode(value);
  return value <= 0x10ffff ? toBytes(String.fromCodePoint(value)) : "";
}

/** Bash's builtin, which prints any other option, and `--help`, as text. */
export const echo: Command = async (call) => {
  const firstWord = call.args.findIndex((arg) => !/^-[neE]+$/.test(arg));
  const count = firstWord < 0 ? call.args.length : firstWord;
  const flags = call.args.slice(0, count).join("");
  let line = restoreStrayBytes(toBytes(call.args.slice(count).join(" ")));
  let end = flags.includes("n") ? "" : "\n";
  if (flags.lastIndexOf("e") > flags.lastIndexOf("E")) {
    line = line.replace(ESCAPE, (_, code, letter) => {
      if (code) return bytesOfEscape(code);
      if (letter) return CONTROLS[letter] ?? letter;
      end = "";
      return "";
    });
  }
  call.write(line + end);
  return 0;
};

import { type Bytes, toBytes, toText } from "../../../bytes.js";
import { problemOf } from "../../fs/errno.js";
import { findOperands, warnOfInput } from "../../inputs.js";
import type { Command, Host } from "../../invocation.js";
import { isWorthPrefetching } from "../paths/lookahead.js";
import { withPlainErrors } from "../writers.js";

/* Small corrections around commands that stay just-bash's. */

/** just-bash reads one file at a time, so whatever the arguments name is first fetched in one batch. */
export const withPrefetch: Command = async (call) => {
  const operands = await findOperands(call, call.args);
  await call.files.read(operands.flatMap(({ file }) => (file && isWorthPrefetching(file) ? file : [])));
  try {
    return await withPlainErrors(call);
  } catch (error) {
    // These commands throw at the first operand that they cannot read.
    const problem = problemOf(error);
    const path = operands.find(
      (operand) => operand.problem && String(error).includes(`'${call.files.resolve(operand.name)}'`),
    );
    if (!problem || !path) throw error;
    warnOfInput(call, path.name, problem);
    return 1;
  }
};

/** Private-use characters, one for each byte. */
const FIRST_STAND_IN = 0xf700;
const NUMERIC_ESCAPE = String.raw`x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}`;
const ECHO_ESCAPE = new RegExp(String.raw`\\(0[0-7]{0,3}|${NUMERIC_ESCAPE}|.)`, "gs");
const FORMAT_ESCAPE = new RegExp(String.raw`\\([0-7]{1,3}|${NUMERIC_ESCAPE}|.)`, "gs");

/**
 * just-bash's echo and printf work on characters, where bash pads by bytes and can print any byte. So each byte over
 * 127 passes through them as one stand-in character.
 */
export const printingBytes: Command = async (call) => {
  const original = call.host.original as NonNullable<Host["original"]>;
  const args = call.name === "echo" ? echoArguments(call.args) : printfArguments(call.args);
  if (args.every((arg, at) => arg === call.args[at])) return call.relay(await original(args));
  const outcome = await original(args);
  return call.relay({ ...outcome, stdout: restore(toText(outcome.stdout)), stderr: toText(restore(outcome.stderr)) });
};

function echoArguments(args: readonly string[]): readonly string[] {
  const escapes = args[0] === "-n" ? args[1] : args[0];
  return /^-(?:e|ne|en)$/.test(escapes) ? args.map((arg) => disguise(arg, ECHO_ESCAPE)) : args;
}

function printfArguments(args: readonly string[]): readonly string[] {
  const formatAt = args[0] === "--" ? 1 : 0;
  // A variable holds characters, and %c, %q and `'c` need to see them.
  if (
    args[0] === "-v" ||
    /%[-\d.]*[cq]/.test(args[formatAt] ?? "") ||
    args.some((arg) => /^['"][^\0-\x7f]$/u.test(arg))
  )
    return args;
  return args.map((arg, at) => disguise(arg, at === formatAt ? FORMAT_ESCAPE : undefined));
}

function disguise(text: string, escapes: RegExp | undefined): string {
  const bytes = escapes ? toBytes(text).replace(escapes, (whole, code) => highBytesOf(code) ?? whole) : toBytes(text);
  return bytes.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(FIRST_STAND_IN + byte.charCodeAt(0)));
}

function highBytesOf(code: string): Bytes | undefined {
  const value = /^\d/.test(code) ? Number.parseInt(code, 8) & 0xff : Number.parseInt(code.slice(1), 16);
  if (!(value >= 0x80 && value <= 0x10ffff)) return undefined;
  return /^u/i.test(code) ? toBytes(String.fromCodePoint(value)) : String.fromCharCode(value);
}

function restore(text: string): Bytes {
  return text.replace(/[^\0-\x7f]/gu, (char) => {
    const byte = char.charCodeAt(0) - FIRST_STAND_IN;
    return byte >= 0x80 && byte <= 0xff ? String.fromCharCode(byte) : toBytes(char);
  });
}

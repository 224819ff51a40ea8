import { type Bytes, isAscii, toBytes, toText } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import { restoreStrayBytes } from "../../bash/stray-bytes.js";
import { problemOf } from "../../fs/errno.js";
import { findOperands, warnOfInput } from "../../inputs.js";
import type { Command, Host } from "../../invocation.js";
import { isWorthPrefetching } from "../paths/lookahead.js";
import { withPlainErrors } from "../writers.js";
import { bytesOfEscape, NUMERIC_ESCAPE } from "./echo.js";

/* Small corrections around commands that stay just-bash's. */

/** just-bash reads one file at a time, so whatever the arguments name is first fetched in one batch. */
export const withPrefetch: Command = async (call) => {
  const operands = await findOperands(call, call.args);
  await call.files.read(operands.flatMap(({ file }) => (file && isWorthPrefetching(file) ? file : [])));
  // Most of them take `-` for a file's name, and read stdin only when there is no operand.
  const args = call.args.filter((arg) => arg !== "-");
  if (args.length < call.args.length && operands.some(({ file }) => file)) {
    throw invalid(`cannot read stdin beside files: use cat FILE - | ${call.name}`);
  }
  try {
    return await withPlainErrors(call, args);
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
const FORMAT_ESCAPE = new RegExp(String.raw`\\([0-7]{1,3}|${NUMERIC_ESCAPE}|.)`, "gs");

/**
 * just-bash's printf works on characters, where bash pads by bytes and can print any byte. So each byte over
 * 127 passes through it as one stand-in character.
 */
export const printingBytes: Command = async (call) => {
  const original = call.host.original as NonNullable<Host["original"]>;
  const args = printfArguments(call.args);
  if (args.every((arg, at) => arg === call.args[at])) return call.relay(await original(args));
  const outcome = await original(args);
  return call.relay({
    ...outcome,
    stdout: restoreStrayBytes(restore(toText(outcome.stdout))),
    stderr: toText(restore(outcome.stderr)),
  });
};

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
  const bytes = /^(?:[0-7]|[xuU].)/.test(code) ? bytesOfEscape(code) : "";
  return isAscii(bytes) ? undefined : bytes;
}

function restore(text: string): Bytes {
  return text.replace(/[^\0-\x7f]/gu, (char) => {
    const byte = char.charCodeAt(0) - FIRST_STAND_IN;
    return byte >= 0x80 && byte <= 0xff ? String.fromCharCode(byte) : toBytes(char);
  });
}

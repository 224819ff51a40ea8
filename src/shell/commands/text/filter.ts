import { type Bytes, isAscii } from "../../../bytes.js";
import { GrepfsError, invalid } from "../../../errors.js";
import { ArgumentParser, type Arguments, type Dialect } from "../../arguments.js";
import { type Input, type ReadOptions, readInputs } from "../../inputs.js";
import type { Command, Invocation } from "../../invocation.js";
import { writeFile } from "../../outputs.js";

/* What the text filters share. */

interface Syntax<Name extends string> {
  /** The operands, then on a new line what the command does. `--help` adds the options. */
  readonly usage: string;
  readonly options: Record<Name, string>;
  readonly dialect?: Dialect<NoInfer<Name>>;
  /** Turns traditional forms, such as `tail +5`, into options. */
  modernize?(args: readonly string[]): readonly string[];
}

export function defineFilter<Name extends string>(
  { usage, options, dialect, modernize }: Syntax<Name>,
  run: (call: Invocation, args: Arguments<Name>) => Promise<number>,
): Command {
  const parser = new ArgumentParser<Name | "help">({ ...options, help: "--help" }, dialect);
  return async (call) => {
    const args = parser.parse(modernize?.(call.args) ?? call.args);
    if (!args.has("help")) return run(call, args as Arguments<Name>);
    const spellings = Object.values<string>(options)
      .filter(Boolean)
      .map((spec) => `  ${spec.replace(/=(\]?)$/, "=VALUE$1")}\n`);
    call.write(`Usage: ${call.name} [OPTION]... ${usage}\n${spellings.join("")}`);
    return 0;
  };
}

/** Visits the inputs that can be read, and gives the exit code. */
export async function forEachInput(
  call: Invocation,
  names: readonly string[],
  visit: (input: Input) => void,
  options?: ReadOptions,
): Promise<number> {
  let exitCode = 0;
  for await (const input of readInputs(call, names, options)) {
    if (input.problem) exitCode = 1;
    else visit(input);
  }
  return exitCode;
}

/** The content of every input, or undefined once one has been reported as unreadable. */
export async function readAll(
  call: Invocation,
  names: readonly string[],
  options?: ReadOptions,
): Promise<Bytes[] | undefined> {
  const texts: Bytes[] = [];
  let size = 0;
  for await (const { text, problem } of readInputs(call, names, options)) {
    if (problem) return undefined;
    size += text.length;
    if (size > call.host.run.outputBytes) throw tooMuchInput(call.host.run.outputBytes);
    texts.push(text);
  }
  return texts;
}

function tooMuchInput(limit: number): GrepfsError {
  return new GrepfsError("limit_exceeded", `input is over the limit of ${limit} bytes: narrow the command`);
}

export function expectOperands(operands: readonly string[], least: number, most: number): void {
  if (operands.length > most) throw invalid(`extra operand ‘${operands[most]}’`);
  if (operands.length >= least) return;
  throw invalid(operands.length === 0 ? "missing operand" : `missing operand after ‘${operands.at(-1)}’`);
}

/** Writes to an output operand, which only scratch space allows. `lead` starts the message if it fails. */
export async function writeTo(call: Invocation, path: string | undefined, output: Bytes, lead = ""): Promise<void> {
  if (path === undefined || path === "/dev/stdout") return call.write(output);
  const problem = await writeFile(call, path, output, "replace");
  if (problem) throw invalid(`${lead}${path}: ${problem}`);
}

export function joinLines(lines: readonly Bytes[], terminator = "\n"): Bytes {
  return lines.length === 0 ? "" : lines.join(terminator) + terminator;
}

export const ZERO_TERMINATED = { zero: "-z --zero-terminated" };

export function terminatorOf(args: { has(name: "zero"): boolean }): Bytes {
  return args.has("zero") ? "\0" : "\n";
}

/** C.UTF-8 tools that work on bytes fold only ASCII letters. */
export function foldCase(bytes: Bytes): Bytes {
  return isAscii(bytes) ? bytes.toUpperCase() : bytes.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
}

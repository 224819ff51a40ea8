import { type Bytes, toBytes } from "../../../bytes.js";
import { GrepfsError, invalid } from "../../../errors.js";
import { ArgumentParser, type Arguments } from "../../arguments.js";
import { environmentOf } from "../../environment.js";
import type { Problem } from "../../fs/errno.js";
import { readInputs } from "../../inputs.js";
import type { Invocation } from "../../invocation.js";
import { ProgramCompiler } from "./compile.js";
import { Tokens } from "./lexer.js";
import { Machine } from "./machine.js";
import { assignFromArgument, MainInput } from "./main-input.js";
import { ProgramParser } from "./parse.js";
import { Runtime } from "./runtime.js";
import { Streams } from "./streams.js";
import { fromInput } from "./values.js";

const OPTIONS = {
  separator: "-F --field-separator=",
  assign: "-v --assign=",
  file: "-f --file=",
  source: "-e --source=",
  moot: "-r --re-interval",
  help: "-h --help",
  version: "-V --version",
};
const PARSER = new ArgumentParser(OPTIONS, { stopAtOperand: true });
type Options = Arguments<keyof typeof OPTIONS>;

const HELP = `Usage: awk [-F SEPARATOR] [-v NAME=VALUE]... {PROGRAM | -f FILE... | -e PROGRAM...} [FILE | NAME=VALUE]...
Runs POSIX awk with the common extensions of gawk. Redirections can write only under /tmp.
`;

const FATAL = 2;

export async function awk(call: Invocation): Promise<number> {
  const args = PARSER.parse(call.args);
  if (args.has("help") || args.has("version")) {
    call.write(args.has("help") ? HELP : "awk (grepfs), compatible with GNU Awk 5.2\n");
    return 0;
  }
  const runtime = new Runtime(call.deadline);
  const streams = new Streams(call, runtime);
  const parts = { runtime, streams, machine: new Machine(runtime), input: new MainInput(call, runtime, streams) };
  const source = await sourceOf(call, args);
  if (source === undefined) return FATAL;
  await setVariables(call, args, runtime, source.includes("ENVIRON"));
  const tokens = new Tokens(source, (message) => call.warn(`cmd. line:1: warning: ${message}`));
  const { hasSideEffects } = new ProgramCompiler(parts).compile(new ProgramParser(tokens).parse());
  const ran = await succeeds(call, () => parts.machine.run(call, !hasSideEffects));
  const closed = await succeeds(call, () => streams.closeAll());
  return ran && closed && !parts.input.failed ? parts.machine.exitCode : FATAL;
}

/** Reports a fault of the program, which has an exit code of its own. */
async function succeeds(call: Invocation, work: () => Promise<void>): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    if (!(error instanceof GrepfsError) || error.code !== "invalid_input") throw error;
    call.warn(error.message);
    return false;
  }
}

/** Takes the program out of the operands, unless options give it. Undefined if its file cannot be read. */
async function sourceOf(call: Invocation, args: Options): Promise<Bytes | undefined> {
  const parts: Bytes[] = [];
  for (const { name, value = "" } of args.options) {
    if (name === "source") parts.push(toBytes(value));
    if (name !== "file") continue;
    const report = (path: string, problem: Problem) =>
      call.warnOfPath(path, problem, `fatal: cannot open source file \`${path}' for reading`);
    for await (const { text, problem } of readInputs(call, [value], { report })) {
      if (problem) return undefined;
      parts.push(text);
    }
  }
  if (parts.length > 0) return parts.join("\n");
  const program = args.operands.shift();
  if (program === undefined) throw invalid(`no program\n${HELP.trimEnd()}`);
  return toBytes(program);
}

async function setVariables(
  call: Invocation,
  args: Options,
  runtime: Runtime,
  readsEnvironment: boolean,
): Promise<void> {
  for (const { name, value = "" } of args.options) {
    if (name !== "separator" && name !== "assign") continue;
    if (assignFromArgument(toBytes(name === "assign" ? value : `FS=${value}`), runtime, call)) continue;
    throw invalid(`\`${value}' argument to \`-v' not in \`var=value' form`);
  }
  const argv = runtime.global("ARGV").array();
  for (const [index, word] of [call.name, ...args.operands].entries()) argv.cell(index).set(fromInput(toBytes(word)));
  runtime.global("ARGC").set(argv.cells.size);
  if (!readsEnvironment) return;
  const environ = runtime.global("ENVIRON").array();
  for (const [name, value] of await environmentOf(call)) environ.cell(name).set(fromInput(toBytes(value)));
}

import type { Span } from "../../../backend/backend.js";
import { type Bytes, toBytes, toText } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import { ArgumentParser, type Arguments } from "../../arguments.js";
import { PROBLEMS } from "../../fs/errno.js";
import { type Input, readInputs } from "../../inputs.js";
import type { Invocation } from "../../invocation.js";
import { readerIsSatisfied, writeFile } from "../../outputs.js";
import { concatenate } from "../../strings.js";
import { Editor } from "./editor.js";
import { LineWriter } from "./lines.js";
import { ScriptParser, type ScriptPart } from "./parse.js";
import { SideFiles } from "./side-files.js";
import { EVERY_LINE, type Window, windowOf } from "./window.js";

const OPTIONS = {
  quiet: "-n --quiet --silent",
  expression: "-e --expression=",
  file: "-f --file=",
  extended: "-E -r --regexp-extended",
  separate: "-s --separate",
  inPlace: "-i --in-place[=]",
  nul: "-z --null-data --zero-terminated",
  listWidth: "-l --line-length=",
  sandbox: "--sandbox",
  moot: "-u -b --unbuffered --binary --follow-symlinks",
  help: "--help",
  version: "--version",
};
const PARSER = new ArgumentParser(OPTIONS);

const HELP = `Usage: sed [-nEsz] [-i[SUFFIX]] [-l WIDTH] {SCRIPT | -e SCRIPT... | -f FILE...} [FILE]...
Runs GNU sed scripts, except for the e command. -i and w can write only under /tmp.
`;

const UNREADABLE_INPUT = 2;
const FATAL = 4;

export async function sed(call: Invocation): Promise<number> {
  const args = PARSER.parse(call.args);
  if (args.has("help") || args.has("version")) {
    call.write(args.has("help") ? HELP : "sed (grepfs), compatible with GNU sed 4.9\n");
    return 0;
  }
  const parts = await scriptOf(call, args);
  call.deadline.willCompile(parts.reduce((bytes, { text }) => bytes + text.length, 0));
  const parseOptions = { extended: args.has("extended"), sandbox: args.has("sandbox"), deadline: call.deadline };
  const program = new ScriptParser(parts, parseOptions).parse();
  const lost = program.find(({ target }) => target < 0);
  if (lost) {
    call.warn(`can't find label for jump to \`${toText(lost.text)}'`);
    return FATAL;
  }
  const quiet = args.has("quiet") || /^#n(?:\n|$)/.test(parts[0].text);
  const separator = args.has("nul") ? "\0" : "\n";
  const inPlace = args.has("inPlace");
  const separate = inPlace || args.has("separate");
  if (inPlace && args.operands.length === 0) throw invalid("no input files");

  const sideFiles = new SideFiles(call, separator);
  if (!(await sideFiles.open(program))) return FATAL;
  const window = inPlace || args.has("nul") ? EVERY_LINE : windowOf(program, quiet);
  const listWidth = Number(args.value("listWidth") ?? 70);
  const editor = new Editor(
    program,
    { deadline: call.deadline, quiet, separator, listWidth, lastLine: window.last },
    sideFiles,
  );
  const mayStopEarly = !inPlace && sideFiles.writers.size === 0;
  const span = spanOf(window, separate || args.operands.length === 1);
  const stdout = new LineWriter((bytes) => call.write(bytes), separator);

  let exitCode = 0;
  for await (const { input, isLast } of markLast(readInputs(call, args.operands, { span, report: () => {} }))) {
    const { name, problem, blocks } = input;
    if (problem) {
      if (problem === PROBLEMS.EISDIR) call.warn(`read error on ${name}: ${problem}`);
      else call.warnOfPath(name, problem, `can't read ${name}`);
      exitCode = problem === PROBLEMS.EISDIR ? FATAL : UNREADABLE_INPUT;
      if (problem === PROBLEMS.EISDIR) break;
      continue;
    }
    let edited = "";
    const collect = (bytes: Bytes) => {
      edited = concatenate(edited, bytes);
    };
    const output = inPlace ? new LineWriter(collect, separator) : stdout;
    if (separate) editor.rewind();
    editor.feed({ name: toBytes(name), blocks, isLast: isLast || separate, output });
    let status = editor.run();
    while (status === "busy") {
      await call.deadline.pause();
      status = mayStopEarly && readerIsSatisfied(call) ? "quit" : editor.run();
    }
    if (inPlace && !(await saveInPlace(call, input, edited, args.value("inPlace")))) return FATAL;
    if (status === "quit") break;
  }
  return (await sideFiles.close()) ? exitCode || editor.exitCode : FATAL;
}

/** Takes the script out of the operands, unless options give it. */
async function scriptOf(call: Invocation, args: Arguments<keyof typeof OPTIONS>): Promise<ScriptPart[]> {
  const parts: ScriptPart[] = [];
  for (const { name, value = "" } of args.options) {
    if (name === "expression") parts.push({ text: toBytes(value) });
    if (name !== "file") continue;
    for await (const { text, problem } of readInputs(call, [value], { report: () => {} })) {
      if (problem) throw invalid(`couldn't open file ${value}: ${problem}`);
      parts.push({ text, file: value });
    }
  }
  if (parts.length > 0) return parts;
  const script = args.operands.shift();
  if (script === undefined) throw invalid(`no script\n${HELP.trimEnd()}`);
  return [{ text: toBytes(script) }];
}

function spanOf({ first, last }: Window, numbersEachFile: boolean): Span | undefined {
  const start = first < 0 ? first : numbersEachFile ? first - 1 : 0;
  // One line more tells whether the window's last line is `$`.
  return start === 0 && last === Infinity ? undefined : { unit: "lines", start, end: last + 1 };
}

/** An input is the last if all later ones are empty. */
async function* markLast(inputs: AsyncIterable<Input>): AsyncGenerator<{ input: Input; isLast: boolean }> {
  const held: Input[] = [];
  for await (const input of inputs) {
    if (input.blocks.length > 0) for (const earlier of held.splice(0)) yield { input: earlier, isLast: false };
    held.push(input);
  }
  for (const input of held) yield { input, isLast: true };
}

async function saveInPlace(call: Invocation, input: Input, edited: Bytes, suffix?: string): Promise<boolean> {
  const { name, text } = input;
  const base = name.slice(name.lastIndexOf("/") + 1);
  const backup = suffix?.includes("*") ? name.slice(0, -base.length) + suffix.replaceAll("*", base) : name + suffix;
  const problem =
    (suffix && (await writeFile(call, backup, text, "replace"))) || (await writeFile(call, name, edited, "replace"));
  if (problem) call.warn(`couldn't edit ${name}: ${problem}`);
  return !problem;
}

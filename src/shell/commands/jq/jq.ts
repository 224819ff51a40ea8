import { type Bytes, toBuffer, toText } from "../../../bytes.js";
import { environmentOf } from "../../environment.js";
import { findOperands, type Operand } from "../../inputs.js";
import { type Invocation, tooMuchOutput } from "../../invocation.js";
import { readerIsSatisfied } from "../../outputs.js";
import { concatenate } from "../../strings.js";
import { runJq } from "./engine.js";

/** How many words each option takes after it. */
const VALUE_COUNTS: Record<string, number> = {
  "--arg": 2,
  "--argjson": 2,
  "--slurpfile": 2,
  "--rawfile": 2,
  "--indent": 1,
  "--library-path": 1,
  "-L": 1,
};

/** What programs written for jq 1.6 and 1.7 rely on, and 1.8 has dropped or turned into an error. */
const OLDER_DEFINITIONS: Record<string, string> = {
  leaf_paths: "def leaf_paths: paths(scalars);",
  ltrimstr: 'def _ltrim($x): ltrimstr($x); def ltrimstr($x): if [., $x] | all(type == "string") then _ltrim($x) end;',
  rtrimstr: 'def _rtrim($x): rtrimstr($x); def rtrimstr($x): if [., $x] | all(type == "string") then _rtrim($x) end;',
};

export async function jq(call: Invocation): Promise<number> {
  const args = [...call.args];
  const { program, files } = readCommandLine(args);
  const operands = files.length > 0 ? await findOperands(call, files) : [];
  const contents = await fetchContents(call, operands);
  const source = program === undefined ? (contents.get(files[0]) ?? "") : args[program];
  if (program !== undefined) args[program] = withOlderDefinitions(source);
  const variables = /\benv\b|\$ENV/.test(source) ? await environmentOf(call) : [];

  const unreadable = new Set<Operand>();
  let errors: Bytes = "";
  const stdin = () => toBuffer(call.plumbing.stdin() ?? "");
  const exitCode = await runJq(
    args,
    {
      environment: Array.from(variables, ([name, value]) => `${name}=${value}`),
      stdin,
      wantsMore: () => !readerIsSatisfied(call),
      open: (path) => {
        const operand = operands.find(({ name }) => name === path);
        if (operand?.problem) unreadable.add(operand);
        if (!operand || operand.problem) return undefined;
        return operand.file ? toBuffer(contents.get(path) ?? "") : stdin();
      },
      write: (stream, bytes) => {
        if (stream === "stdout") return call.write(bytes.toString("latin1"));
        errors = concatenate(errors, bytes.toString("latin1"));
        if (errors.length > call.host.run.outputBytes) throw tooMuchOutput(call.host.run.outputBytes);
      },
    },
    call.deadline,
  );
  report(call, toText(errors), unreadable);
  return exitCode;
}

/** Finds the words that name files, with a program's file first, and otherwise the place of the program. */
function readCommandLine(args: readonly string[]): { program: number | undefined; files: string[] } {
  const operands: number[] = [];
  const values: string[] = [];
  let [programIsFile, optionsEnded, restAreValues] = [false, false, false];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at];
    if (optionsEnded || !/^-[-a-zA-Z]/.test(arg)) {
      if (operands.length === 0 || !restAreValues) operands.push(at);
      continue;
    }
    optionsEnded = arg === "--";
    programIsFile ||= /^(?:--from-file|-[a-zA-Z]*f[a-zA-Z]*)$/.test(arg);
    restAreValues ||= arg === "--args" || arg === "--jsonargs";
    at += VALUE_COUNTS[arg] ?? 0;
    if ((arg === "--slurpfile" || arg === "--rawfile") && at < args.length) values.push(args[at]);
  }
  const program = programIsFile ? undefined : operands.shift();
  return { program, files: [...operands.map((at) => args[at]), ...values] };
}

async function fetchContents(call: Invocation, operands: readonly Operand[]): Promise<Map<string, Bytes>> {
  const found = operands.flatMap(({ name, file }) => (file ? { name, file } : []));
  const texts = await call.files.contents(found.map(({ file }) => file));
  return new Map(found.map(({ name }, at) => [name, texts[at]]));
}

function withOlderDefinitions(program: string): string {
  return Object.entries(OLDER_DEFINITIONS).reduce(
    (text, [name, definition]) => (program.includes(name) ? `${definition} ${text}` : text),
    program,
  );
}

/** Passes jq's messages on, with the true reason and our hints for each file that it could not open. */
function report(call: Invocation, errors: string, unreadable: ReadonlySet<Operand>): void {
  let rest = errors;
  for (const { name, problem } of unreadable) {
    const at = rest.indexOf(`${name}: No such file or directory\n`);
    if (at < 0 || !problem) continue;
    const lineStart = rest.lastIndexOf("\n", at) + 1;
    call.writeError(rest.slice(0, lineStart));
    call.warnOfPath(name, problem, rest.slice(lineStart, at).replace(/^jq: /, "") + name);
    rest = rest.slice(rest.indexOf("\n", at + name.length) + 1);
  }
  call.writeError(rest);
}

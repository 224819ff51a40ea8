import {
  type Command as BashCommand,
  type ExecResult,
  latin1FromBytes,
  type ResolvedCommandContext,
  type ScriptNode,
} from "just-bash";
import { toText } from "../../bytes.js";
import type { FunctionDefinition } from "../state.js";
import { forEachCommand, literalArgv, pipelineOf, quote, statementOf, wordOf } from "../syntax.js";
import { exportedBy } from "./bash-commands.js";

/* just-bash's own `bash` takes no option but -c, and neither it, `env` nor `timeout` exports what it hands on. */

type Context = ResolvedCommandContext;
type Variables = Readonly<Record<string, string>>;

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const STARTUP_OPTIONS = new Set(["--login", "--norc", "--noprofile", "--"]);

function failure(message: string, exitCode: number): ExecResult {
  return { stdout: "", stderr: `${message}\n`, exitCode };
}

async function runChild(context: Context, script: string, variables: Variables, stdin: string) {
  const env = { ...exportedBy(context), ...variables };
  const exported = Object.keys(env).filter((name) => /^[A-Za-z_]/.test(name));
  const exec = context.exec as NonNullable<Context["exec"]>;
  const options = { cwd: context.cwd, env, stdin, stdinKind: "bytes", signal: context.signal } as const;
  const result = await exec(`export ${["PWD", ...exported].join(" ")}; ${script}`, options);
  return { ...result, stdoutKind: "text" as const };
}

const shell = (name: string): BashCommand => ({
  name,
  execute: async (args, context) => {
    if (args[0] === "--help") return original(context, args);
    const operands = [...args];
    let letters = "";
    let settings = "";
    while (/^-./.test(operands[0] ?? "")) {
      const option = operands.shift() as string;
      if (STARTUP_OPTIONS.has(option)) continue;
      if (!/^-[cslaefnuvxC]*o?$/.test(option)) return failure(`${name}: ${option}: invalid option`, 2);
      letters += option;
      if (option.endsWith("o")) settings += `set -o ${quote(operands.shift() ?? "")}; `;
    }
    for (const letter of letters.match(/[aefuvxCn]/g) ?? []) settings += `set -${letter}; `;

    let stdin = latin1FromBytes(context.stdin);
    let script: string | undefined;
    if (letters.includes("c")) {
      script = operands.shift();
      if (script === undefined) return failure(`${name}: -c: option requires an argument`, 2);
    } else if (letters.includes("s") || operands.length === 0 || operands[0] === "-") {
      [script, stdin] = [toText(stdin), ""];
      operands.splice(0, operands[0] === "-" ? 1 : 0, name);
    } else {
      script = await context.fs.readFile(context.fs.resolvePath(context.cwd, operands[0])).catch(() => undefined);
      if (script === undefined) return failure(`${name}: ${operands[0]}: No such file or directory`, 127);
    }
    const [zero = name, ...rest] = operands;
    const all = rest.join(" ");
    const positional = { ...Object.fromEntries([zero, ...rest].entries()), "#": `${rest.length}`, "@": all, "*": all };
    return runChild(context, settings + script, positional, stdin);
  },
});

function original(context: Context, args: string[]): Promise<ExecResult> {
  return (context.origCommand as NonNullable<Context["origCommand"]>)(args);
}

const env: BashCommand = {
  name: "env",
  execute: (args, context) => {
    const start = args.findIndex((arg) => !ASSIGNMENT.test(arg));
    if (start < 0 || args[start].startsWith("-")) return original(context, args);
    const variables = Object.fromEntries(args.slice(0, start).map((arg) => ASSIGNMENT.exec(arg)?.slice(1) ?? []));
    return runChild(context, args.slice(start).map(quote).join(" "), variables, latin1FromBytes(context.stdin));
  },
};

const timeout: BashCommand = {
  name: "timeout",
  execute: (args, context) => {
    const [duration, ...argv] = args;
    if (!/^\d/.test(duration) || argv.length === 0) return original(context, args);
    const exported = Object.entries(context.exportedEnv ?? {}).map((entry) => entry.join("="));
    return original(context, [duration, "env", ...exported, ...argv]);
  },
};

export const CHILD_SHELLS = [shell("bash"), shell("sh"), env, timeout];

/** Gives the functions that a script names in `export -f` to the scripts that it starts. */
export class ExportedFunctions {
  private readonly definitions = new Map<string, FunctionDefinition>();

  /** Call it before the other rewrites, on each script. */
  share(script: ScriptNode): void {
    const inherited = [...this.definitions.values()].map((each) => statementOf(pipelineOf(structuredClone(each))));
    const names = new Set<string>();
    forEachCommand(script, (command) => {
      const [name, flag, ...exported] = literalArgv(command) ?? [];
      if (name !== "export" || flag !== "-f") return;
      for (const each of exported) names.add(each);
      Object.assign(command, { name: wordOf(":"), args: [] });
    });
    forEachCommand(script, (command) => {
      if (command.type === "FunctionDef" && names.has(command.name))
        this.definitions.set(command.name, structuredClone(command));
    });
    script.statements.unshift(...inherited);
  }
}

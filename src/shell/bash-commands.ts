import {
  type Command as BashCommand,
  bytesOutput,
  type ExecResult,
  latin1FromBytes,
  type ResolvedCommandContext,
  stdoutKind,
  textOutput,
  unsafeBytesFromLatin1,
} from "just-bash";
import { isAscii, toBytes, toText } from "../bytes.js";
import { asGrepfsError, GrepfsError } from "../errors.js";
import { Files, type Mounted } from "./files.js";
import type { Hints } from "./hints.js";
import { type Host, invoke, type Outcome, type Run } from "./invocation.js";
import { quote } from "./syntax.js";

/** Set for one command at a time, by `passHints`. */
export const HINTS_VARIABLE = "GREPFS_HINTS";

export type Surroundings = (context: ResolvedCommandContext) => Promise<{ run: Run; mounted: Mounted }>;

/** Our commands in the form that `new Bash({ customCommands })` takes. */
export function toBashCommands(names: Iterable<string>, surroundings: Surroundings): BashCommand[] {
  return Array.from(names, (name) => ({
    name,
    execute: async (args, context) => {
      const found = await surroundings(context).catch(asGrepfsError);
      if (found instanceof GrepfsError) return { stdout: "", stderr: `${name}: ${found.message}\n`, exitCode: 2 };
      const { run, mounted } = found;
      const hints = readHints(context);
      const stdin = () => latin1FromBytes(context.stdin) || (hints.piped ? "" : undefined);
      return toExecResult(await invoke([name, ...args], hostOf(context, run, mounted), { ...hints, stdin }));
    },
  }));
}

function readHints(context: ResolvedCommandContext): Hints {
  const [piped, mergesStderr, lineLimit] = context.env.get(HINTS_VARIABLE)?.split(",") ?? [];
  return {
    piped: piped === "true",
    mergesStderr: mergesStderr === "true",
    lineLimit: lineLimit ? Number(lineLimit) : undefined,
  };
}

export function writeHints({ piped, mergesStderr, lineLimit }: Hints): string {
  return [piped, mergesStderr, lineLimit].join();
}

function hostOf(context: ResolvedCommandContext, run: Run, mounted: Mounted): Host {
  const { exec, origCommand } = context;
  return {
    run,
    files: new Files(mounted, context.cwd),
    variable: (name) => context.env.get(name),
    runInBash: async (argv, stdin, cwd) => {
      const { [HINTS_VARIABLE]: _, ...env } = context.exportedEnv ?? {};
      const options = { cwd, env, stdin, stdinKind: "bytes", signal: context.signal } as const;
      return toOutcome(await (exec as NonNullable<typeof exec>)(argv.map(quote).join(" "), options));
    },
    original: origCommand && (async (args) => toOutcome(await origCommand([...args]))),
  };
}

/** Under `2>&1` just-bash joins stderr to stdout as it is, so the two must then be of one kind. */
function toExecResult({ stdout, stderr, exitCode }: Outcome): ExecResult {
  const output = isAscii(stderr) ? bytesOutput(unsafeBytesFromLatin1(stdout)) : textOutput(toText(stdout));
  return { ...output, stderr, exitCode };
}

export function toOutcome(result: ExecResult): Outcome {
  const { stdout, stderr, exitCode } = result;
  return { stdout: stdoutKind(result) === "bytes" ? stdout : toBytes(stdout), stderr, exitCode };
}

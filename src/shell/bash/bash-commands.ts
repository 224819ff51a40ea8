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
import { type Bytes, isAscii, toBytes, toText } from "../../bytes.js";
import { asGrepfsError, GrepfsError } from "../../errors.js";
import { Files, type Mounted } from "../files.js";
import type { Hints } from "../hints.js";
import { type Host, invoke, type Outcome, type Run } from "../invocation.js";
import { quote } from "../syntax.js";
import type { SharedInput } from "./shared-input.js";
import { restoreStrayBytes, toLosslessText } from "./stray-bytes.js";

/** Set for one command at a time, by `passHints`. */
export const HINTS_VARIABLE = "GREPFS_HINTS";

type Surroundings = (context: ResolvedCommandContext) => Promise<{ run: Run; mounted: Mounted }>;

/** Our commands in the form that `new Bash({ customCommands })` takes. */
export function toBashCommands(
  names: Iterable<string>,
  surroundings: Surroundings,
  input?: SharedInput,
): BashCommand[] {
  return Array.from(names, (name) => ({
    name,
    execute: async (args, context) => {
      const found = await surroundings(context).catch(asGrepfsError);
      if (found instanceof GrepfsError) return { stdout: "", stderr: `${name}: ${found.message}\n`, exitCode: 2 };
      const { run, mounted } = found;
      const hints = readHints(context);
      let taken: Bytes = "";
      const stdin = () => {
        taken = latin1FromBytes(context.stdin);
        return restoreStrayBytes(taken) || (hints.piped ? "" : undefined);
      };
      const argv = [name, ...args];
      const outcome = await invoke(argv, hostOf(context, run, mounted), { ...hints, stdin });
      if (taken && hints.site !== undefined) input?.taken(hints.site, argv, taken, outcome);
      return toExecResult(outcome, hints);
    },
  }));
}

function readHints(context: ResolvedCommandContext): Hints {
  const [piped, mergesStderr, becomesText, lineLimit, site] = context.env.get(HINTS_VARIABLE)?.split(",") ?? [];
  return {
    piped: piped === "true",
    mergesStderr: mergesStderr === "true",
    becomesText: becomesText === "true",
    site: site ? Number(site) : undefined,
    lineLimit: lineLimit ? Number(lineLimit) : undefined,
  };
}

export function writeHints({ piped, mergesStderr, becomesText, lineLimit }: Hints): string {
  return [piped, mergesStderr, becomesText, lineLimit].join();
}

/** The exported variables, without ours. */
export function exportedBy({ exportedEnv = {} }: ResolvedCommandContext): Record<string, string> {
  const { [HINTS_VARIABLE]: _, ...variables } = exportedEnv;
  return variables;
}

function hostOf(context: ResolvedCommandContext, run: Run, mounted: Mounted): Host {
  const { exec, origCommand } = context;
  return {
    run,
    files: new Files(mounted, context.cwd),
    variable: (name) => context.env.get(name),
    runInBash: async (argv, stdin, cwd) => {
      const env = exportedBy(context);
      const options = { cwd, env, stdin, stdinKind: "bytes", signal: context.signal } as const;
      return toOutcome(await (exec as NonNullable<typeof exec>)(argv.map(quote).join(" "), options));
    },
    original: origCommand && (async (args) => toOutcome(await origCommand([...args]))),
  };
}

/** Under `2>&1` just-bash joins stderr to stdout as it is, so the two must then be of one kind. */
function toExecResult({ stdout, stderr, exitCode }: Outcome, { becomesText }: Hints): ExecResult {
  if (becomesText) return { ...textOutput(toLosslessText(stdout)), stderr, exitCode };
  const output = isAscii(stderr) ? bytesOutput(unsafeBytesFromLatin1(stdout)) : textOutput(toText(stdout));
  return { ...output, stderr, exitCode };
}

export function toOutcome(result: ExecResult): Outcome {
  const { stdout, stderr, exitCode } = result;
  return { stdout: stdoutKind(result) === "bytes" ? stdout : restoreStrayBytes(toBytes(stdout)), stderr, exitCode };
}

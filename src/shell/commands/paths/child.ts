import type { Bytes } from "../../../bytes.js";
import { adviceFor, isNotFound } from "../../advice.js";
import { PROBLEMS } from "../../fs/errno.js";
import type { Invocation } from "../../invocation.js";

/*
 * How xargs and find run other commands.
 */

const IGNORES_CONTENT = new Set(
  "[ basename chmod dirname du echo false find ls mkdir mv printf readlink realpath rm stat test touch tree true".split(
    " ",
  ),
);

export function readsContent([name, ...args]: readonly string[]): boolean {
  if (name !== "sh" && name !== "bash") return !IGNORES_CONTENT.has(name);
  if (args[0] !== "-c" || !args[1] || args[1].includes("<")) return true;
  const commandNames = args[1].matchAll(/(?:^|[;&|(`\n])[ \t]*([^\s;&|()`]+)/g);
  return [...commandNames].some(([, inner]) => !IGNORES_CONTENT.has(inner));
}

interface ChildOptions {
  /** The command's name as the message shows it when there is no such command. */
  readonly shownName: string;
  readonly stdin?: Bytes;
  readonly cwd?: string;
}

/** Passes the command's output on and gives its exit code, or undefined if there is no such command. */
export async function runChild(call: Invocation, argv: string[], options: ChildOptions): Promise<number | undefined> {
  const [name] = argv;
  const outcome = await call.spawn(argv, options.stdin, options.cwd);
  if (outcome.exitCode !== 127 || !isNotFound(name, outcome.stderr)) return call.relay(outcome);
  call.warn(`${options.shownName}: ${PROBLEMS.ENOENT}`);
  call.writeError(adviceFor(name));
  return undefined;
}

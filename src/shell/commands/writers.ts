import { toText } from "../../bytes.js";
import { ArgumentParser } from "../arguments.js";
import { isDocument } from "../files.js";
import { PROBLEMS, problemOf } from "../fs/errno.js";
import type { Command, Host, Invocation } from "../invocation.js";

const ANY_PROBLEM = Object.values(PROBLEMS).join("|");
const QUOTED_ERROR = new RegExp(`(?:E[A-Z]+: |bash: .*: )(${ANY_PROBLEM})(?:, \\w+ '.*')?$`, "gm");

/** just-bash's own command, except that it names the cause as GNU does, and not the filesystem's whole error. */
export async function withPlainErrors(call: Invocation, args = call.args): Promise<number> {
  const outcome = await (call.host.original as NonNullable<Host["original"]>)(args);
  return call.relay({ ...outcome, stderr: outcome.stderr.replace(QUOTED_ERROR, "$1") });
}

/** For commands that would hide the refusal: `rm -f` says nothing, and chmod calls the file missing. */
function refusingDocuments(action: string, otherOperands: number): Command {
  return async (call) => {
    const operands = call.args.filter((arg) => !arg.startsWith("-"));
    const entries = await call.files.lookupAll(operands);
    const refused = new Set(operands.filter((_, at) => typeof entries[at] !== "string" && isDocument(entries[at])));
    for (const path of refused) call.warn(`${action} '${path}': ${PROBLEMS.EROFS}`);
    if (refused.size === 0) return withPlainErrors(call);
    const isLeft = (arg: string) => !refused.has(arg);
    if (operands.filter(isLeft).length > otherOperands) await withPlainErrors(call, call.args.filter(isLeft));
    return 1;
  };
}

export const rm = refusingDocuments("cannot remove", 0);
export const chmod = refusingDocuments("changing permissions of", 1);

const TEE = new ArgumentParser({ append: "-a --append", ignoreInterrupts: "-i --ignore-interrupts", help: "--help" });

export const tee: Command = async (call) => {
  const args = TEE.parse(call.args);
  if (args.has("help")) {
    call.write(
      "Usage: tee [-a] [FILE]...\nCopy standard input to each FILE, and to standard output. Only /tmp is writable.\n",
    );
    return 0;
  }
  const input = call.plumbing.stdin() ?? "";
  const { fs } = call.files;
  let exitCode = 0;
  for (const operand of args.operands) {
    const path = call.files.resolve(operand);
    try {
      if (path === "/dev/stderr") call.writeError(toText(input));
      else if (path === "/dev/stdout") call.write(input);
      else await (args.has("append") ? fs.appendFile(path, input, "binary") : fs.writeFile(path, input, "binary"));
    } catch (error) {
      const problem = problemOf(error);
      if (!problem) throw error;
      call.warn(`${operand}: ${problem}`);
      exitCode = 1;
    }
  }
  call.write(input);
  return exitCode;
};

import { toText } from "../../bytes.js";
import { ArgumentParser } from "../arguments.js";
import { PROBLEMS, problemOf } from "../fs/errno.js";
import type { Command, Invocation } from "../invocation.js";

const ANY_PROBLEM = Object.values(PROBLEMS).join("|");
const QUOTED_ERROR = new RegExp(`(?:E[A-Z]+: |bash: .*: )(${ANY_PROBLEM})(?:, \\w+ '.*')?$`, "gm");

/** touch, rm, mkdir and the like are just-bash's, which quote the filesystem's whole error where GNU names the cause. */
export const withPlainErrors: Command = async (call) => {
  const outcome = await (call.host.original as NonNullable<Invocation["host"]["original"]>)(call.args);
  return call.relay({ ...outcome, stderr: outcome.stderr.replace(QUOTED_ERROR, "$1") });
};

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

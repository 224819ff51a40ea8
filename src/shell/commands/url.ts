import { toBytes } from "../../bytes.js";
import { invalid } from "../../errors.js";
import { ArgumentParser } from "../arguments.js";
import { PROBLEMS } from "../fs/errno.js";
import type { Command } from "../invocation.js";

const PARSER = new ArgumentParser({ help: "--help" });

const HELP = `Usage: url FILE...
Print the web address of each document, for citing. With several files, each line is FILE, a tab and the address.
`;

export const url: Command = async (call) => {
  const args = PARSER.parse(call.args);
  if (args.has("help")) {
    call.write(HELP);
    return 0;
  }
  const paths = args.operands;
  if (paths.length === 0) throw invalid("missing operand");
  let exitCode = 0;
  for (const [at, entry] of (await call.files.lookupAll(paths)).entries()) {
    await call.deadline.pause();
    if (typeof entry !== "string" && entry.kind === "file" && entry.url !== undefined) {
      call.write(toBytes(`${paths.length > 1 ? `${paths[at]}\t` : ""}${entry.url}\n`));
      continue;
    }
    exitCode = 1;
    if (typeof entry === "string") call.warnOfPath(paths[at], entry);
    else call.warn(`${paths[at]}: ${entry.kind === "file" ? "has no web address: cite its path" : PROBLEMS.EISDIR}`);
  }
  return exitCode;
};

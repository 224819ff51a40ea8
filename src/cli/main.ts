#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { addExec } from "./commands/exec.js";
import { addIndex } from "./commands/index.js";
import { addMcp } from "./commands/mcp.js";
import { addServe } from "./commands/serve.js";
import { addShell } from "./commands/shell.js";
import { addToken } from "./commands/token.js";
import { addUpkeep } from "./commands/upkeep.js";
import { FAILURE, reportError } from "./report.js";

/** As a shell reports a program that SIGPIPE ended. */
const BROKEN_PIPE = 141;

for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") process.exit(BROKEN_PIPE);
    if (stream === process.stdout) reportError(error);
    process.exit(FAILURE);
  });
}

const { version, description } = createRequire(import.meta.url)("../../package.json");
const program = new Command("grepfs")
  .description(description)
  .version(version)
  .showHelpAfterError("(add --help for usage)")
  .exitOverride();
// Each file under commands/ only declares its command, and loads the work with import() when it is chosen.
for (const add of [addIndex, addExec, addShell, addServe, addMcp, addToken, addUpkeep]) add(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) reportError(error);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : FAILURE;
}

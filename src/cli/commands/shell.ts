import type { Command } from "commander";
import { addSessionFlags, addSourceFlags, storeCommand } from "../options.js";

const KEYS = `
Tab completes a path, Up recalls a line, Ctrl-C cancels the running command and Ctrl-D leaves.`;

export function addShell(program: Command): void {
  addSourceFlags(addSessionFlags(storeCommand(program, "shell")))
    .description("open an interactive shell on the documents")
    .argument("[folder]", "index this first")
    .addHelpText("after", KEYS)
    .action(async (folder, flags) => (await import("../actions/shell.js")).runShell(folder, flags));
}

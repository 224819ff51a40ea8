import type { Command } from "commander";
import { addSessionFlags, storeCommand } from "../options.js";

const EXAMPLES = `
Examples:
  grepfs exec 'grep -rn oauth . | head'
  grepfs exec 'ls internal' --groups staff
  grepfs exec 'grep -rlFf - .' < words.txt`;

export function addExec(program: Command): void {
  addSessionFlags(storeCommand(program, "exec"))
    .description("run one script, and pass on its output and exit code")
    .argument("<script>", "bash, quoted as one argument")
    .option("--stdin", "read standard input even for rg with no path, which otherwise searches the files")
    .addHelpText("after", EXAMPLES)
    .action(async (script, flags) => (await import("../actions/exec.js")).runExec(script, flags));
}

import type { Command } from "commander";
import { addSourceFlags, storeCommand } from "../options.js";

const EXAMPLES = `
Examples:
  grepfs index ./docs --access access.yaml
  grepfs index ./docs --embed local
  grepfs index ./docs --watch
  grepfs index https://github.com/acme/site.git --ref v2 --subfolder docs
  grepfs index https://docs.example.com/llms-full.txt`;

export function addIndex(program: Command): void {
  const command = storeCommand(program, "index")
    .description("publish a source as the workspace's next snapshot")
    .argument("<source>", "a folder, a git URL, or an llms.txt or llms-full.txt (file or URL)")
    .option("--watch", "keep running, and publish each change to the folder")
    .option("--json", "print the whole summary as one line of JSON");
  addSourceFlags(command)
    .option("--ref <ref>", "the branch, tag or commit of a git source")
    .option("--subfolder <path>", "the part of the source to index")
    .option("--rebuild", "store all content anew, to mend a damaged store")
    .addHelpText("after", EXAMPLES)
    .action(async (source, flags) => (await import("../actions/index.js")).runIndex(source, flags));
}

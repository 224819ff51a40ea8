import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Bash } from "just-bash";
import { listFiles } from "../corpus.mjs";

/** Stock just-bash with every file in memory. */
export function open(folder) {
  const files = listFiles(folder).map((path) => [`/docs/${path}`, readFileSync(join(folder, path))]);
  const bash = new Bash({ files: Object.fromEntries(files), cwd: "/docs" });
  return (script) => bash.exec(script);
}

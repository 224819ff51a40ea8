import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { MountMode, RAMResource, Workspace } from "@struktoai/mirage-node";
import { listFiles } from "../corpus.mjs";

/** Mirage with every file in a RAM mount. */
export async function open(folder) {
  const workspace = new Workspace({ "/docs": new RAMResource() }, { mode: MountMode.WRITE });
  const paths = listFiles(folder);
  for (const parent of new Set(paths.map(dirname))) await workspace.execute(`mkdir -p '${join("/docs", parent)}'`);
  for (const path of paths) await workspace.fs.writeFile(`/docs/${path}`, readFileSync(join(folder, path)));
  await workspace.execute("cd /docs");
  return async (script) => {
    const { stdoutText, exitCode } = await workspace.execute(script);
    return { stdout: stdoutText, exitCode };
  };
}

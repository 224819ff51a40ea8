import type { Command, IFileSystem } from "just-bash";
import { noCost } from "../backend/backend.js";
import { Deadline } from "../deadline.js";
import { toBashCommands } from "../shell/bash/bash-commands.js";
import { COMMANDS } from "../shell/commands/registry.js";
import { DocumentFs } from "../shell/fs/document-fs.js";
import { currentDocuments, type Reader } from "./reader.js";

/** One caller's view of a workspace, in parts for a `Bash` of your own. */
export interface Mount {
  /** Read-only. Mount it in a `MountableFs` at the path given to `workspace.mount`. */
  readonly fs: IFileSystem;
  /** For `customCommands`. They use the tree and the index under that path, and your filesystem elsewhere. */
  readonly commands: Command[];
}

export async function createMount(reader: Reader): Promise<Mount> {
  const { mount, limits } = reader;
  const current = () => currentDocuments(reader, noCost());
  return {
    fs: new DocumentFs(await current(), current),
    commands: toBashCommands(COMMANDS.keys(), async ({ fs, signal }) => ({
      run: { commands: COMMANDS, deadline: new Deadline(limits.timeoutMs, signal), outputBytes: limits.outputBytes },
      mounted: { documents: await current(), mount, fs },
    })),
  };
}

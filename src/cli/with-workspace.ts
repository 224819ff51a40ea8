import { openWorkspace, type Workspace, type WorkspaceOptions } from "../workspace.js";
import { embedOf, type StoreFlags } from "./options.js";

/** Opens the workspace that the flags name, runs `work`, and closes it. main.ts reports whatever is thrown. */
export async function withWorkspace<Result>(
  flags: StoreFlags,
  options: Omit<WorkspaceOptions, "store" | "name">,
  work: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  // A mistyped path must not leave an empty store behind, so creating one is for the commands that ask.
  const workspace = await openWorkspace({
    create: false,
    ...options,
    store: flags.store,
    name: flags.workspace,
    embed: embedOf(flags),
  });
  try {
    return await work(workspace);
  } finally {
    await workspace.close();
  }
}

/** Resolves on Ctrl-C or SIGTERM, for a command that runs until it is stopped. A second signal kills as usual. */
export function untilStopped(): Promise<void> {
  return new Promise((resolve) => {
    const stop = () => {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve();
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
}

import { type GateOptions, openGate } from "../gate/gate.js";
import type { Workspace } from "../workspace.js";
import { listenSsh } from "./listen.js";
import type { SshListener, SshOptions } from "./options.js";

export type { SshLimits, SshListener, SshOptions } from "./options.js";

/**
 * Serves a workspace over SSH. Its callers are isolated from each other, however the workspace was opened.
 *
 * ```ts
 * const server = await serveSsh(workspace, { port: 2222, secret: process.env.GREPFS_SECRET });
 * ```
 */
export async function serveSsh(workspace: Workspace, options: SshOptions & GateOptions = {}): Promise<SshListener> {
  const gate = await openGate(workspace, options);
  const listener = await listenSsh(gate, options);
  return { ...listener, close: (graceMs) => listener.close(graceMs).then(() => gate.close()) };
}

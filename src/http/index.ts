import { openGate } from "../gate/gate.js";
import type { Workspace } from "../workspace.js";
import { type Handler, handlerOf } from "./app.js";
import type { HandlerOptions } from "./options.js";

export type { AuthOptions, JwksOptions } from "../auth/options.js";
export type { Audit, AuditEvent } from "../gate/audit.js";
export type { ServerLimits } from "../gate/limits.js";
export type { Handler } from "./app.js";
export { type Listener, type ListenOptions, listen } from "./listen.js";
export type { HandlerOptions, Peer } from "./options.js";

/**
 * AFI, `POST /exec` and MCP as one fetch handler. Its callers are isolated from each other, however the workspace was opened.
 *
 * ```ts
 * const handler = await createHandler(workspace, { secret: process.env.GREPFS_SECRET });
 * const response = await handler.fetch(request, { address });
 * ```
 */
export async function createHandler(workspace: Workspace, options: HandlerOptions = {}): Promise<Handler> {
  return handlerOf(await openGate(workspace, options), options);
}

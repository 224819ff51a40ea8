import type { Server } from "@modelcontextprotocol/server";
import { DEFAULT_SERVER_LIMITS } from "../gate/limits.js";
import type { CallerOptions } from "../session/caller.js";
import type { Workspace } from "../workspace.js";
import type { McpOptions } from "./options.js";
import { serverFactory } from "./server.js";

export type { McpOptions };

export interface McpServerOptions extends McpOptions {
  /** Default: anonymous. */
  readonly caller?: CallerOptions;
}

/**
 * An MCP server for one caller, with one lasting, isolated shell. Connect it to any transport of the SDK.
 *
 * ```ts
 * serveStdio(() => createMcpServer(workspace, { caller: { groups: ["staff"] } }));
 * ```
 */
export async function createMcpServer(workspace: Workspace, options: McpServerOptions = {}): Promise<Server> {
  const newSession = await workspace.serverSessions(DEFAULT_SERVER_LIMITS.outputBytes, undefined);
  return serverFactory(options)({
    session: newSession(options.caller),
    keepsState: true,
    guard: (_, __, work) => work(),
  });
}

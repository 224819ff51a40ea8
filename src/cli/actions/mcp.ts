import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createMcpServer, type McpOptions } from "../../mcp/index.js";
import type { SessionFlags } from "../options.js";
import { callerOf, sessionOptionsOf } from "../session-io.js";
import { untilStopped, withWorkspace } from "../with-workspace.js";

export function runMcp(flags: SessionFlags & McpOptions): Promise<void> {
  return withWorkspace(flags, { ...sessionOptionsOf(flags), isolate: true }, async (workspace) => {
    const { dottedNames, maxOutputChars } = flags;
    const caller = callerOf(flags);
    // A wrong store or workspace should stop the launch, where the client shows the message.
    await (await workspace.session(caller)).afi.manifest();
    const server = serveStdio(() => createMcpServer(workspace, { caller, dottedNames, maxOutputChars }), {
      onerror: (error) => process.stderr.write(`grepfs: ${error.message}\n`),
    });
    await Promise.race([untilStopped(), once(process.stdin, "end")]);
    await server.close();
  });
}

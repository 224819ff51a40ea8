import { createMcpHandler, type McpHttpHandler, type Server } from "@modelcontextprotocol/server";
import type { Visitor } from "../auth/authenticate.js";
import type { Gate } from "../gate/gate.js";
import type { McpOptions } from "./options.js";
import { type Connection, serverFactory } from "./server.js";

/** MCP over Streamable HTTP. It keeps nothing between requests, so any replica can answer any of them. */
export class McpEndpoint {
  private readonly handler: McpHttpHandler;
  private readonly newServer: (connection: Connection) => Server;

  constructor(
    private readonly gate: Gate,
    options: McpOptions,
  ) {
    this.newServer = serverFactory(options);
    this.handler = createMcpHandler(({ authInfo }) => authInfo?.extra?.server as Server);
  }

  /** `message` is the request's parsed body. */
  answer(request: Request, message: Record<string, unknown>, visitor: Visitor): Promise<Response> {
    const { gate } = this;
    const server = this.newServer({
      session: gate.session(visitor),
      keepsState: false,
      guard: (call, signal, work) => gate.run(visitor, call, signal, work),
    });
    const authInfo = { token: "", clientId: visitor.id, scopes: [], extra: { server } };
    const serve = () => this.handler.fetch(request, { parsedBody: message, authInfo });
    // A tool call passes the gate further in, where AFI wants a refusal to be a tool's error.
    if (message.method === "tools/call") return serve();
    return gate.run(visitor, { door: "mcp", operation: "protocol" }, request.signal, serve);
  }

  close(): Promise<void> {
    return this.handler.close();
  }
}

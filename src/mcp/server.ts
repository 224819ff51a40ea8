import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  Server,
  type Tool,
} from "@modelcontextprotocol/server";
import { asAfiError, errorBody } from "../afi/errors.js";
import type { Call } from "../gate/audit.js";
import { toBudget } from "../session/budget.js";
import { describeShell } from "../session/describe.js";
import type { Session } from "../session/session.js";
import { packageVersion } from "../version.js";
import type { McpOptions } from "./options.js";
import { AFI_TOOLS, type Arguments, BASH, jsonResult, type ToolSpec } from "./tools.js";

const ANNOTATIONS = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
const MANIFEST = { uri: "afi://manifest.json", mimeType: "application/json" };

/** Whom one server serves. */
export interface Connection {
  readonly session: Session;
  readonly keepsState: boolean;
  /** Wraps each tool call, for limits and the audit log. */
  guard(call: Call, signal: AbortSignal, work: () => Promise<CallToolResult>): Promise<CallToolResult>;
}

/**
 * Over HTTP the SDK wants a new server for each request. Its low-level `Server` makes that cheap, where `McpServer` would
 * convert every tool's schema each time.
 */
export function serverFactory({ dottedNames, maxOutputChars }: McpOptions): (connection: Connection) => Server {
  const budget = toBudget(maxOutputChars);
  const identity = { name: "grepfs", version: packageVersion() };
  const tools = new Map<string, ToolSpec>([["bash", BASH]]);
  for (const tool of AFI_TOOLS) tools.set(`afi${dottedNames ? "." : "_"}${tool.operation}`, tool);

  return (connection) => {
    const { session, keepsState } = connection;
    const server = new Server(identity, { capabilities: { tools: {}, resources: {} } });
    server.setRequestHandler("tools/list", async () => {
      const shell = await describeShell(session, { keepsState });
      return { tools: [...tools].map(([name, tool]) => declare(name, tool, shell)) };
    });
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
      const tool = tools.get(params.name);
      if (tool)
        return callTool(tool, (params.arguments ?? {}) as object as Arguments, connection, mcpReq.signal, budget);
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `no such tool: use ${[...tools.keys()].join(", ")}`);
    });
    server.setRequestHandler("resources/list", () => ({ resources: [{ ...MANIFEST, name: "AFI manifest" }] }));
    server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
    server.setRequestHandler("resources/read", async ({ params }) => {
      if (params.uri !== MANIFEST.uri) throw new ResourceNotFoundError(params.uri);
      return { contents: [{ ...MANIFEST, text: JSON.stringify(await session.afi.manifest()) }] };
    });
    return server;
  };
}

function declare(name: string, { description, properties, required }: ToolSpec, shell: string): Tool {
  const inputSchema = { type: "object", properties, required } as const;
  return { name, description: description ?? shell, inputSchema, annotations: ANNOTATIONS };
}

async function callTool(
  tool: ToolSpec,
  args: Arguments,
  { session, guard }: Connection,
  signal: AbortSignal,
  budget: number,
): Promise<CallToolResult> {
  const path = typeof args.path === "string" ? args.path : undefined;
  const call: Call = { door: "mcp", operation: tool.operation, path };
  try {
    return await guard(call, signal, async () => {
      const result = await tool.run(args, { session, signal, budget, call });
      call.bytes = result.content[0].type === "text" ? Buffer.byteLength(result.content[0].text) : 0;
      return result;
    });
  } catch (error) {
    return { ...jsonResult(errorBody(tool === BASH ? error : asAfiError(error))), isError: true };
  }
}

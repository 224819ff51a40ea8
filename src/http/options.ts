import type { GateOptions } from "../gate/gate.js";
import type { McpOptions } from "../mcp/options.js";

export interface HttpOptions extends McpOptions {
  /** Host names to answer to, beside `localhost` and IP addresses. "*" allows any. */
  readonly allowedHosts?: readonly string[];
  /** Other sites whose pages may call the server, such as "https://app.example.com". "*" allows any. */
  readonly allowedOrigins?: readonly string[];
  /** How many proxies of yours add to `X-Forwarded-For`. Default 0, which ignores that header. */
  readonly trustedProxies?: number;
  /** False leaves out the web terminal at `/`. */
  readonly terminal?: boolean;
}

export interface HandlerOptions extends GateOptions, HttpOptions {}

/** What a server knows of a request's connection. @hono/node-server passes `incoming` by itself. */
export interface Peer {
  readonly address?: string;
  /** Resolves when the answer has left, or the client has. A large answer keeps its caller's turn until then. */
  readonly sent?: Promise<unknown>;
  readonly incoming?: { readonly socket: { readonly remoteAddress?: string } };
}

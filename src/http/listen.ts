import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, type Http2Bindings, type HttpBindings } from "@hono/node-server";
import { GrepfsError, messageOf } from "../errors.js";
import type { Handler } from "./app.js";
import { errorResponse } from "./responses.js";

/** Longer than the usual load balancer's, so that it never sends on a connection that we are closing. */
const KEEP_ALIVE_MS = 65_000;
const REQUEST_TIMEOUT_MS = 30_000;

export interface ListenOptions {
  /** 0 picks a free one. Default 8080. */
  readonly port?: number;
  /** Default "127.0.0.1". */
  readonly host?: string;
  /** Lets Hono replace the process's `Request` and `Response` with faster ones. Default false. */
  readonly replaceGlobals?: boolean;
}

export interface Listener {
  readonly url: string;
  /** Takes no more connections, lets requests finish for up to `graceMs` (default 10 s), and then cancels the rest. */
  close(graceMs?: number): Promise<void>;
}

/** Serves a handler with Node's HTTP server. */
export async function listen(
  handler: Handler,
  { port = 8080, host = "127.0.0.1", replaceGlobals = false }: ListenOptions = {},
): Promise<Listener> {
  const answer = getRequestListener(fetchFor(handler), {
    overrideGlobalObjects: replaceGlobals,
    // Its own clean-up cuts the connection, on which the client may by then have sent its next request.
    autoCleanupIncoming: false,
    errorHandler: (cause) => errorResponse(new GrepfsError("invalid_input", `bad request: ${messageOf(cause)}`)),
  });
  const open = new Set<ServerResponse>();
  const timeouts = {
    keepAliveTimeout: KEEP_ALIVE_MS,
    requestTimeout: REQUEST_TIMEOUT_MS,
    headersTimeout: REQUEST_TIMEOUT_MS,
  };
  const server = createServer(timeouts, (request, response) => {
    open.add(response);
    response.setTimeout(REQUEST_TIMEOUT_MS, () => response.headersSent && response.destroy());
    response.once("close", () => {
      open.delete(response);
      // Discards the rest of a body that was refused.
      request.removeAllListeners("data").resume();
      if (!server.listening && open.size === 0) server.closeAllConnections();
    });
    void answer(request, response);
  });
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    throw new GrepfsError("invalid_input", `cannot listen: ${messageOf(cause)}. Choose another port or host`, {
      cause,
    });
  }
  const { address, family, port: bound } = server.address() as AddressInfo;
  return {
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${bound}`,
    async close(graceMs = 10_000) {
      const closed = new Promise((resolve) => server.close(resolve));
      const timer = setTimeout(() => server.closeAllConnections(), open.size === 0 ? 0 : graceMs);
      await Promise.all([handler.close(), closed]);
      clearTimeout(timer);
    },
  };
}

function fetchFor(handler: Handler) {
  return (request: Request, { incoming, outgoing }: HttpBindings | Http2Bindings) =>
    handler.fetch(request, { incoming, sent: new Promise((resolve) => outgoing.once("close", resolve)) });
}

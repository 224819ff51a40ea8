import { Hono } from "hono";
import { GrepfsError } from "../errors.js";
import type { Gate } from "../gate/gate.js";
import { McpEndpoint } from "../mcp/endpoint.js";
import { addAfiRoutes } from "./afi-routes.js";
import { readJson } from "./body.js";
import { type Env, HttpDoor } from "./door.js";
import { exec } from "./exec-route.js";
import type { HttpOptions, Peer } from "./options.js";
import { checkHostAndOrigin } from "./origins.js";
import { errorResponse, JSON_TYPE, respond } from "./responses.js";
import { addTerminal } from "./terminal/terminal.js";

/** Reading an MCP message of this size costs no more than refusing it. A larger one waits for its caller's turn. */
const SMALL_BODY_BYTES = 16 * 1024;

export interface Handler {
  /** Pass the client's address, or all anonymous callers share one allowance. */
  fetch(request: Request, peer?: Peer): Promise<Response>;
  /** Refuses new requests, and resolves when the others have ended. The workspace stays open. */
  close(): Promise<void>;
}

export function handlerOf(gate: Gate, options: HttpOptions): Handler {
  const { trustedProxies = 0 } = options;
  if (!Number.isInteger(trustedProxies) || trustedProxies < 0) {
    throw new GrepfsError("invalid_input", "trustedProxies must be the number of proxies in front of the server");
  }
  const door = new HttpDoor(gate, trustedProxies);
  const mcp = new McpEndpoint(gate, options);
  const app = new Hono<Env>();

  // Before the Host check, since a load balancer's probe may use any name.
  app.get("/health", async () => {
    const isHealthy = await gate.isHealthy();
    return respond(JSON.stringify({ status: isHealthy ? "ok" : "unavailable" }), JSON_TYPE, isHealthy ? 200 : 503);
  });
  app.use(checkHostAndOrigin(options));
  app.get("/metrics", () => respond(gate.printMetrics(), { "content-type": "text/plain; version=0.0.4" }));
  addAfiRoutes(app, door);
  if (options.terminal !== false) addTerminal(app, door);
  app.post(
    "/exec",
    door.route("exec", (exchange) => exec(gate, exchange)),
  );
  app.post("/mcp", async (context) => {
    const request = context.req.raw;
    const call = { door: "mcp", operation: "protocol" };
    const visitor = await door.admit(context, call);
    const read = () => readJson(request, gate.limits.requestBytes);
    const isSmall = Number(context.req.header("content-length") ?? Infinity) <= SMALL_BODY_BYTES;
    return mcp.answer(request, await (isSmall ? read() : gate.run(visitor, call, request.signal, read)), visitor);
  });
  for (const path of ["/exec", "/mcp"]) {
    app.all(path, () => errorResponse(new GrepfsError("unsupported", `${path} takes only POST`)));
  }
  app.notFound(() =>
    errorResponse(new GrepfsError("not_found", `no such route: see /exec, /mcp and /afi/list?path=/`)),
  );
  app.onError((error) => errorResponse(error));

  return {
    fetch: async (request, peer) => app.fetch(request, peer),
    async close() {
      await gate.close();
      await mcp.close();
    },
  };
}

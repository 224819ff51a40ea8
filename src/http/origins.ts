import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import { GrepfsError } from "../errors.js";
import type { HttpOptions } from "./options.js";
import { errorResponse } from "./responses.js";

const FORBIDDEN = 403;
const CROSS_ORIGIN = cors({
  allowMethods: ["GET", "POST"],
  exposeHeaders: ["Content-Range", "Accept-Ranges", "Retry-After", "WWW-Authenticate", "X-AFI-EOF"],
  maxAge: 600,
});

/**
 * Keeps other sites' pages out. Such a page either sends its own Origin, or points its own host name at this server,
 * which it cannot do with an IP address.
 */
export function checkHostAndOrigin({ allowedHosts = [], allowedOrigins = [] }: HttpOptions): MiddlewareHandler {
  const hosts = new Set([
    "localhost",
    ...listOf("allowed host", allowedHosts, (host) => parse(`http://${host}`)?.hostname),
  ]);
  const origins = new Set(listOf("allowed origin", allowedOrigins, (origin) => parse(origin)?.origin));
  return async (context, next) => {
    const host = context.req.header("host") ?? new URL(context.req.url).host;
    const name = host.replace(/:\d*$/, "").toLowerCase();
    if (!hosts.has(name) && !hosts.has("*") && !isIP(name.replace(/^\[|\]$/g, ""))) {
      return refuse(`this server does not answer to the name ${name}: add it with --allow-host or allowedHosts`);
    }
    const origin = context.req.header("origin");
    if (origin === undefined || parse(origin)?.host === host.toLowerCase()) return next();
    if (origins.has(origin) || origins.has("*")) return CROSS_ORIGIN(context, next);
    return refuse(`pages from ${origin} may not call this server: add it with --allow-origin or allowedOrigins`);
  };
}

function parse(url: string): URL | undefined {
  return URL.canParse(url) && /^https?:\/\/(?!https?:)/i.test(url) ? new URL(url) : undefined;
}

function listOf(what: string, given: readonly string[], normalise: (item: string) => string | undefined): string[] {
  return [given].flat().map((item) => {
    const normal = item === "*" ? item : normalise(item);
    if (normal) return normal;
    const forms = "a host is like docs.example.com, and an origin like https://docs.example.com";
    throw new GrepfsError("invalid_input", `${JSON.stringify(item)} is not valid as an ${what}: ${forms}`);
  });
}

function refuse(message: string): Response {
  return errorResponse(new GrepfsError("unauthorized", message), FORBIDDEN);
}

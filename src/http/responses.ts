import { errorBody } from "../afi/errors.js";
import type { ErrorCode } from "../errors.js";

/** Answers depend on the caller, so no cache may keep them, and a stored page must never run as one of ours. */
const SAFE_HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "sandbox; default-src 'none'",
  "x-content-type-options": "nosniff",
};

const STATUS: Partial<Record<ErrorCode, number>> = {
  invalid_input: 400,
  unauthorized: 401,
  not_found: 404,
  invalid_path: 404,
  unsupported: 405,
  limit_exceeded: 413,
  rate_limited: 429,
  closed: 503,
};

export function respond(
  body: string | ReadableStream | Uint8Array,
  headers: Record<string, string>,
  status = 200,
): Response {
  return new Response(body, { status, headers: { ...SAFE_HEADERS, ...headers } });
}

export const JSON_TYPE = { "content-type": "application/json" };

export function errorResponse(error: unknown, status?: number): Response {
  const body = errorBody(error);
  const headers: Record<string, string> = { ...JSON_TYPE };
  if (body.retry_after) headers["retry-after"] = String(body.retry_after);
  if (body.code === "unauthorized") headers["www-authenticate"] = 'Bearer realm="grepfs"';
  return respond(JSON.stringify(body), headers, status ?? STATUS[body.code] ?? 500);
}

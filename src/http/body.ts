import { GrepfsError, messageOf } from "../errors.js";

/** No request has many, and `JSON.parse` cannot pause among them. */
const MAX_VALUES = 10_000;

/** The request's JSON object, whatever its Content-Type says. A body over the limit is refused before it is all read. */
export async function readJson(request: Request, maxBytes: number): Promise<Record<string, unknown>> {
  let value: unknown;
  try {
    const text = await readText(request, maxBytes);
    if (text.length > MAX_VALUES && countValues(text) > MAX_VALUES) {
      throw new GrepfsError("limit_exceeded", `the request is over the limit of ${MAX_VALUES} JSON values`);
    }
    value = JSON.parse(text);
  } catch (cause) {
    if (cause instanceof GrepfsError) throw cause;
    throw new GrepfsError("invalid_input", `the body is not JSON: ${messageOf(cause)}`);
  }
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as Record<string, unknown>;
  throw new GrepfsError("invalid_input", "the body must be one JSON object");
}

/** Each comma or opening bracket outside a string brings one. */
function countValues(json: string): number {
  let count = 0;
  for (let at = 0, inString = false; at < json.length && count <= MAX_VALUES; at++) {
    const char = json[at];
    if (char === "\\") at++;
    else if (char === '"') inString = !inString;
    else if (!inString && (char === "," || char === "[" || char === "{")) count++;
  }
  return count;
}

async function readText(request: Request, maxBytes: number): Promise<string> {
  const check = (bytes: number) => {
    if (bytes > maxBytes) throw new GrepfsError("limit_exceeded", `the request is over the limit of ${maxBytes} bytes`);
  };
  const declared = request.headers.get("content-length");
  if (declared !== null) {
    check(Number(declared));
    return request.text();
  }
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    check(bytes);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

import { GrepfsError, messageOf } from "../errors.js";

/** The request's JSON object, whatever its Content-Type says. A body over the limit is refused before it is all read. */
export async function readJson(request: Request, maxBytes: number): Promise<Record<string, unknown>> {
  let value: unknown;
  try {
    value = JSON.parse(await readText(request, maxBytes));
  } catch (cause) {
    if (cause instanceof GrepfsError) throw cause;
    throw new GrepfsError("invalid_input", `the body is not JSON: ${messageOf(cause)}`);
  }
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as Record<string, unknown>;
  throw new GrepfsError("invalid_input", "the body must be one JSON object");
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

import { unescape as percentDecode } from "node:querystring";
import { asBuffer } from "../bytes.js";
import { type ErrorCode, GrepfsError } from "../errors.js";
import type { Pointer } from "../tree/entry.js";
import type { LazyOptions, ResolvedContent } from "./options.js";

const MAX_REDIRECTS = 5;

/** A reason in our own words. Any other error may quote the URL or the key, which agents must not see. */
class Refusal extends Error {
  constructor(
    reason: string,
    readonly errorCode: ErrorCode = "store_failed",
  ) {
    super(reason);
  }
}

/** The whole content, or an error that names only the file. */
export async function fetchPointer(path: string, pointer: Pointer, settings: Required<LazyOptions>): Promise<Buffer> {
  const { resolvers, maxBytes, timeoutMs } = settings;
  const request = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  // A race, because a resolver may ignore its signal.
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Refusal(`it did not arrive within ${timeoutMs / 1000} s`)), timeoutMs);
  });
  try {
    const content = resolve(pointer, resolvers, request.signal).then((found) =>
      collect(found, maxBytes, request.signal),
    );
    return await Promise.race([expiry, content]);
  } catch (error) {
    const { errorCode, message } = error instanceof Refusal ? error : refusalFor(error, pointer);
    throw new GrepfsError(errorCode, `cannot fetch ${path}: ${message}`);
  } finally {
    clearTimeout(timer);
    request.abort();
  }
}

function refusalFor(error: unknown, pointer: Pointer): Refusal {
  if ("resolver" in pointer) return new Refusal(`its resolver "${pointer.resolver}" failed`);
  const code = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code;
  return new Refusal(code ? `the request failed (${code})` : "the request failed");
}

async function resolve(
  pointer: Pointer,
  resolvers: Required<LazyOptions>["resolvers"],
  signal: AbortSignal,
): Promise<ResolvedContent> {
  if ("url" in pointer) return download(new URL(pointer.url), signal);
  if (Object.hasOwn(resolvers, pointer.resolver)) return resolvers[pointer.resolver](pointer.key, { signal });
  throw new Refusal(`the workspace was opened without the resolver "${pointer.resolver}": add it to lazy.resolvers`);
}

/** The operator chose this origin and no other, so a redirect cannot show an agent some private address. */
async function download(start: URL, signal: AbortSignal): Promise<Response> {
  const login = Buffer.from(percentDecode(`${start.username}:${start.password}`)).toString("base64");
  const headers = start.username || start.password ? { authorization: `Basic ${login}` } : undefined;
  for (let url = start, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await fetch(url.origin + url.pathname + url.search, { headers, redirect: "manual", signal });
    const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
    if (!location) return response;
    url = new URL(location, url);
    if (url.origin !== start.origin) throw new Refusal("it redirects to another origin: point at the final address");
  }
  throw new Refusal(`it redirects over ${MAX_REDIRECTS} times`);
}

/** Counts bytes as they arrive and after decompression, whatever a header claims. */
async function collect(content: ResolvedContent, maxBytes: number, signal: AbortSignal): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunksOf(content)) {
    signal.throwIfAborted();
    chunks.push(typeof chunk === "string" ? Buffer.from(chunk) : asBuffer(chunk));
    size += chunks[chunks.length - 1].length;
    if (size > maxBytes)
      throw new Refusal(`it is over the limit of ${maxBytes} bytes (lazy.maxBytes)`, "limit_exceeded");
  }
  return Buffer.concat(chunks, size);
}

function chunksOf(content: ResolvedContent): Iterable<string | Uint8Array> | AsyncIterable<Uint8Array> {
  if (typeof content === "string" || content instanceof Uint8Array) return [content];
  if (Symbol.asyncIterator in Object(content)) return content as AsyncIterable<Uint8Array>;
  if (!(content instanceof Response)) throw new Refusal("its resolver gave no string, bytes, stream or Response");
  if (content.status !== 200) throw new Refusal(`its server answered HTTP ${content.status}`);
  return content.body ?? [];
}

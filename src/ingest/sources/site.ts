import { GrepfsError, messageOf } from "../../errors.js";
import { invalidSource } from "../checks.js";

const REQUEST_TIMEOUT_MS = 60_000;
const MAX_REDIRECTS = 5;
const MAX_SITE_BYTES = 1024 * 2 ** 20;
/** The site says that it has no such page for us. Any other failure may pass, and must not empty the workspace. */
const ABSENT = [401, 403, 404, 410];

export type Fetched =
  { readonly content: Buffer; readonly url: URL; readonly html: boolean } | { readonly absent: string };

/** Fetches from one origin and no other, within bounds on time and size. */
export class Site {
  private readonly origin: string;
  private readonly headers: Record<string, string> = { accept: "text/markdown, text/plain;q=0.9, */*;q=0.5" };
  private readonly closing = new AbortController();
  private readonly cancel = () => this.close();
  private bytes = 0;

  constructor(
    home: URL,
    private readonly signal?: AbortSignal,
  ) {
    this.origin = home.origin;
    if (home.username || home.password) {
      const pair = decodeURIComponent(`${home.username}:${home.password}`);
      this.headers.authorization = `Basic ${Buffer.from(pair).toString("base64")}`;
    }
    if (signal?.aborted) this.close();
    signal?.addEventListener("abort", this.cancel);
  }

  owns(url: URL): boolean {
    return url.origin === this.origin && /^https?:$/.test(url.protocol);
  }

  async get(start: URL, maxBytes: number): Promise<Fetched> {
    const name = nameOf(start);
    const request = new AbortController();
    const stop = () => request.abort();
    const timer = setTimeout(stop, REQUEST_TIMEOUT_MS);
    this.closing.signal.addEventListener("abort", stop);
    try {
      this.closing.signal.throwIfAborted();
      return await this.follow(start, maxBytes, request.signal);
    } catch (error) {
      if (error instanceof GrepfsError) throw error;
      if (this.closing.signal.aborted) throw new GrepfsError("aborted", "stopped: the caller cancelled it");
      if (request.signal.aborted) throw new GrepfsError("timeout", `${name} took over ${REQUEST_TIMEOUT_MS / 1000} s`);
      throw invalidSource(`cannot fetch ${name}: ${messageOf((error as Error).cause ?? error)}`, error);
    } finally {
      clearTimeout(timer);
      this.closing.signal.removeEventListener("abort", stop);
      // Drops a body that was not read to its end.
      stop();
    }
  }

  close(): void {
    this.signal?.removeEventListener("abort", this.cancel);
    this.closing.abort();
  }

  private async follow(start: URL, maxBytes: number, signal: AbortSignal): Promise<Fetched> {
    let url = start;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (!this.owns(url)) return { absent: `redirects to another origin, ${nameOf(url)}` };
      const response = await fetch(nameOf(url) + url.search, { headers: this.headers, redirect: "manual", signal });
      const { status, headers } = response;
      const location = status >= 300 && status < 400 ? headers.get("location") : null;
      if (location === null) {
        if (ABSENT.includes(status)) return { absent: `HTTP ${status}` };
        if (!response.ok) throw invalidSource(`${nameOf(url)} answered HTTP ${status}: try again later`);
        const content = await this.read(response, nameOf(start), maxBytes);
        const html = /^\s*<(?:!doctype html|html)/i.test(content.toString("utf8", 0, 256));
        return { content, url, html };
      }
      await response.body?.cancel();
      url = new URL(location, url);
    }
    return { absent: `over ${MAX_REDIRECTS} redirects` };
  }

  /** Counts bytes after decompression, whatever the headers claim. */
  private async read({ body, headers }: Response, name: string, maxBytes: number): Promise<Buffer> {
    if (Number(headers.get("content-length")) > maxBytes) throw tooLarge(name, maxBytes);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of body ?? []) {
      size += chunk.length;
      this.bytes += chunk.length;
      if (size > maxBytes) throw tooLarge(name, maxBytes);
      if (this.bytes > MAX_SITE_BYTES) throw tooLarge(`the content of ${this.origin}`, MAX_SITE_BYTES);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }
}

/** Without credentials and query, either of which may be secret. */
export function nameOf(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname}`;
}

export function tooLarge(name: string, maxBytes: number): GrepfsError {
  return new GrepfsError(
    "limit_exceeded",
    `${name} is over the limit of ${maxBytes / 2 ** 20} MiB: exclude it, or index a folder`,
  );
}

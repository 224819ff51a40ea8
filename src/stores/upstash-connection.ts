import { GrepfsError, loadPeer } from "../errors.js";
import { batchesOf } from "./batches.js";
import { Connection } from "./connection.js";
import { refuseParameters, type ServerUrl } from "./url.js";

/** Upstash's smallest plans take 10 MB in a request or a reply. Less than that also keeps each request short. */
const MAX_REQUEST_BYTES = 2_000_000;

/**
 * The HTTP layer of an `@upstash/redis` client. The layer above it parses values as JSON, and takes a cancelled request
 * for a missing key, depending on how the client was made.
 */
interface Requester {
  request(request: {
    path: string[];
    body: unknown;
    signal: () => AbortSignal;
  }): Promise<{ result?: unknown; error?: string }[]>;
}

type Send = (commands: readonly string[][]) => Promise<unknown[]>;

export class UpstashConnection extends Connection<Send> {
  constructor(label: string, client: object, timeoutMs: number, secrets: string[] = []) {
    const requester = (client as { client: Requester }).client;
    super({
      label,
      timeoutMs,
      secrets,
      connect:
        async ({ signal }) =>
        (commands) =>
          post(requester, commands, signal),
    });
  }

  /** One round trip. Commands run in order if they fit in one request, and otherwise in any order. */
  async send(commands: readonly string[][], patience?: number): Promise<unknown[]> {
    return (await this.run((send) => requestsOf(commands).map(send), patience)).flat();
  }
}

/** Splits commands, or the arguments that one command takes for each key, into what one request can carry. */
export function requestsOf(parts: readonly string[][]): string[][][] {
  return batchesOf(parts, MAX_REQUEST_BYTES, (part) => part.reduce((bytes, { length }) => bytes + length + 3, 0));
}

async function post(requester: Requester, body: readonly string[][], life: AbortSignal): Promise<unknown[]> {
  // A signal of its own, since `fetch` leaves listeners on the one that it is given.
  const request = new AbortController();
  const abort = () => request.abort();
  life.addEventListener("abort", abort);
  try {
    const replies = await requester.request({ path: ["pipeline"], body, signal: () => request.signal });
    if (replies.length !== body.length) throw new Error("its answer is not that of Upstash's REST API");
    return replies.map(({ result, error }) => {
      if (error || result === undefined) throw new Error(error ?? "its answer lacks a result");
      return result;
    });
  } catch (error) {
    if (error instanceof Error && error.name === "UpstashError")
      error.message = error.message.split(", command was:")[0];
    throw error;
  } finally {
    life.removeEventListener("abort", abort);
  }
}

export async function connectUpstash(address: ServerUrl, timeoutMs: number): Promise<UpstashConnection> {
  refuseParameters(address);
  const { url, token } = address.hosts.length > 0 ? credentialsIn(address) : credentialsInEnvironment();
  const { Redis } = await loadPeer("@upstash/redis", () => import("@upstash/redis"));
  // One retry covers a kept connection that the server has closed meanwhile.
  const client = new Redis({ url, token, retry: { retries: 1, backoff: () => 0 }, enableTelemetry: false });
  return new UpstashConnection(`upstash://${new URL(url).host}`, client, timeoutMs, [token]);
}

function credentialsIn({ scheme, hosts, path, username, password, label }: ServerUrl) {
  const url = `${scheme.endsWith("+http") ? "http" : "https"}://${hosts}${path}`;
  const token = password || username;
  if (token && URL.canParse(url)) return { url, token };
  throw new GrepfsError("invalid_input", `${label} needs a token and one host, as in upstash://TOKEN@HOST`);
}

function credentialsInEnvironment() {
  // The second pair is what Vercel's integration sets.
  for (const prefix of ["UPSTASH_REDIS_REST", "KV_REST_API"]) {
    const [url, token] = ["URL", "TOKEN"].map((name) => process.env[`${prefix}_${name}`]?.trim());
    if (!url || !token) continue;
    if (/^https?:\/\/[^@]+$/.test(url) && URL.canParse(url)) return { url, token };
    throw new GrepfsError(
      "invalid_input",
      `${prefix}_URL must be the database's https:// address, with no quotes around it`,
    );
  }
  throw new GrepfsError(
    "invalid_input",
    'the store "upstash:" needs UPSTASH_REDIS_REST_URL and UPSTASH_REDIS_REST_TOKEN: set both, or use upstash://TOKEN@HOST',
  );
}

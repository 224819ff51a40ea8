import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../errors.js";

const MAX_ATTEMPTS = 4;
const REQUEST_TIMEOUT_MS = 120_000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 30_000;

interface Endpoint {
  readonly model: string;
  /** With or without the final `/embeddings`. */
  readonly url: string;
  readonly apiKey: string | undefined;
}

/** OpenAI's embeddings API. Errors reach agents, so they hold neither the address nor what the server wrote. */
export async function embedRemotely(endpoint: Endpoint, input: string[], signal?: AbortSignal): Promise<number[][]> {
  for (let attempt = 1; ; attempt++) {
    const response = await post(endpoint, input, signal);
    if (response.ok) return vectorsOf(await response.json().catch(() => undefined));
    await response.body?.cancel();
    const { status, headers } = response;
    if (attempt === MAX_ATTEMPTS || (status !== 429 && status < 500)) {
      const advice =
        status === 401 || status === 403
          ? ": check the API key"
          : status < 429
            ? ": check the URL and the model's name"
            : "";
      throw new Error(`the endpoint answered HTTP ${status}${advice}`);
    }
    const waitMs = 1000 * Number(headers.get("retry-after")) || FIRST_RETRY_MS * 2 ** (attempt - 1);
    await sleep(Math.min(waitMs, LAST_RETRY_MS), undefined, { signal });
  }
}

async function post({ model, url, apiKey }: Endpoint, input: string[], signal?: AbortSignal): Promise<Response> {
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password) {
    throw new Error("the endpoint must be an http or https URL with no password in it");
  }
  if (apiKey && !/^[ -~]+$/.test(apiKey.trim())) throw new Error("the API key must be printable ASCII");
  address.pathname = address.pathname.replace(/(?:\/embeddings)?\/?$/, "/embeddings");
  try {
    return await fetch(address, {
      method: "POST",
      headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey.trim()}` }) },
      body: JSON.stringify({ model, input, encoding_format: "float" }),
      redirect: "manual",
      signal: AbortSignal.any([AbortSignal.timeout(REQUEST_TIMEOUT_MS), ...(signal ? [signal] : [])]),
    });
  } catch (cause) {
    const code = ((cause as Error).cause as NodeJS.ErrnoException | undefined)?.code;
    throw new Error(`the endpoint did not answer (${code ?? messageOf(cause)})`, { cause });
  }
}

function vectorsOf(reply: unknown): number[][] {
  const { data } = Object(reply) as { data?: { index: number; embedding: number[] }[] };
  if (!Array.isArray(data) || !data.every((item) => Array.isArray(item?.embedding))) {
    throw new Error("the endpoint's reply is not a list of embeddings");
  }
  return data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding);
}

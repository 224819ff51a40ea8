import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { HOST } from "./servers.js";

const NO_DOCUMENT = "\u{10fffd}\u{10fffd}\u{10fffd}";

/**
 * Makes a real Chroma server behave as Chroma Cloud's documentation and source say: its default quotas, replies cut
 * without a word, and with `isBlind` an index that matches no regex. Each value of `$in` counts as a predicate.
 */
export async function startCloudFront(port, token = undefined) {
  let active = 0;
  const front = {
    maxResults: 300,
    isBlind: false,
    /** `{ action, body, reply }` for each request that was passed on. */
    log: [],
    /** May give `[status, message]` to fail a request. */
    intercept: async (_action, _body) => undefined,
    port: 0,
    async close() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };

  async function answer(request) {
    const action = request.url.split("/").at(-1);
    const body = request.method === "POST" ? JSON.parse(await text(request)) : undefined;
    if (token && request.headers["x-chroma-token"] !== token) {
      return [403, `"bad token ${request.headers["x-chroma-token"]}"`];
    }
    if (active > 10) return [429, '"Too many requests"'];
    const failure = await front.intercept(action, body);
    if (failure) return failure;
    const broken = body && brokenQuota(body, front.maxResults);
    if (broken) return [422, JSON.stringify({ error: "ChromaError", message: `Quota exceeded: '${broken}'` })];
    if (action === "get") {
      body.limit ??= front.maxResults;
      body.where_document &&= withBlindSpots(body.where_document, front.isBlind);
    }
    const response = await fetch(`http://${HOST}:${port}${request.url}`, {
      method: request.method,
      headers: { "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    const reply = await response.text();
    front.log.push({ action, body, reply });
    return [response.status, reply];
  }

  const server = createServer(async (request, response) => {
    active++;
    const [status, reply] = await answer(request).catch((error) => [502, JSON.stringify(error.message)]);
    active--;
    response.writeHead(status, { "content-type": "application/json" }).end(reply);
  });
  await once(server.listen(0, HOST), "listening");
  front.port = server.address().port;
  return front;
}

function predicates(filter) {
  if (!filter) return [];
  const parts = filter.$and ?? filter.$or;
  if (parts) return parts.flatMap(predicates);
  const [test] = Object.values(filter);
  return test.$in ?? [test];
}

function brokenQuota(body, maxResults) {
  const isOver = (texts, bytes) => (texts ?? []).some((text) => Buffer.byteLength(String(text)) > bytes);
  const metadatas = (body.metadatas ?? []).filter(Boolean);
  const quotas = {
    "Number of records": body.ids?.length > 300,
    "Limit value": (body.limit ?? body.n_results) > maxResults,
    "ID size": isOver(body.ids, 128),
    "Document size": isOver(body.documents, 16_384),
    "Metadata value size": isOver(metadatas.flatMap(Object.values), 8182),
    "Metadata key size": isOver(metadatas.flatMap(Object.keys), 36),
    "Number of metadata keys": metadatas.some((metadata) => Object.keys(metadata).length > 32),
    "Number of predicates": predicates(body.where).length + predicates(body.where_document).length > 8,
    "Pattern length": isOver(predicates(body.where_document), 256),
  };
  return Object.keys(quotas).find((name) => quotas[name]);
}

function withBlindSpots(filter, isBlind) {
  const [[operator, operand]] = Object.entries(filter);
  if (Array.isArray(operand)) return { [operator]: operand.map((part) => withBlindSpots(part, isBlind)) };
  const findsNothing = operator.endsWith("regex") ? isBlind : !(isBlind ? /[\p{L}\d]{3}/u : /.{3}/su).test(operand);
  return findsNothing ? { [operator.replace("regex", "contains")]: NO_DOCUMENT } : filter;
}

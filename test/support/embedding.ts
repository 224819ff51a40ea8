import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { HOST } from "./servers.js";

const SYNONYMS = { automobile: "car", feline: "cat", physician: "doctor" };

/** The sum of a fixed vector for each word. It knows a few synonyms, so that it finds what keywords cannot. */
export function vectorOf(text, dimensions = 64) {
  const vector = new Array(dimensions).fill(0);
  for (const word of text.toLowerCase().match(/[a-z]+/g) ?? []) {
    const meaning = Object.hasOwn(SYNONYMS, word) ? SYNONYMS[word] : word;
    const bytes = createHash("shake128", { outputLength: dimensions }).update(meaning).digest();
    for (let at = 0; at < dimensions; at++) vector[at] += bytes.readInt8(at);
  }
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}

/** An `embed` option that keeps the texts it is given, and fails while `failure` is set. */
export function toyModel(model = "toy", dimensions = 64) {
  const toy = {
    model,
    texts: [],
    failure: undefined,
    embed(texts) {
      if (toy.failure) throw new Error(toy.failure);
      toy.texts.push(...texts);
      return texts.map((text) => vectorOf(text, dimensions));
    },
  };
  return toy;
}

/** OpenAI's embeddings API on loopback. `refusals` holds the statuses of the next answers. */
export async function startEndpoint(apiKey) {
  const endpoint = { requests: [], refusals: [] };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const { authorization } = request.headers;
    endpoint.requests.push({ path: request.url, ...body });
    const refusal = endpoint.refusals.shift() ?? (authorization === `Bearer ${apiKey}` ? undefined : 401);
    if (refusal) return response.writeHead(refusal, { "retry-after": "0.01" }).end(`refused ${authorization}`);
    const data = body.input.map((text, index) => ({ index, embedding: vectorOf(text) }));
    response.end(JSON.stringify({ data: data.reverse() }));
  });
  await once(server.listen(0, HOST), "listening");
  const close = () => once(server.close().closeAllConnections() ?? server, "close");
  return Object.assign(endpoint, { url: `http://${HOST}:${server.address().port}/v1`, close });
}

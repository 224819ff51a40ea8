import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createClient } from "@redis/client";
import { HOST, startRedis } from "./servers.js";
import { SearchModel } from "./upstash-search-model.js";

export const TOKEN = "front-secret-token";
export const READ_ONLY_TOKEN = "front-read-only-token";
const READS = /^(GET|MGET|HGET|HKEYS|PING|SEARCH\.(QUERY|COUNT))$/;
const MAX_BYTES = 10 * 1024 * 1024;
const TOO_LARGE = { error: "ERR max request size exceeded" };

/**
 * Upstash's REST API as its documentation gives it, over a real Redis: bearer tokens, pipelines that are ordered but not
 * atomic, JSON replies that cannot carry bytes, the optional base64 encoding, and the size limit in both directions.
 */
export async function startUpstash() {
  const redis = await startRedis();
  const client = await createClient({ url: redis.url, RESP: 2 })
    .on("error", () => {})
    .connect();
  const search = new SearchModel(client);

  async function execute(command, token) {
    const [name, ...args] = [String(command[0]).toUpperCase(), ...command.slice(1).map(String)];
    front.commands.push(name);
    if (token === READ_ONLY_TOKEN && !READS.test(name))
      return { error: `NOPERM this user has no permissions to run the '${name}' command` };
    try {
      return { result: await (search.takes(name) ? search.run(name, args) : client.sendCommand([name, ...args])) };
    } catch (error) {
      return { error: error.message };
    }
  }

  async function answer(request) {
    const body = await text(request);
    const token = request.headers.authorization?.replace("Bearer ", "");
    if (![TOKEN, READ_ONLY_TOKEN].includes(token)) return [401, { error: "WRONGPASS invalid or missing auth token" }];
    if (Buffer.byteLength(body) > MAX_BYTES) return [400, TOO_LARGE];
    const encode = request.headers["upstash-encoding"] === "base64" ? inBase64 : (value) => value;
    const replies = [];
    const isPipeline = request.url === "/pipeline";
    for (const command of isPipeline ? JSON.parse(body) : [JSON.parse(body)]) {
      const { result, error } = await execute(command, token);
      replies.push(error ? { error } : { result: encode(result) });
    }
    if (JSON.stringify(replies).length > MAX_BYTES) return [400, TOO_LARGE];
    return isPipeline ? [200, replies] : [replies[0].error ? 400 : 200, replies[0]];
  }

  const server = createServer(async (request, response) => {
    const [status, body] = await answer(request).catch((error) => [400, { error: error.message }]);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, HOST), "listening");
  const { port } = server.address();
  const front = {
    port,
    url: `upstash+http://${TOKEN}@${HOST}:${port}`,
    restUrl: `http://${HOST}:${port}`,
    /** The names of all commands so far. */
    commands: [],
    cli: redis.cli,
    async kill() {
      server.close();
      server.closeAllConnections();
    },
    start: () => once(server.listen(port, HOST), "listening"),
    async stop() {
      await front.kill();
      client.destroy();
      await redis.stop();
    },
  };
  return front;
}

function inBase64(value) {
  if (Array.isArray(value)) return value.map(inBase64);
  return typeof value === "string" && value !== "OK" ? Buffer.from(value).toString("base64") : value;
}

import type { Hono } from "hono";
import type { Afi } from "../afi/afi.js";
import { AfiError, asAfiError } from "../afi/errors.js";
import { MANIFEST_PATH } from "../afi/manifest.js";
import type { SearchOptions, SearchQuery } from "../afi/types.js";
import type { Env, Exchange, HttpDoor } from "./door.js";
import { respond } from "./responses.js";

const PARTIAL_CONTENT = 206;

type Operation = (afi: Afi, exchange: Exchange) => Promise<Response>;

/** AFI's HTTP binding. Arguments go on as they came, and the AFI layer checks them. */
export function addAfiRoutes(app: Hono<Env>, door: HttpDoor): void {
  const route = (name: string, operation: Operation, options?: { isOpen: boolean }) =>
    door.route(name, (exchange) => operation(door.gate.session(exchange.visitor).afi, exchange), options);
  // Clients read it to learn whether they need a token.
  app.get(MANIFEST_PATH, route("manifest", manifest, { isOpen: true }));
  app.get("/afi/stat", route("stat", stat));
  app.get("/afi/list", route("list", list));
  app.get("/afi/read", route("read", read));
  app.post("/afi/search", route("search", search));
  app.all("/afi/*", route("other", unsupported));
}

/** The cause of a failure names the store, which is not for callers without a token. */
const manifest: Operation = (afi, { json }) =>
  afi.manifest().then(json, (cause) => {
    throw new AfiError("internal", "the workspace is not available: any other request tells why", { cause });
  });

const stat: Operation = async (afi, { query, json, signal }) => json(await afi.stat(query("path") ?? "", { signal }));

const list: Operation = async (afi, { query, json, signal }) => {
  const options = { limit: toNumber(query("limit")), cursor: query("cursor"), glob: query("glob"), signal };
  return json(await afi.list(query("path") ?? "", options));
};

const read: Operation = async (afi, { query, call, signal }) => {
  const [offset, length] = [toNumber(query("offset")), toNumber(query("length"))];
  const { bytes, content_type, eof, "x-size": size } = await afi.read(query("path") ?? "", { offset, length, signal });
  call.bytes = bytes.length;
  const headers = { "content-type": content_type, "accept-ranges": "bytes", "x-afi-eof": String(eof) };
  if (offset === undefined && length === undefined && eof) return respond(bytes, headers);
  const range = bytes.length === 0 ? "*" : `${offset ?? 0}-${(offset ?? 0) + bytes.length - 1}`;
  return respond(bytes, { ...headers, "content-range": `bytes ${range}/${size}` }, PARTIAL_CONTENT);
};

const search: Operation = async (afi, { body, call, json, signal }) => {
  const given = await body().catch((error) => {
    throw error.code === "invalid_input" ? asAfiError(error) : error;
  });
  if (typeof given.path === "string") call.path = given.path;
  return json(await afi.search(given.query as SearchQuery, { ...(given as SearchOptions), signal }));
};

const unsupported: Operation = () => {
  const offered = "GET /afi/stat, /afi/list or /afi/read, or POST /afi/search";
  throw new AfiError("unsupported", `this provider is read-only: use ${offered}`);
};

function toNumber(text: string | undefined): number | undefined {
  return text ? Number(text) : undefined;
}

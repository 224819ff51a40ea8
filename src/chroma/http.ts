import * as http from "node:http";
import * as https from "node:https";
import { buffer } from "node:stream/consumers";
import { GrepfsError } from "../errors.js";
import type { ChromaCollection, GetRequest, Metadata, QueryRequest } from "./collection.js";
import type { Address } from "./options.js";

type Description = Pick<ChromaCollection, "id" | "name" | "metadata" | "dimension"> & {
  readonly configuration_json?: unknown;
};

/** Under the idle timeouts of common proxies, so that a request seldom meets a socket that is being closed. */
const IDLE_SOCKET_MS = 4000;

class HttpError extends Error {
  /** Named as the chromadb package names the server's refusals. */
  override readonly name = "ChromaHttpError";

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(`HTTP ${status}: ${message}`);
  }
}

/** Chroma's REST API, version 2. Unlike the chromadb package, it never loads a collection's embedding function. */
export class ChromaServer {
  private readonly transport: typeof http | typeof https;
  private readonly agent: http.Agent;

  constructor(
    private readonly address: Address,
    private readonly timeoutMs: number,
  ) {
    this.transport = address.origin.startsWith("https:") ? https : http;
    this.agent = new this.transport.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS });
  }

  async find(): Promise<ChromaCollection | undefined> {
    const root = await this.collectionsPath();
    try {
      return this.open(root, await this.send(`${root}/${encodeURIComponent(this.address.collection)}`));
    } catch (error) {
      if (error instanceof HttpError && error.status === 404 && /does not exist/.test(error.message)) return undefined;
      throw error;
    }
  }

  /** Gives the collection as it is, metadata included, if someone else has just made it. */
  async create(metadata: Metadata): Promise<ChromaCollection> {
    const root = await this.collectionsPath();
    return this.open(root, await this.send(root, { name: this.address.collection, metadata, get_or_create: true }));
  }

  close(): void {
    this.agent.destroy();
  }

  private async collectionsPath(): Promise<string> {
    let { tenant, database } = this.address;
    if (!tenant || !database) {
      const { tenant: own, databases } = await this.send<{ tenant: string; databases: string[] }>("/auth/identity");
      tenant ||= own;
      database ||= databases.length === 1 && databases[0] !== "*" ? databases[0] : undefined;
      if (!database) throw new GrepfsError("invalid_input", "set CHROMA_DATABASE, or the Chroma option database");
    }
    return `/tenants/${encodeURIComponent(tenant)}/databases/${encodeURIComponent(database)}/collections`;
  }

  private open(root: string, { id, name, metadata, dimension, configuration_json }: Description): ChromaCollection {
    const path = `${root}/${id}`;
    const post = (action: string) => (body: object) => this.send(`${path}/${action}`, body);
    return {
      id,
      name,
      metadata,
      get: ({ whereDocument, ...rest }: GetRequest) =>
        this.send(`${path}/get`, { ...rest, where_document: whereDocument }),
      dimension,
      configuration: configuration_json,
      query: ({ queryEmbeddings, nResults, ...rest }: QueryRequest) =>
        this.send(`${path}/query`, { ...rest, query_embeddings: queryEmbeddings, n_results: nResults }),
      count: () => this.send(`${path}/count`),
      add: post("add"),
      update: post("update"),
      upsert: post("upsert"),
      delete: post("delete"),
    };
  }

  private async send<Reply>(path: string, body?: object): Promise<Reply> {
    const { origin, token } = this.address;
    const credentials = token && { "x-chroma-token": token, authorization: `Bearer ${token}` };
    const options = {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", ...credentials },
      agent: this.agent,
      signal: AbortSignal.timeout(this.timeoutMs),
    };
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      this.transport
        .request(`${origin}/api/v2${path}`, options, resolve)
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
    const text = (await buffer(response)).toString();
    const { statusCode = 0 } = response;
    if (statusCode < 300) return JSON.parse(text);
    throw new HttpError(statusCode, (token ? text.replaceAll(token, "***") : text).slice(0, 400));
  }
}

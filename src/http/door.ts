import type { Context } from "hono";
import { anonymousAt, type Visitor } from "../auth/authenticate.js";
import type { Call } from "../gate/audit.js";
import type { Gate } from "../gate/gate.js";
import { readJson } from "./body.js";
import { encodeJson, streamOf } from "./json.js";
import type { Peer } from "./options.js";
import { JSON_TYPE, respond } from "./responses.js";

const LARGE_ANSWER_BYTES = 1024 * 1024;

export type Env = { Bindings: Peer };

/** One request that has been let in. */
export interface Exchange {
  readonly visitor: Visitor;
  readonly call: Call;
  /** Aborts when the client goes away. */
  readonly signal: AbortSignal;
  query(name: string): string | undefined;
  body(): Promise<Record<string, unknown>>;
  json(value: object): Promise<Response>;
}

/** The gate, in HTTP's terms. */
export class HttpDoor {
  constructor(
    readonly gate: Gate,
    private readonly trustedProxies: number,
  ) {}

  async admit(context: Context<Env>, call: Call, isOpen = false): Promise<Visitor> {
    const token = /^bearer +(.+)$/i.exec(context.req.header("authorization") ?? "")?.[1];
    const address = this.addressOf(context);
    return isOpen && token === undefined ? anonymousAt(address) : this.gate.admit(token, address, call);
  }

  /** A route that needs a caller. Its body is read only in the caller's turn, so waiting requests take little memory. */
  route(operation: string, work: (exchange: Exchange) => Promise<Response>, { isOpen = false } = {}) {
    return async (context: Context<Env>): Promise<Response> => {
      const { gate } = this;
      const request = context.req.raw;
      const call: Call = { door: "http", operation, path: context.req.query("path") };
      const visitor = await this.admit(context, call, isOpen);
      const exchange: Exchange = {
        visitor,
        call,
        signal: request.signal,
        query: (name) => context.req.query(name),
        body: () => readJson(request, gate.limits.requestBytes),
        async json(value) {
          const text = await encodeJson(value);
          call.bytes = [text].flat().reduce((bytes, part) => bytes + Buffer.byteLength(part), 0);
          return respond(typeof text === "string" ? text : streamOf(text), JSON_TYPE);
        },
      };
      return new Promise((resolve, reject) => {
        const answer = async () => {
          resolve(await work(exchange));
          // Or a caller who never reads could fill the server's memory with answers.
          if ((call.bytes ?? 0) > LARGE_ANSWER_BYTES) await context.env?.sent;
        };
        gate.run(visitor, call, request.signal, answer).catch(reject);
      });
    };
  }

  /** Each proxy appends the address that it heard from. Anything further left is the client's own claim. */
  private addressOf({ req, env }: Context<Env>): string {
    const forwarded = this.trustedProxies > 0 ? req.header("x-forwarded-for")?.split(",") : undefined;
    const claimed = forwarded?.at(-this.trustedProxies)?.trim();
    const withoutPort = claimed?.replace(/^(?:\[(.*)\]|([\d.]+))(?::\d+)?$/, "$1$2").slice(0, 64);
    return withoutPort || (env?.address ?? env?.incoming?.socket.remoteAddress ?? "unknown");
  }
}

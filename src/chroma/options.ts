import { invalid } from "../errors.js";

/** Each can also be a parameter of the URL, as in `chroma://localhost:8000/docs?extension=.md`. */
export interface ChromaOptions {
  /** Default: true for Chroma Cloud and for port 443. */
  readonly tls?: boolean;
  readonly tenant?: string;
  readonly database?: string;
  /** An API key, or a bearer token. */
  readonly token?: string;
  /** The metadata field that names a chunk's page. Default: `page`, `page_slug` or `source`, whichever is there. */
  readonly pathField?: string;
  /** The field that numbers a page's chunks. Default `chunk_index`. */
  readonly indexField?: string;
  /** The field with a chunk's offset in its page, in characters. Default `start_index`. */
  readonly offsetField?: string;
  /** Fields that look like access rules and are not. */
  readonly ignoreFields?: readonly string[];
  /** Refuses a collection with no `__path_tree__`, whose pages would otherwise be listed from its chunks. */
  readonly requireTree?: boolean;
  /** Added to a slug that has none. Default ".mdx". */
  readonly extension?: string;
  /** How long pages of a collection that grepfs did not write stay cached. Default one minute. */
  readonly refreshMs?: number;
  /** For one request. Default ten seconds. */
  readonly timeoutMs?: number;
  /** The URL of a Redis that processes share trees and pages through. */
  readonly cache?: string;
}

export interface ChromaSettings extends ChromaOptions {
  readonly extension: string;
  readonly refreshMs: number;
  readonly timeoutMs: number;
}

export interface Address extends Pick<ChromaOptions, "tenant" | "database" | "token"> {
  readonly origin: string;
  readonly collection: string;
}

const CLOUD_HOST = /(?:^|\.)trychroma\.com$/;

interface Kind {
  readonly wanted: string;
  parse(text: string): unknown;
  accepts(value: unknown): boolean;
}

const TEXT: Kind = { wanted: "a string", parse: String, accepts: (value) => typeof value === "string" && value !== "" };
const FLAG: Kind = {
  wanted: "true or false",
  parse: (text) => (/^(?:true|false)$/.test(text) ? text === "true" : text),
  accepts: (value) => typeof value === "boolean",
};
const MILLISECONDS: Kind = {
  wanted: "a whole number of milliseconds above 0",
  parse: Number,
  accepts: (value) => Number.isInteger(value) && Number(value) > 0 && Number(value) < 2 ** 31,
};

const KINDS: Record<keyof ChromaOptions, Kind> = {
  tls: FLAG,
  tenant: TEXT,
  database: TEXT,
  token: { ...TEXT, wanted: "printable ASCII", accepts: (value) => TEXT.accepts(value) && /^[ -~]+$/.test(`${value}`) },
  pathField: TEXT,
  indexField: TEXT,
  offsetField: TEXT,
  ignoreFields: {
    wanted: "a list of names",
    parse: (text) => text.split(","),
    accepts: (value) => Array.isArray(value) && value.every(TEXT.accepts),
  },
  requireTree: FLAG,
  extension: {
    wanted: 'like ".md", or empty',
    parse: String,
    accepts: (value) => typeof value === "string" && /^(?:\.[\w.-]+)?$/.test(value),
  },
  refreshMs: MILLISECONDS,
  timeoutMs: MILLISECONDS,
  cache: { ...TEXT, wanted: "a Redis URL", accepts: (value) => /^rediss?(?:\+cluster)?:\/\//i.test(`${value}`) },
};

/** Messages name no value, since one may be a secret. */
export function settingsOf(url: URL | undefined, options: ChromaOptions = {}): ChromaSettings {
  const settings: Record<string, unknown> = { extension: ".mdx", refreshMs: 60_000, timeoutMs: 10_000 };
  const set = (name: string, value: unknown) => {
    if (!kindOf(name).accepts(value)) throw invalid(`the Chroma option ${name} must be ${kindOf(name).wanted}`);
    settings[name] = value;
  };
  for (const [name, text] of url?.searchParams ?? []) set(name, kindOf(name).parse(text));
  for (const [name, value] of Object.entries(options)) if (value !== undefined) set(name, value);
  return settings as unknown as ChromaSettings;
}

function kindOf(name: string): Kind {
  if (Object.hasOwn(KINDS, name)) return KINDS[name as keyof ChromaOptions];
  throw invalid(`"${name}" is not a Chroma option: use ${Object.keys(KINDS).join(", ")}`);
}

export function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || url.hash || !/^(?:\/[\w.-]+)?\/?$/.test(url.pathname)) {
    throw invalid("a Chroma URL has the form chroma://HOST:PORT/COLLECTION");
  }
  if (url.username || url.password) throw invalid("a Chroma URL takes no user or password: add ?token=TOKEN");
  return url;
}

/** The environment's credentials are Chroma Cloud's, so they go to no other host. */
export function addressOf(url: URL, settings: ChromaSettings, workspace: string, environment = process.env): Address {
  const isCloud = CLOUD_HOST.test(url.hostname.toLowerCase());
  const fallback = isCloud
    ? { tenant: environment.CHROMA_TENANT, database: environment.CHROMA_DATABASE, token: environment.CHROMA_API_KEY }
    : { tenant: "default_tenant", database: "default_database", token: undefined };
  const { tls = isCloud || url.port === "443", tenant, database, token } = { ...fallback, ...settings };
  if (isCloud && !token) throw invalid("Chroma Cloud needs an API key: set CHROMA_API_KEY, or the token option");
  if (isCloud && !tls) throw invalid("Chroma Cloud needs TLS: drop the tls option");
  const origin = `${tls ? "https" : "http"}://${url.hostname}:${url.port || (tls ? 443 : 8000)}`;
  return { origin, collection: url.pathname.replaceAll("/", "") || workspace, tenant, database, token };
}

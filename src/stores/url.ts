import { unescape as percentDecode } from "node:querystring";
import { GrepfsError } from "../errors.js";

/** A server's URL. `URL` cannot hold a list of hosts, and its errors quote the password. */
export interface ServerUrl {
  /** In lower case, without the colon. */
  readonly scheme: string;
  readonly username: string;
  readonly password: string;
  /** As written, each with its port if it has one. */
  readonly hosts: readonly string[];
  readonly path: string;
  readonly query: URLSearchParams;
  /** All that comes before the query, credentials included. */
  readonly base: string;
  /** For messages. */
  readonly label: string;
}

/** An "@" is allowed only before the host: elsewhere it shows that part of a password was taken for something else. */
const SERVER_URL =
  /^(([a-z+]+):(?:\/\/(?:([^:/?#]*)(?::([^/?#]*))?@)?((?:\[[^\]@]*\]|[^:/?#@[])*(?::\d+(?:,[^/?#@]+)?)?)(\/[^?#@]*)?)?)(?:\?([^#@]*))?$/i;

export function parseServerUrl(text: string): ServerUrl {
  const [, base, given, username = "", password = "", hosts = "", path = "", query] =
    SERVER_URL.exec(text.trim()) ?? [];
  if (base === undefined) {
    throw new GrepfsError(
      "invalid_input",
      "the store URL is malformed: write it as scheme://user:password@host:port, with any / ? # or @ in a password or parameter percent-encoded",
    );
  }
  const scheme = given.toLowerCase();
  return {
    scheme,
    username: percentDecode(username),
    password: percentDecode(password),
    hosts: hosts.split(",").filter(Boolean),
    path,
    query: new URLSearchParams(query),
    base,
    label: `${scheme}://${hosts}${path}`,
  };
}

export function refuseParameters({ query, label }: ServerUrl): void {
  for (const name of query.keys()) throw new GrepfsError("invalid_input", `${label} takes no parameter "${name}"`);
}

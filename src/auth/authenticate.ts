import { createHash } from "node:crypto";
import type { JWTPayload } from "jose";
import { LRUCache } from "lru-cache";
import { GrepfsError, messageOf } from "../errors.js";
import { toCaller } from "../session/caller.js";
import type { Caller } from "../tree/access.js";
import { networkOf } from "./address.js";
import type { AuthOptions } from "./options.js";
import { createVerifier, refusal } from "./verify.js";

const MAX_TOKEN_LENGTH = 16 * 1024;
const MAX_CACHED_BYTES = 16 * 1024 * 1024;
/** A key that a provider withdraws must not live on in the cache for the life of its tokens. */
const MAX_CACHED_MS = 60_000;

/** Someone who has been let in. */
export interface Visitor {
  /** Whose rate limit, sessions and audit lines these are: "sub:…", "token:…" or "address:…". */
  readonly id: string;
  readonly caller: Caller;
  /** Milliseconds since the epoch. A door that keeps a connection open serves nothing after it. */
  readonly expiresAt: number;
}

/** From a bearer token, or none, to a visitor. A refusal is an `AfiError` with the code "unauthorized". */
export type Authenticate = (token: string | undefined, address: string) => Promise<Visitor>;

export function anonymousAt(address: string): Visitor {
  return { id: `address:${networkOf(address)}`, caller: toCaller(), expiresAt: Infinity };
}

/** Throws at once if the options would leave the server without a sound key. */
export function createAuthenticator(workspace: string, options: AuthOptions): Authenticate {
  for (const name of ["public", "allowAnonymous"] as const) {
    if (typeof (options[name] ?? false) === "boolean") continue;
    throw new GrepfsError("invalid_input", `${name} must be true or false`);
  }
  if (options.public && (options.secret || options.jwks)) {
    throw new GrepfsError(
      "invalid_input",
      "a public server takes no key: to serve both kinds, allow anonymous callers",
    );
  }
  const verify = options.public ? undefined : createVerifier(options);
  const verified = new LRUCache<string, Visitor>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: (_, token) => 2 * token.length,
    ttl: MAX_CACHED_MS,
  });
  return async (token, address) => {
    if (token === undefined) {
      if (options.public || options.allowAnonymous) return anonymousAt(address);
      throw refusal('this server needs a token: get one with "grepfs token"');
    }
    if (!verify) throw refusal("this server is public and takes no token: leave it out");
    if (token.length > MAX_TOKEN_LENGTH) throw refusal(`the token is over ${MAX_TOKEN_LENGTH} characters`);
    const known = verified.get(token);
    if (known && Date.now() < known.expiresAt) return known;
    const visitor = toVisitor(token, await verify(token), workspace, options);
    verified.set(token, visitor);
    return visitor;
  };
}

function toVisitor(token: string, claims: JWTPayload, workspace: string, options: AuthOptions): Visitor {
  const { groupsClaim = "groups", workspaceClaim = "workspace" } = options;
  if (!listClaim(claims, workspaceClaim, "workspace").includes(workspace)) {
    throw refusal(`the token is not for this workspace: check its "${workspaceClaim}" claim`);
  }
  // Without the signature, which has more than one valid spelling.
  const signed = token.slice(0, token.lastIndexOf("."));
  const id = claims.sub
    ? `sub:${claims.sub}`
    : `token:${createHash("sha256").update(signed).digest("hex").slice(0, 32)}`;
  try {
    const groups = listClaim(claims, groupsClaim, "groups") as string[];
    const caller = toCaller({ signedIn: !claims.anonymous, groups, paths: claims.paths as string[] | undefined });
    return { id, caller, expiresAt: (claims.exp as number) * 1000 };
  } catch (error) {
    throw refusal(`the token is not valid: ${messageOf(error)}`);
  }
}

/** Our own tokens have no issuer, and always use the usual names. Providers give a list of one as a plain value. */
function listClaim(claims: JWTPayload, name: string, usual: string): unknown[] {
  const nested = () => name.split(".").reduce<unknown>((inside, part) => Object(inside)[part], claims);
  return [claims[name] ?? nested() ?? (claims.iss === undefined ? claims[usual] : undefined) ?? []].flat();
}

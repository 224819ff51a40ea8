import { GrepfsError } from "../errors.js";
import { type CallerOptions, toCaller } from "../session/caller.js";
import { SECRET_ALGORITHM, toKey } from "./secret.js";

const USUAL_LIFE_SECONDS = 3600;

/** The holder is signed in, unless `signedIn` is false. */
export interface TokenOptions extends CallerOptions {
  /** The only workspace that the token opens. Default "default". */
  readonly workspace?: string;
  /** Who holds it. Tokens with one subject share rate limits and kept sessions. Default: each token stands alone. */
  readonly subject?: string;
  /** Seconds. Default one hour. */
  readonly expiresIn?: number;
  /** Default: the environment's `GREPFS_SECRET`. */
  readonly secret?: string;
}

/** Signs a capability token: `await mintToken({ workspace: "acme", groups: ["staff"], subject: user.id })`. */
export async function mintToken(options: TokenOptions = {}): Promise<string> {
  const {
    workspace = "default",
    subject,
    expiresIn = USUAL_LIFE_SECONDS,
    secret = process.env.GREPFS_SECRET,
    ...caller
  } = options;
  const { signedIn, groups, paths } = toCaller({ ...caller, signedIn: caller.signedIn ?? true });
  if (!(Number.isFinite(expiresIn) && expiresIn > 0)) {
    throw new GrepfsError("invalid_input", "expiresIn must be a number of seconds above 0");
  }
  if (typeof workspace !== "string" || typeof (subject ?? "") !== "string") {
    throw new GrepfsError("invalid_input", "a token's workspace and subject must be strings");
  }
  const key = toKey(secret);
  const { SignJWT } = await import("jose/jwt/sign");
  return new SignJWT({ sub: subject, workspace, groups, paths, anonymous: signedIn ? undefined : true })
    .setProtectedHeader({ alg: SECRET_ALGORITHM, typ: "JWT" })
    .setJti(crypto.randomUUID())
    .setIssuedAt()
    .setExpirationTime(Math.ceil(Date.now() / 1000 + expiresIn))
    .sign(key);
}

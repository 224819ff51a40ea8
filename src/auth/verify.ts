import { createRemoteJWKSet, decodeProtectedHeader, errors, type JWTPayload, jwtVerify } from "jose";
import { AfiError } from "../afi/errors.js";
import { GrepfsError, messageOf } from "../errors.js";
import type { AuthOptions, JwksOptions } from "./options.js";
import { HOW_TO_MAKE_A_SECRET, SECRET_ALGORITHM, toKey } from "./secret.js";

const JWKS_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"];
const LOOPBACK = /^(?:localhost|127\.0\.0\.1|\[::1\])$/;
const REQUIRED_CLAIMS = ["exp"];

/** Checks a token's signature and times, and gives its claims. */
type Verify = (token: string) => Promise<JWTPayload>;

export function refusal(message: string): AfiError {
  return new AfiError("unauthorized", message);
}

/** Each kind of key takes only its own algorithms, so a public key never serves as a secret. */
export function createVerifier({ secret = process.env.GREPFS_SECRET, jwks }: AuthOptions): Verify {
  if (!secret && !jwks) {
    const advice = `run "${HOW_TO_MAKE_A_SECRET}", name a JWKS, or serve only public files with --public`;
    throw new GrepfsError("invalid_input", `there is no key to check tokens with: ${advice}`);
  }
  const bySecret = secret ? secretVerifier(toKey(secret)) : undefined;
  const byJwks = jwks && jwksVerifier(jwks);
  return async (token) => {
    try {
      const verify = decodeProtectedHeader(token).alg === SECRET_ALGORITHM ? bySecret : byJwks;
      if (verify) return await verify(token);
    } catch (error) {
      if (error instanceof GrepfsError) throw error;
      if (error instanceof errors.JWTExpired) throw refusal("the token has expired: get a new one");
      if (error instanceof errors.JWTClaimValidationFailed) throw refusal(`the token is not valid: ${error.message}`);
    }
    throw refusal("the token is malformed, or not signed with this server's key");
  };
}

function secretVerifier(key: Uint8Array): Verify {
  const checks = { algorithms: [SECRET_ALGORITHM], requiredClaims: REQUIRED_CLAIMS };
  return async (token) => (await jwtVerify(token, key, checks)).payload;
}

function jwksVerifier({ url, issuer, audience }: JwksOptions): Verify {
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address || (address.protocol !== "https:" && !LOOPBACK.test(address.hostname))) {
    throw new GrepfsError("invalid_input", "the JWKS address must be an https:// URL");
  }
  // fetch refuses such a URL with an error that quotes it, and callers see that error.
  if (address.username || address.password) {
    throw new GrepfsError("invalid_input", "the JWKS address takes no user or password: leave them out");
  }
  if (!issuer || !audience) {
    throw new GrepfsError(
      "invalid_input",
      "a JWKS needs an issuer and an audience, or tokens for other apps would pass",
    );
  }
  const keySet = createRemoteJWKSet(address);
  // An outage of the provider must not look like a bad token.
  const keyFor = (...token: Parameters<typeof keySet>) =>
    keySet(...token).catch((cause) => {
      if (cause instanceof errors.JWKSNoMatchingKey || cause instanceof errors.JWKSMultipleMatchingKeys) throw cause;
      throw new AfiError("internal", `cannot get the keys that verify tokens: ${messageOf(cause)}`, { cause });
    });
  const checks = { algorithms: JWKS_ALGORITHMS, requiredClaims: REQUIRED_CLAIMS, issuer, audience };
  return async (token) => (await jwtVerify(token, keyFor, checks)).payload;
}

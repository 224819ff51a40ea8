import { GrepfsError } from "../errors.js";

const MIN_BYTES = 32;
const MIN_DISTINCT_CHARACTERS = 6;

export const SECRET_ALGORITHM = "HS256";
export const HOW_TO_MAKE_A_SECRET = "export GREPFS_SECRET=$(openssl rand -hex 32)";

/** Anyone who holds one token can try secrets against it offline, so a guessable one is refused. */
export function toKey(secret: string | undefined): Uint8Array {
  // A secret that is read from a file usually ends in a newline.
  const text = typeof secret === "string" ? secret.trim() : "";
  const key = Buffer.from(text);
  if (key.length >= MIN_BYTES && new Set(text).size >= MIN_DISTINCT_CHARACTERS) return key;
  const problem = text === "" ? "no secret is set" : `the secret is weak: it needs ${MIN_BYTES} random characters`;
  throw new GrepfsError("invalid_input", `${problem}. Make one with: ${HOW_TO_MAKE_A_SECRET}`);
}

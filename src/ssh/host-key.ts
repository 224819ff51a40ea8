import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type ssh2 from "ssh2";
import { GrepfsError } from "../errors.js";

const OWNER_ONLY = 0o600;
const GROUP_AND_OTHERS = 0o077;

interface HostKey {
  readonly privateKey: Buffer;
  readonly fingerprint: string;
}

/** Reads the host key, which the first start makes. */
export async function loadHostKey(file: string, utils: typeof ssh2.utils): Promise<HostKey> {
  if (!existsSync(file)) await create(file, utils);
  const privateKey = await readFile(file);
  const parsed = utils.parseKey(privateKey);
  if (parsed instanceof Error || !parsed?.isPrivateKey()) {
    const fix = "give an OpenSSH private key with no passphrase, or a new path";
    throw new GrepfsError("invalid_input", `${file} is not a host key: ${fix}`);
  }
  if (process.platform !== "win32" && (await stat(file)).mode & GROUP_AND_OTHERS) {
    throw new GrepfsError("invalid_input", `other users have access to the host key: run "chmod 600 ${file}"`);
  }
  const digest = createHash("sha256").update(parsed.getPublicSSH()).digest("base64");
  return { privateKey, fingerprint: `SHA256:${digest.replace(/=+$/, "")}` };
}

/** By a link to a whole file, so that servers that start together agree on one key. */
async function create(file: string, utils: typeof ssh2.utils): Promise<void> {
  let key: string;
  // ssh2 can write a key that it cannot read, when the public half starts with a zero byte.
  do key = utils.generateKeyPairSync("ed25519").private;
  while (utils.parseKey(key) instanceof Error);
  const draft = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(draft, key, { mode: OWNER_ONLY, flag: "wx" });
  try {
    await link(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    await rm(draft);
  }
}

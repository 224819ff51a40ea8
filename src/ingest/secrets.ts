import { baseName } from "../tree/paths.js";
import { isPage } from "./front-matter.js";
import { originalOf } from "./glob.js";

const ENV_FILE = /^\.env(?:rc|[._~-].*)?$|\.env$/is;
const ENV_EXAMPLE = /(?:^|[._-])(?:example|sample|template|dist|schema)(?:[._-]|$)|\.mdx?$/i;
const KEY_FILE = /^id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?$|\.(?:key|p12|pfx|jks|keystore|ppk)$/i;
const PASSWORD_FILE = /\/(?:[._]netrc|\.pgpass|\.git-credentials|\.pypirc|\.htpasswd|\.aws\/credentials)$/i;
/** It holds the text of a page, but not at the top, where front matter is read. */
const SWAP_FILE = /^\..+\.(?:sw[a-p]|un~)$/is;
const NPM_TOKEN = /(?:_authToken|_auth|_password) *= *"?[^\s"$]/;
const KEY_MARK = Buffer.from("PRIVATE KEY");
const MAX_KEY_BYTES = 64 * 1024;

/** Why a file's name marks it as a secret, if it does. */
export function secretByName(path: string): string | undefined {
  const name = baseName(path);
  if (ENV_FILE.test(name) && !ENV_EXAMPLE.test(name)) return "environment file";
  if (KEY_FILE.test(name)) return "private key";
  if (SWAP_FILE.test(name) && isPage(originalOf(path))) return "editor swap file";
  return PASSWORD_FILE.test(path) ? "password file" : undefined;
}

export function secretByContent(path: string, content: Buffer): string | undefined {
  if (path.endsWith("/.npmrc") && NPM_TOKEN.test(content.toString())) return "password file";
  if (isStore(content)) return "a grepfs store";
  return holdsPrivateKey(content) ? "private key" : undefined;
}

/** Another workspace's store, or a backup of this one, holds restricted files. Its tables are named on page one. */
function isStore(content: Buffer): boolean {
  return content.toString("latin1", 0, 6) === "SQLite" && content.subarray(0, 65_536).includes("grepfs_heads");
}

/** Only a whole key counts. Documentation shows the BEGIN and END lines around a placeholder or an ellipsis. */
function holdsPrivateKey(content: Buffer): boolean {
  let begin = content.indexOf(KEY_MARK);
  while (begin >= 0) {
    const end = content.indexOf(KEY_MARK, begin + KEY_MARK.length);
    if (end >= 0 && end - begin < MAX_KEY_BYTES && isKeyBody(content.toString("latin1", begin, end))) return true;
    begin = end;
  }
  return false;
}

function isKeyBody(text: string): boolean {
  if (!/^PRIVATE KEY(?: BLOCK)? ?-{4}/.test(text) || !/- ?END [A-Z\d ]*$/.test(text.slice(-40))) return false;
  const line = /[A-Za-z\d+/]{60,}/.exec(text.replaceAll("\\/", "/"))?.[0];
  return line !== undefined && new Set(line).size > 12 && !text.includes("...");
}

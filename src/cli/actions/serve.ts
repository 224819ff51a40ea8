import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { GrepfsError } from "../../errors.js";
import { type Audit, auditTo } from "../../gate/audit.js";
import { type Gate, openGate } from "../../gate/gate.js";
import { handlerOf } from "../../http/app.js";
import { type ListenOptions, listen } from "../../http/listen.js";
import type { HandlerOptions } from "../../http/options.js";
import { printable } from "../../repl/display.js";
import type { SshListener } from "../../ssh/options.js";
import type { SessionFlags } from "../options.js";
import { sessionOptionsOf } from "../session-io.js";
import { untilStopped, withWorkspace } from "../with-workspace.js";

interface ServeFlags extends SessionFlags, ListenOptions, Omit<HandlerOptions, "audit" | "jwks"> {
  readonly audit?: string | false;
  readonly limit?: HandlerOptions["limits"];
  readonly jwks?: string;
  readonly issuer?: string;
  readonly audience?: string;
  readonly allowHost?: string[];
  readonly allowOrigin?: string[];
  readonly sshPort?: number;
  readonly sshHostKey?: string;
  readonly sshAddress?: string;
}

export function runServe(flags: ServeFlags): Promise<void> {
  return withWorkspace(flags, sessionOptionsOf(flags), async (workspace) => {
    const options = await handlerOptionsOf(flags);
    const gate = await openGate(workspace, options);
    const stopped = untilStopped();
    const handler = handlerOf(gate, options);
    const ssh = await startSsh(gate, flags);
    const listener = await listen(handler, { ...flags, replaceGlobals: true }).catch(async (error) => {
      await ssh?.close(0);
      throw error;
    });
    const audience = flags.public ? "public files only" : gate.needsToken ? "tokens required" : "tokens optional";
    process.stderr.write(`Serving "${printable(workspace.name)}" at ${listener.url} (${audience})\n`);
    if (ssh) process.stderr.write(`SSH at ${ssh.url} (host key ${ssh.fingerprint})\n`);
    // Not fatal: the store may come up, or be indexed, after the server. /health fails until then.
    await gate.session().afi.manifest().catch(warn);
    await stopped;
    await Promise.all([listener.close(), ssh?.close()]);
  });
}

async function startSsh(gate: Gate, flags: ServeFlags): Promise<SshListener | undefined> {
  const { host, sshPort: port, sshHostKey: hostKeyFile, sshAddress: publicAddress } = flags;
  if (port === undefined) {
    if (!hostKeyFile && !publicAddress) return undefined;
    throw new GrepfsError("invalid_input", "--ssh-host-key and --ssh-address go with --ssh-port");
  }
  const { listenSsh } = await import("../../ssh/listen.js");
  return listenSsh(gate, { host, port, hostKeyFile, publicAddress });
}

async function handlerOptionsOf(flags: ServeFlags): Promise<HandlerOptions> {
  const { jwks: url, issuer = "", audience = "" } = flags;
  if (url === undefined && (issuer || audience)) {
    throw new GrepfsError("invalid_input", "--issuer and --audience go with --jwks");
  }
  return {
    ...flags,
    jwks: url === undefined ? undefined : { url, issuer, audience },
    limits: flags.limit,
    allowedHosts: [...(flags.allowHost ?? []), ...(flags.host && !flags.host.includes(":") ? [flags.host] : [])],
    allowedOrigins: flags.allowOrigin,
    audit: await openAudit(flags.audit),
  };
}

async function openAudit(file: ServeFlags["audit"]): Promise<Audit | undefined> {
  if (file === false) return undefined;
  if (file === undefined) return auditTo(process.stdout);
  const stream = createWriteStream(file, { flags: "a", mode: 0o600 });
  await once(stream, "ready");
  return auditTo(stream.on("error", warn));
}

function warn({ message }: Error): void {
  process.stderr.write(`grepfs: warning: ${printable(message)}\n`);
}

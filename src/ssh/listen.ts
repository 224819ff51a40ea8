import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { anonymousAt } from "../auth/authenticate.js";
import { GrepfsError, loadPeer, messageOf } from "../errors.js";
import type { Gate } from "../gate/gate.js";
import { Limiter } from "../gate/limiter.js";
import { toLimits } from "../limits.js";
import { toSshCommand } from "./agents.js";
import { Connection } from "./connection.js";
import { loadHostKey } from "./host-key.js";
import { DEFAULT_SSH_LIMITS, type SshListener, type SshOptions } from "./options.js";

export async function listenSsh(gate: Gate, options: SshOptions): Promise<SshListener> {
  const { port = 2222, host = "127.0.0.1", hostKeyFile = ".grepfs/ssh_host_key", publicAddress } = options;
  const limits = toLimits(DEFAULT_SSH_LIMITS, options.sshLimits);
  const publicCommand = publicAddress && toSshCommand(publicAddress);
  const { default: ssh2 } = await loadPeer("ssh2", () => import("ssh2"));
  const { privateKey, fingerprint } = await loadHostKey(hostKeyFile, ssh2.utils);
  const rate = { requestsPerSecond: limits.connectionsPerSecond, burst: limits.connectionBurst };
  const limiter = new Limiter({ ...gate.limits, ...rate });
  const open = new Map<Connection, string>();

  const hasRoomFor = (caller: string) => {
    try {
      limiter.charge(caller);
    } catch {
      return false;
    }
    return [...open.values()].filter((other) => other === caller).length < limits.connectionsPerAddress;
  };

  // The sockets are ours, so that the limits apply before any key exchange and to clients that never speak.
  const accept = (socket: Socket) => {
    const caller = socket.remoteAddress && anonymousAt(socket.remoteAddress).id;
    if (!caller || !hasRoomFor(caller)) {
      socket.on("error", () => {}).end("Too many connections from your address: try again shortly\r\n");
      socket.destroySoon();
      return;
    }
    const command = publicCommand || toSshCommand(hostAndPort(socket.address() as AddressInfo));
    const connection = new Connection(gate, socket, { loginMs: limits.loginMs, command });
    open.set(connection, caller);
    socket.once("close", () => open.delete(connection));
    // Compressed packets would be inflated without a bound.
    const settings = { hostKeys: [privateKey], ident: "grepfs", algorithms: { compress: ["none" as const] } };
    new ssh2.Server(settings, (client) => connection.serve(client)).injectSocket(socket);
  };

  const server = createServer({ noDelay: true }, accept);
  server.maxConnections = limits.connections;
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    const message = `cannot listen for SSH: ${messageOf(cause)}. Choose another port or host`;
    throw new GrepfsError("invalid_input", message, { cause });
  }
  return {
    url: `ssh://${hostAndPort(server.address() as AddressInfo)}`,
    fingerprint,
    async close(graceMs = 10_000) {
      for (const connection of open.keys()) connection.drain(graceMs);
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

function hostAndPort({ address, family, port }: AddressInfo): string {
  return `${family === "IPv6" ? `[${address.replace(/%.*/, "")}]` : address}:${port}`;
}

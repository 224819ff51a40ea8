export interface SshLimits {
  /** Open connections, in all and from one address. */
  connections: number;
  connectionsPerAddress: number;
  /** An address's lasting rate of new connections, and how many it may open at once above that. */
  connectionsPerSecond: number;
  connectionBurst: number;
  /** Time to sign in. */
  loginMs: number;
}

export const DEFAULT_SSH_LIMITS: SshLimits = {
  connections: 1000,
  connectionsPerAddress: 64,
  connectionsPerSecond: 20,
  connectionBurst: 200,
  loginMs: 60_000,
};

export interface SshOptions {
  /** 0 picks a free one. Default 2222. */
  readonly port?: number;
  /** Default "127.0.0.1". */
  readonly host?: string;
  /** The private key's file, which is made if it is missing. Default ".grepfs/ssh_host_key". */
  readonly hostKeyFile?: string;
  /** The "host" or "host:port" that `agents` tells clients to use. Default: the address that the client reached. */
  readonly publicAddress?: string;
  readonly sshLimits?: Partial<SshLimits>;
}

export interface SshListener {
  readonly url: string;
  /** Of the host key, as OpenSSH prints it. */
  readonly fingerprint: string;
  /** Takes no more connections, lets commands finish for up to `graceMs` (default 10 s), and then cancels the rest. */
  close(graceMs?: number): Promise<void>;
}

import type { Socket } from "node:net";
import type { AuthContext, Connection as Client, ServerChannel, Session } from "ssh2";
import type { Visitor } from "../auth/authenticate.js";
import type { Gate } from "../gate/gate.js";
import { Channel } from "./channel.js";
import { runCommand } from "./command.js";
import { login } from "./login.js";
import { runShell } from "./shell.js";
import { type Visit, VisitEnded } from "./visit.js";

const MAX_REFUSED_TOKENS = 3;
/** Clients offer each of their keys first. */
const MAX_ATTEMPTS = 20;
/** As OpenSSH's server allows. */
const MAX_CHANNELS = 10;
/** For the last message and exit code to reach the client. */
const FAREWELL_MS = 1000;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** Above the output that channels may queue, so only a client that sends requests and reads no replies meets it. */
const MAX_UNSENT_BYTES = 16 * 1024 * 1024;

interface Settings {
  readonly loginMs: number;
  /** How a client reaches this server. */
  readonly command: string;
}

/** One client, from its first byte. ssh2 refuses whatever has no listener here: forwarding, agents, X11 and sftp. */
export class Connection {
  private client: Client | undefined;
  private visitor: Visitor | undefined;
  private readonly channels = new Set<Channel>();
  private sessions = 0;
  private attempts = 0;
  private refusals = 0;
  private isEnding = false;
  private readonly timers = new Set<NodeJS.Timeout>();
  private readonly idleTimer: NodeJS.Timeout;

  constructor(
    private readonly gate: Gate,
    private readonly socket: Socket,
    private readonly settings: Settings,
  ) {
    this.after(settings.loginMs, () => this.visitor || socket.destroy());
    this.idleTimer = this.after(gate.limits.sessionIdleMs, () => this.end("the session was idle for too long"));
    socket.once("close", () => {
      for (const timer of this.timers) clearTimeout(timer);
      for (const channel of this.channels) channel.abandon();
    });
  }

  serve(client: Client): void {
    const { socket } = this;
    this.client = client;
    socket.on("data", () => socket.writableLength > MAX_UNSENT_BYTES && socket.destroy());
    client.on("error", () => socket.destroy());
    client.on("authentication", (attempt) => void this.authenticate(attempt).catch(() => socket.destroy()));
    client.on("session", (accept, reject) => {
      if (!this.visitor || this.isEnding || this.sessions >= MAX_CHANNELS) reject();
      else this.open(accept(), this.visitor);
    });
  }

  /** Lets running commands finish, and ends shells that wait at their prompt. */
  drain(graceMs: number): void {
    const reason = "the server is shutting down";
    this.after(graceMs, () => this.end(reason));
    for (const channel of this.channels) channel.stopWhenIdle(new VisitEnded(reason));
    this.isEnding = true;
    this.leaveIfDone();
  }

  private end(reason: string): void {
    this.isEnding = true;
    for (const channel of this.channels) channel.stop(new VisitEnded(reason));
    this.after(FAREWELL_MS, () => this.socket.destroy());
    this.leaveIfDone();
  }

  private leaveIfDone(): void {
    if (!this.isEnding || this.sessions > 0) return;
    // A client whose last channel has just closed leaves by itself, and would report an earlier disconnection.
    this.after(this.visitor ? FAREWELL_MS : 0, () => this.socket.destroy());
  }

  private async authenticate(attempt: AuthContext): Promise<void> {
    const result = await login(this.gate, attempt, this.socket.remoteAddress ?? "unknown");
    if (typeof result === "string") {
      if (result === "refused") this.refusals++;
      if (this.refusals < MAX_REFUSED_TOKENS && ++this.attempts < MAX_ATTEMPTS) return;
      this.client?.end();
      this.end("too many attempts");
    } else if (!this.visitor && !this.isEnding) {
      this.visitor = result;
      const lifeMs = result.expiresAt - Date.now();
      if (lifeMs < MAX_TIMER_MS) this.after(lifeMs, () => this.end("the token has expired: get a new one"));
      attempt.accept();
    }
  }

  private open(session: Session, visitor: Visitor): void {
    const visit: Visit = { gate: this.gate, visitor, command: this.settings.command };
    let columns: number | undefined;
    let channel: Channel | undefined;
    const start = (stream: ServerChannel | undefined, work: (channel: Channel) => Promise<number>) => {
      // A session runs one program, and ssh2 gives no stream for a second.
      if (!stream) return;
      const started = new Channel(stream, this.socket, columns, () => this.idleTimer.refresh());
      channel = started;
      this.channels.add(started);
      void started.serve(work).then(() => this.channels.delete(started));
    };
    this.sessions++;
    session.once("close", () => {
      this.sessions--;
      channel?.abandon();
      this.leaveIfDone();
    });
    session.on("pty", (accept, _, { cols }) => {
      columns = cols;
      accept?.();
    });
    session.on("window-change", (accept, _, { cols }) => {
      channel?.screen?.resize(cols);
      accept?.();
    });
    session.on("signal", (accept) => {
      channel?.stop(new VisitEnded("stopped by a signal"));
      accept?.();
    });
    session.on("exec", (accept, _, { command }) => start(accept(), (each) => runCommand(visit, each, command)));
    session.on("shell", (accept) => start(accept(), (each) => runShell(visit, each)));
  }

  private after(ms: number, action: () => unknown): NodeJS.Timeout {
    const timer = setTimeout(action, ms).unref();
    this.timers.add(timer);
    if (this.socket.destroyed) clearTimeout(timer);
    return timer;
  }
}

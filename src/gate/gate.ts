import { type Authenticate, anonymousAt, createAuthenticator, type Visitor } from "../auth/authenticate.js";
import type { AuthOptions } from "../auth/options.js";
import { refusal } from "../auth/verify.js";
import { asGrepfsError, GrepfsError } from "../errors.js";
import { MAX_PATH_BYTES, toLimits } from "../limits.js";
import type { CallerOptions } from "../session/caller.js";
import type { Session } from "../session/session.js";
import type { Workspace } from "../workspace.js";
import type { Audit, AuditEvent, Call } from "./audit.js";
import { KeptSessions } from "./kept-sessions.js";
import { Limiter } from "./limiter.js";
import { DEFAULT_SERVER_LIMITS, type ServerLimits } from "./limits.js";
import { Metrics } from "./metrics.js";

export interface GateOptions extends AuthOptions {
  readonly limits?: Partial<ServerLimits>;
  /** Hears of every request, refused ones too. */
  readonly audit?: Audit;
}

/** Doors that share a gate share each caller's limits, the audit log and the metrics. */
export async function openGate(workspace: Workspace, options: GateOptions = {}): Promise<Gate> {
  const limits = toLimits(DEFAULT_SERVER_LIMITS, options.limits);
  const authenticate = createAuthenticator(workspace.name, options);
  const auth = { required: !options.public && !options.allowAnonymous, methods: options.public ? [] : ["bearer"] };
  const newSession = await workspace.serverSessions(limits.outputBytes, auth);
  return new Gate(workspace.name, limits, auth.required, authenticate, newSession, options.audit);
}

/** What every network door does around a request: `admit` the caller, then `run` the request in a `session`. */
export class Gate {
  readonly kept: KeptSessions;
  private readonly limiter: Limiter;
  private readonly metrics = new Metrics();
  private readonly running = new Set<Promise<unknown>>();
  private isClosed = false;

  constructor(
    private readonly workspace: string,
    readonly limits: ServerLimits,
    readonly needsToken: boolean,
    private readonly authenticate: Authenticate,
    private readonly newSession: (caller?: CallerOptions) => Session,
    private readonly audit: Audit | undefined,
  ) {
    this.kept = new KeptSessions(limits);
    this.limiter = new Limiter(limits);
  }

  /** Throws "unauthorized", or "rate_limited" to an address that keeps failing. */
  async admit(token: string | undefined, address: string, call: Call): Promise<Visitor> {
    const start = performance.now();
    try {
      return await this.authenticate(token, address);
    } catch (error) {
      const { id } = anonymousAt(address);
      this.record(id, call, asGrepfsError(error).code, start);
      this.limiter.charge(id);
      throw error;
    }
  }

  /** A new, isolated session. Without a visitor it is anonymous. */
  session(visitor?: Visitor): Session {
    return this.newSession(visitor?.caller);
  }

  /** Runs `work` within the visitor's limits, and records `call` as `work` leaves it. Refusals are thrown. */
  async run<Result>(
    visitor: Visitor,
    call: Call,
    signal: AbortSignal | undefined,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const start = performance.now();
    const answer = this.whenAllowed(visitor, signal, work);
    let result: AuditEvent["result"] = "ok";
    this.running.add(answer);
    try {
      return await answer;
    } catch (error) {
      result = asGrepfsError(error).code;
      throw error;
    } finally {
      this.running.delete(answer);
      this.record(visitor.id, call, result, start);
    }
  }

  /** Whether the gate is open, and the store answers with a snapshot. */
  async isHealthy(): Promise<boolean> {
    try {
      return !this.isClosed && Boolean(await this.session().afi.manifest());
    } catch {
      return false;
    }
  }

  printMetrics(): string {
    return this.metrics.print({ requests_in_progress: this.running.size, kept_sessions: this.kept.size });
  }

  /** Refuses new requests, and resolves when the others have ended. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled(this.running);
    this.kept.clear();
  }

  private async whenAllowed<Result>(
    { id, expiresAt }: Visitor,
    signal: AbortSignal | undefined,
    work: () => Promise<Result>,
  ): Promise<Result> {
    if (this.isClosed) throw new GrepfsError("closed", "the server is shutting down: try again");
    if (Date.now() >= expiresAt) throw refusal("the token has expired: get a new one");
    return this.limiter.run(id, signal, work);
  }

  private record(caller: string, call: Call, result: AuditEvent["result"], start: number): void {
    const [time, path] = [new Date().toISOString(), call.path?.slice(0, MAX_PATH_BYTES)];
    const ms = Math.round((performance.now() - start) * 100) / 100;
    const event = { time, workspace: this.workspace, caller, ...call, path, result, ms };
    this.metrics.record(event);
    this.audit?.(event);
  }
}

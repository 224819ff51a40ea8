import { setMaxListeners } from "node:events";
import { GrepfsError, messageOf } from "../errors.js";

const MAX_REASON_LENGTH = 300;

export interface Server<Client> {
  /** Never holds a credential. */
  readonly label: string;
  readonly timeoutMs: number;
  /** Removed from errors, since a server or a client may quote them. */
  readonly secrets?: readonly string[];
  /** Whatever it opens must end when `life` is aborted. It aborts `life` itself, with the cause, if the link is lost. */
  connect(life: AbortController): Promise<Client>;
}

/**
 * A link to a server that never hangs and never needs restarting. Nothing reconnects in the background: a link that
 * breaks or falls silent is dropped, and the next call makes a new one.
 */
export class Connection<Client> {
  private link: { readonly life: AbortController; readonly client: Promise<Client> } | undefined;
  private isClosed = false;

  constructor(private readonly server: Server<Client>) {}

  get label(): string {
    return this.server.label;
  }

  /** Connects now, so that a wrong address or password shows at once. */
  async open(): Promise<this> {
    await this.run(() => []);
    return this;
  }

  /**
   * Awaits the requests that `start` makes. Each answer renews the time limit, so a long transfer is not cut short.
   * `patience` multiplies the limit, for a request that waits on purpose.
   */
  async run<Reply>(start: (client: Client) => Promise<Reply>[], patience = 1): Promise<Reply[]> {
    if (this.isClosed) throw closed();
    const timeoutMs = patience * this.server.timeoutMs;
    const { life, client } = this.currentLink();
    const { promise: lost, reject } = rejectable();
    const onAbort = () => reject(life.signal.reason);
    life.signal.addEventListener("abort", onAbort);
    let verdict: NodeJS.Immediate | undefined;
    // Answers that arrived while this process was busy are read before the server is blamed.
    const timer = setTimeout(() => {
      verdict = setImmediate(() => life.abort(new Error(`no answer within ${timeoutMs / 1000} s`)));
    }, timeoutMs);
    const heard = <Value>(value: Value) => {
      clearImmediate(verdict);
      timer.refresh();
      return value;
    };
    try {
      const replies = client.then((ready) => Promise.all(start(heard(ready)).map((reply) => reply.then(heard))));
      return await Promise.race([lost, replies]);
    } catch (cause) {
      throw this.failure(life.signal.aborted ? life.signal.reason : cause);
    } finally {
      clearTimeout(timer);
      clearImmediate(verdict);
      life.signal.removeEventListener("abort", onAbort);
    }
  }

  close(): void {
    this.isClosed = true;
    this.link?.life.abort(closed());
  }

  private currentLink() {
    if (this.link && !this.link.life.signal.aborted) return this.link;
    const life = new AbortController();
    setMaxListeners(0, life.signal);
    this.link = { life, client: this.server.connect(life) };
    this.link.client.catch((cause) => life.abort(cause));
    return this.link;
  }

  /** The cause is left off, because it can hold credentials too. */
  private failure(cause: unknown): GrepfsError {
    if (cause instanceof GrepfsError) return cause;
    let reason = reasonOf(cause);
    for (const secret of this.server.secrets ?? []) if (secret) reason = reason.replaceAll(secret, "***");
    return new GrepfsError("store_failed", `the store ${this.label} failed: ${reason.slice(0, MAX_REASON_LENGTH)}`);
  }
}

function rejectable(): { promise: Promise<never>; reject(reason: unknown): void } {
  let reject = (_: unknown) => {};
  const promise = new Promise<never>((_, fail) => {
    reject = fail;
  });
  return { promise, reject };
}

/** `fetch` keeps the real reason in its cause, and a host with several addresses gives a list with no message. */
function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  if (error instanceof TypeError && error.cause) return reasonOf(error.cause);
  return messageOf(error);
}

function closed(): GrepfsError {
  return new GrepfsError("closed", "the workspace is closed");
}

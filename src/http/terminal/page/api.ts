import type { ListPage } from "../../../afi/types.js";
import type { CallerAnswer, CompleteAnswer, OpenAnswer, RunAnswer } from "../protocol.js";

export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** The server, for the holder of one token. Once `signal` aborts, no answer gets through. */
export class Api {
  constructor(
    private readonly token: string,
    readonly signal: AbortSignal,
  ) {}

  caller(): Promise<CallerAnswer> {
    return this.ask("caller");
  }

  list(path: string, cursor?: string): Promise<ListPage> {
    return this.ask(`../afi/list?${new URLSearchParams({ path, ...(cursor && { cursor }) })}`);
  }

  run(command: string, session: string | undefined, interrupt: AbortSignal): Promise<RunAnswer | OpenAnswer> {
    return this.ask("run", { command, session }, AbortSignal.any([this.signal, interrupt]));
  }

  complete(line: string, cwd: string): Promise<CompleteAnswer> {
    return this.ask("complete", { line, cwd });
  }

  private async ask<Answer>(route: string, body?: object, signal = this.signal): Promise<Answer> {
    if (/[^!-~]/.test(this.token)) throw new Refusal("unauthorized", "this is not a token: copy it again");
    const response = await fetch(new URL(route, import.meta.url), {
      headers: this.token ? { authorization: `Bearer ${this.token}` } : {},
      ...(body && { method: "POST", body: JSON.stringify(body) }),
      signal,
    });
    const answer = await response.json().catch(() => undefined);
    signal.throwIfAborted();
    if (response.ok && answer) return answer;
    throw new Refusal(answer?.code, answer?.message ?? `the server answered with status ${response.status}`);
  }
}

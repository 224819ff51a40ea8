import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Completer, completer } from "../repl/complete.js";
import { MAX_TYPED_LENGTH, typedTooMuch } from "../repl/input.js";
import { Repl } from "../repl/repl.js";
import type { Channel } from "./channel.js";
import { runScript, type Visit, VisitEnded } from "./visit.js";

const GREETING = 'A read-only shell over documents. Try "ls", "grep -rn WORD ." or "agents".\n';
const REFUSED = 2;
const KEYS_AT_ONCE = 16;
/** How far input may run ahead of the commands. */
const MAX_WAITING_BYTES = 1024 * 1024;
const [TAB, NEWLINE] = [9, 10];

/** `ssh HOST`: commands one after another, in a kept session, which counts towards the caller's memory as HTTP's do. */
export async function runShell(visit: Visit, channel: Channel): Promise<number> {
  const { gate, visitor } = visit;
  const { screen, signal } = channel;
  const id = crypto.randomUUID();
  const place = { cwd: startSession(visit, id) };
  const backlog = { bytes: 0 };

  const run = async (script: string, interrupt: AbortSignal) => {
    const session = findSession(visit, id);
    const exec = () => session.exec(script, { signal: AbortSignal.any([signal, interrupt]) });
    backlog.bytes = 0;
    try {
      return await channel.busy(() => runScript(visit, channel, session, script, exec));
    } catch (error) {
      signal.throwIfAborted();
      await channel.complain(error);
      return REFUSED;
    } finally {
      place.cwd = session.cwd;
      gate.kept.keep(id, visitor, session);
    }
  };
  const complete: Completer = (line) =>
    gate
      .run(visitor, { door: "ssh", operation: "complete" }, signal, () => completer(gate.session(visitor), place)(line))
      .catch(() => [[], line]);

  screen?.write(GREETING);
  const input = Readable.from(paced(channel, backlog), { highWaterMark: 1 }).on("error", () => {});
  try {
    const shell = { cwd: () => place.cwd, run, completer: complete };
    const exitCode = await new Repl(shell, { input, screen, remote: { signal } }).run();
    signal.throwIfAborted();
    return exitCode;
  } finally {
    gate.kept.drop(id);
  }
}

function startSession({ gate, visitor }: Visit, id: string): string {
  const session = gate.session(visitor);
  gate.kept.keep(id, visitor, session);
  return session.cwd;
}

function findSession({ gate, visitor }: Visit, id: string) {
  try {
    return gate.kept.find(id, visitor) ?? gate.session(visitor);
  } catch {
    throw new VisitEnded("the session was idle for too long, or made room for others: connect again");
  }
}

/** Each key can redraw the line, and each line is parsed, so input goes on in small pieces, with others heard between. */
async function* paced(channel: Channel, backlog: { bytes: number }): AsyncGenerator<Buffer> {
  const { input, screen } = channel;
  let lineBytes = 0;
  for await (const chunk of input.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    for (let at = 0; at < chunk.length; ) {
      const end = screen ? endOfKeys(chunk, at) : chunk.indexOf(NEWLINE, at) + 1 || chunk.length;
      const piece = chunk.subarray(at, end);
      lineBytes = screen || piece.at(-1) === NEWLINE ? 0 : lineBytes + piece.length;
      backlog.bytes += piece.length;
      if (lineBytes > 4 * MAX_TYPED_LENGTH || backlog.bytes > MAX_WAITING_BYTES) return channel.stop(typedTooMuch());
      yield piece;
      at = end;
      await Promise.all([nextTurn(), screen?.writableNeedDrain && screen.print("")]);
    }
  }
}

/** readline takes a tab that ends a piece for a wish to complete, which one inside pasted text is not. */
function endOfKeys(chunk: Buffer, at: number): number {
  let end = at + KEYS_AT_ONCE;
  while (chunk[end - 1] === TAB && end < at + 2 * KEYS_AT_ONCE) end++;
  return end;
}

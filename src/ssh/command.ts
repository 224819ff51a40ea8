import { finished } from "node:stream/promises";
import { GrepfsError } from "../errors.js";
import { needsInput } from "../session/needs-input.js";
import type { ExecResult, Session } from "../session/session.js";
import type { Channel } from "./channel.js";
import { runScript, type Visit } from "./visit.js";

/** A client may leave its input open for ever. */
const RG_WAIT_MS = 1000;
const RG_NOTE = 'grepfs: no input came, so rg searched the files: give it a path, or use "ssh -n", to skip the wait\n';
const CTRL_C = 3;

/** `ssh HOST COMMAND`, in a session of its own. */
export function runCommand(visit: Visit, channel: Channel, script: string): Promise<number> {
  const session = visit.gate.session(visit.visitor);
  const exec = () =>
    channel.screen
      ? session.exec(script, { signal: AbortSignal.any([channel.signal, onCtrlC(channel)]) })
      : execWithInput(visit, channel, session, script);
  return channel.busy(() => runScript(visit, channel, session, script, exec));
}

async function execWithInput(
  { gate, visitor }: Visit,
  channel: Channel,
  session: Session,
  script: string,
): Promise<ExecResult> {
  const { signal } = channel;
  const first = await session.exec(script, { signal });
  const isNeeded = needsInput(script, first);
  if (!isNeeded && first.lackedInput.length === 0) return first;
  const stdin = await readInput(channel, gate.limits.requestBytes, isNeeded);
  if (stdin?.length) return gate.session(visitor).exec(script, { stdin, signal });
  return stdin ? first : Object.assign(first, { stderr: first.stderr + RG_NOTE });
}

function onCtrlC({ input }: Channel): AbortSignal {
  const controller = new AbortController();
  input.on("data", (keys: Buffer) => keys.includes(CTRL_C) && controller.abort());
  return controller.signal;
}

/** All of the input, or undefined if it is not needed and does not begin in time. */
function readInput({ input, signal }: Channel, maxBytes: number, isNeeded: boolean): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    // After the poll phase, so that input which came while the process was busy is seen first.
    if (!isNeeded) setTimeout(() => setImmediate(() => bytes === 0 && resolve(undefined)), RG_WAIT_MS).unref();
    input.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= maxBytes) chunks.push(chunk);
      else reject(new GrepfsError("limit_exceeded", `the input is over the limit of ${maxBytes} bytes`));
    });
    finished(input, { writable: false, signal }).then(() => resolve(Buffer.concat(chunks)), reject);
  });
}

import { finished } from "node:stream/promises";
import { GrepfsError } from "../errors.js";
import type { ExecOptions } from "../session/session.js";
import type { Channel } from "./channel.js";
import { runScript, type Visit } from "./visit.js";

/** A script needs all its input before it starts, but most clients neither send any nor close it. */
const INPUT_WAIT_MS = 30;
const CTRL_C = 3;

/** `ssh HOST COMMAND`, in a session of its own. */
export function runCommand(visit: Visit, channel: Channel, script: string): Promise<number> {
  const { gate, visitor } = visit;
  const options = async (): Promise<ExecOptions> => {
    if (channel.screen) return { signal: AbortSignal.any([channel.signal, onCtrlC(channel)]) };
    const stdin = await readInput(channel, gate.limits.requestBytes, script.includes("/dev/stdin"));
    return { stdin, signal: channel.signal };
  };
  return channel.busy(() => runScript(visit, channel, gate.session(visitor), script, options));
}

function onCtrlC({ input }: Channel): AbortSignal {
  const controller = new AbortController();
  input.on("data", (keys: Buffer) => keys.includes(CTRL_C) && controller.abort());
  return controller.signal;
}

/** All of the input, if it begins at once or `isExpected`. Empty input counts as none, so that rg searches files. */
function readInput({ input, signal }: Channel, maxBytes: number, isExpected: boolean): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    // After the poll phase, so that input which came while the process was busy is seen first.
    if (!isExpected) setTimeout(() => setImmediate(() => bytes === 0 && resolve(undefined)), INPUT_WAIT_MS);
    input.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= maxBytes) chunks.push(chunk);
      else reject(new GrepfsError("limit_exceeded", `the input is over the limit of ${maxBytes} bytes`));
    });
    const whole = () => resolve(bytes > 0 ? Buffer.concat(chunks) : undefined);
    finished(input, { writable: false, signal }).then(whole, reject);
  });
}

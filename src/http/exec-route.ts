import { invalid } from "../errors.js";
import type { Gate } from "../gate/gate.js";
import type { Exchange } from "./door.js";

const FRESH_START = "grepfs: your access has changed, so the session started afresh\n";

interface ExecRequest {
  readonly command: string;
  readonly stdin: string | undefined;
  /** True starts a kept session, and an id continues one. */
  readonly session: string | boolean;
}

export async function exec(gate: Gate, exchange: Exchange): Promise<Response> {
  return exchange.json((await execIn(gate, exchange, toExecRequest(await exchange.body()))).answer);
}

export async function execIn(gate: Gate, { visitor, call, signal }: Exchange, request: ExecRequest) {
  const { command, stdin, session: wanted } = request;
  // The server picks ids, so that anonymous callers who share an address cannot guess each other's.
  const id = wanted === true ? crypto.randomUUID() : wanted === false ? undefined : wanted;
  const kept = typeof wanted === "string" ? gate.kept.find(wanted, visitor) : undefined;
  const session = kept ?? gate.session(visitor);
  const { stdout, stderr, exitCode } = await session.exec(command, { stdin, signal });
  if (id) gate.kept.keep(id, visitor, session);
  call.exitCode = exitCode;
  const notice = typeof wanted === "string" && !kept ? FRESH_START : "";
  return { answer: { stdout, stderr: notice + stderr, exitCode, session: id }, cwd: session.cwd };
}

function toExecRequest({ command, stdin, session, ...rest }: Record<string, unknown>): ExecRequest {
  const [unknown] = Object.keys(rest);
  if (typeof command !== "string") throw invalid('send a command, as in {"command": "ls"}');
  if (unknown !== undefined) throw invalid(`"${unknown.slice(0, 40)}" is not known: use command, stdin or session`);
  const [input, wanted] = [stdin ?? undefined, session ?? false];
  if (input !== undefined && typeof input !== "string") throw invalid("stdin must be a string");
  if (typeof wanted === "string" || typeof wanted === "boolean") return { command, stdin: input, session: wanted };
  throw invalid("session must be true, or the id from an earlier answer");
}

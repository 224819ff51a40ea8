import type { Visitor } from "../auth/authenticate.js";
import { GrepfsError } from "../errors.js";
import type { Call } from "../gate/audit.js";
import type { Gate } from "../gate/gate.js";
import type { ExecResult, Session } from "../session/session.js";
import { agentsSection } from "./agents.js";
import type { Channel, Printed } from "./channel.js";

/** Who is on a connection, and the `command` that reaches this server. */
export interface Visit {
  readonly gate: Gate;
  readonly visitor: Visitor;
  readonly command: string;
}

/** The reason why a command or shell was cut short. */
export class VisitEnded extends GrepfsError {
  constructor(reason: string) {
    super("aborted", reason);
  }
}

/** Runs a script and sends its output, both in the caller's turn, so that a slow reader holds little of our memory. */
export function runScript(
  { gate, visitor, command }: Visit,
  channel: Channel,
  session: Session,
  script: string,
  exec: () => Promise<ExecResult>,
): Promise<number> {
  const call: Call = { door: "ssh", operation: "exec" };
  return gate.run(visitor, call, channel.signal, async () => {
    const output: Printed =
      script.trim() === "agents"
        ? { stdout: await agentsSection(session, command), stderr: "", exitCode: 0 }
        : await exec();
    channel.signal.throwIfAborted();
    call.exitCode = output.exitCode;
    call.bytes = Buffer.byteLength(output.stdout) + Buffer.byteLength(output.stderr);
    await channel.print(script, output);
    return output.exitCode;
  });
}

import { GrepfsError } from "../errors.js";
import { describeShell } from "../session/describe.js";
import type { Session } from "../session/session.js";

const ADDRESS = /^(?:\[([\da-f:.]+)\]|(\w[\w.-]*))(?::(\d{1,5}))?$/i;

/** From "host" or "host:port" to what a client types. */
export function toSshCommand(address: string): string {
  const [, ipv6, name, port] = ADDRESS.exec(address) ?? [];
  if (ipv6 || name) return `ssh ${port ? `-p ${port} ` : ""}${ipv6 ?? name}`;
  throw new GrepfsError("invalid_input", "the public SSH address must be like docs.example.com or example.com:2222");
}

/** A section for a project's AGENTS.md. It never holds the token. */
export async function agentsSection(session: Session, command: string): Promise<string> {
  const { signedIn, paths } = session.reader.caller;
  const hasToken = signedIn || paths !== undefined || session.reader.auth?.required;
  const ssh = hasToken ? command.replace("ssh ", "ssh -l token ") : command;
  const password = "The password is a grepfs token: have `SSH_ASKPASS` print it, with `SSH_ASKPASS_REQUIRE=force`.\n\n";
  const description = await describeShell(session, { keepsState: false });
  return `## Documentation over SSH

Look things up in these documents before you rely on memory. Pass each command to ssh:

    ${ssh} "grep -rni 'rate limit' ."

${hasToken ? password : ""}${description.replace(/^(?=.)/gm, "    ")}
`;
}

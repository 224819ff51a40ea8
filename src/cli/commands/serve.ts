import { type Command, InvalidArgumentError } from "commander";
import { addMcpFlags, addTimeoutFlag, appendNames, parseCount, storeCommand } from "../options.js";

const NOTES = `
Tokens are checked with GREPFS_SECRET, or with --jwks.

Examples:
  grepfs serve --public
  export GREPFS_SECRET=$(openssl rand -hex 32); grepfs serve --port 8080
  curl localhost:8080/exec -H "Authorization: Bearer $(grepfs token)" -d '{"command": "ls"}'`;

export function addServe(program: Command): void {
  const command = storeCommand(program, "serve")
    .description("serve AFI, POST /exec, MCP and a web terminal over HTTP, and SSH if asked")
    .option("--port <n>", "0 picks a free one (default: 8080)", parseCount)
    .option("--host <address>", "where to listen (default: 127.0.0.1)")
    .option("--no-terminal", "leave out the web terminal at /")
    .option("--audit <file>", "append the audit log here (default: stdout)")
    .option("--no-audit", "keep no audit log")
    .option("--limit <name=n>", "change a server limit, such as running=8; repeatable", addLimit);
  addMcpFlags(addTimeoutFlag(command))
    .optionsGroup("Callers:")
    .option("--public", "take no tokens, and serve only public files")
    .option("--allow-anonymous", "take tokens, and serve public files to callers with none")
    .option("--jwks <url>", "accept an identity provider's tokens; needs --issuer and --audience")
    .option("--issuer <iss>", "the issuer that those tokens must name")
    .option("--audience <aud>", "the audience that those tokens must name")
    .option("--groups-claim <name>", "the claim that lists groups (default: groups)")
    .option("--workspace-claim <name>", "the claim that names the workspace (default: workspace)")
    .optionsGroup("Network:")
    .option("--allow-host <a,b>", "host names to answer to, beside localhost and IP addresses", appendNames)
    .option("--allow-origin <a,b>", "other sites whose pages may call the server", appendNames)
    .option("--trusted-proxies <n>", "how many proxies of yours add to X-Forwarded-For", parseCount)
    .optionsGroup("SSH:")
    .option("--ssh-port <n>", "also serve SSH on this port; needs the ssh2 package", parseCount)
    .option("--ssh-host-key <file>", "the private key, made if it is missing (default: .grepfs/ssh_host_key)")
    .option("--ssh-address <host:port>", "how clients reach the server, for the text that `agents` prints")
    .addHelpText("after", NOTES)
    .action(async (flags) => (await import("../actions/serve.js")).runServe(flags));
}

function addLimit(value: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [, name, amount] = /^(\w+)=(\d+)$/.exec(value) ?? [];
  if (!name) throw new InvalidArgumentError("Give a name and a whole number, as in running=8.");
  return { ...earlier, [name]: Number(amount) };
}

import { type Command, InvalidArgumentError } from "commander";
import { mintToken } from "../../auth/mint.js";
import { append, appendNames } from "../options.js";

const SECONDS_IN: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600, d: 86_400 };

interface TokenFlags {
  readonly workspace: string;
  readonly groups?: string[];
  readonly path?: string[];
  readonly subject?: string;
  readonly expires?: number;
  readonly anonymous?: boolean;
}

export function addToken(program: Command): void {
  program
    .command("token")
    .description("print a capability token, signed with GREPFS_SECRET")
    .option("--workspace <name>", "the one workspace that it opens", "default")
    .option("--groups <a,b>", "the holder's groups (default: signed in, with none)", appendNames)
    .option("--path <prefix>", "hide everything outside this file or folder; repeatable", append)
    .option("--subject <id>", "who holds it, for limits, sessions and the audit log")
    .option("--expires <time>", "its life, such as 90s, 15m, 12h or 30d (default: 1h)", parseDuration)
    .option("--anonymous", "the holder sees only public files")
    .action(async ({ workspace, groups, path, subject, expires, anonymous }: TokenFlags) => {
      const token = await mintToken({
        workspace,
        groups,
        paths: path,
        subject,
        expiresIn: expires,
        signedIn: !anonymous,
      });
      process.stdout.write(`${token}\n`);
    });
}

function parseDuration(value: string): number {
  const [, amount, unit] = /^(\d+)([smhd]?)$/.exec(value) ?? [];
  if (Number(amount) > 0) return Number(amount) * SECONDS_IN[unit];
  throw new InvalidArgumentError("Give a time such as 90s, 15m, 12h or 30d.");
}

import type { SessionFlags } from "../options.js";
import { callerOf, printResult, sessionOptionsOf } from "../session-io.js";
import { withWorkspace } from "../with-workspace.js";

/** Standard input is read only on request: a parent that leaves it open would otherwise make every script wait. */
export function runExec(script: string, flags: SessionFlags & { readonly stdin?: boolean }): Promise<void> {
  return withWorkspace(flags, sessionOptionsOf(flags), async (workspace) => {
    const stdin = flags.stdin ? Buffer.concat(await process.stdin.toArray()) : undefined;
    const session = await workspace.session(callerOf(flags));
    const result = await session.exec(script, { stdin });
    printResult(result, flags);
    process.exitCode = result.exitCode;
  });
}

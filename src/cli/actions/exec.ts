import { needsInput } from "../../session/needs-input.js";
import type { SessionFlags } from "../options.js";
import { callerOf, printResult, sessionOptionsOf } from "../session-io.js";
import { withWorkspace } from "../with-workspace.js";

export function runExec(script: string, flags: SessionFlags & { readonly stdin?: boolean }): Promise<void> {
  return withWorkspace(flags, sessionOptionsOf(flags), async (workspace) => {
    const run = async (readsInput: boolean | undefined) => {
      const stdin = readsInput ? Buffer.concat(await process.stdin.toArray()) : undefined;
      return (await workspace.session(callerOf(flags))).exec(script, { stdin });
    };
    let result = await run(flags.stdin);
    if (!flags.stdin && needsInput(script, result) && !process.stdin.isTTY) result = await run(true);
    printResult(result, flags);
    process.exitCode = result.exitCode;
  });
}

import { GrepfsError } from "../../errors.js";
import { indexOptionsOf, type SessionFlags, type SourceFlags } from "../options.js";
import { withProgress } from "../progress.js";
import { FAILURE } from "../report.js";
import { callerOf, printResult, sessionOptionsOf } from "../session-io.js";
import { completer } from "../shell/complete.js";
import { Repl } from "../shell/repl.js";
import { describeSummary, printWarnings } from "../summary.js";
import { withWorkspace } from "../with-workspace.js";

export function runShell(folder: string | undefined, flags: SessionFlags & SourceFlags): Promise<void> {
  const options = indexOptionsOf(flags);
  if (
    folder === undefined &&
    Object.values(options).some((value) => value !== undefined && value !== options.ignoreFiles)
  ) {
    throw new GrepfsError("invalid_input", "the indexing options need a folder: grepfs shell FOLDER");
  }
  return withWorkspace(flags, { ...sessionOptionsOf(flags), create: folder !== undefined }, async (workspace) => {
    if (folder !== undefined) {
      const summary = await withProgress((onProgress) => workspace.index(folder, { ...options, onProgress }));
      process.stderr.write(describeSummary(summary));
      printWarnings(summary.warnings);
    }
    const session = await workspace.session(callerOf(flags));
    // Completion has a session of its own, so that it changes no `$?` and meets none of the user's functions.
    const lister = await workspace.session(callerOf(flags));
    const probe = await lister.exec("ls -d .");
    if (probe.exitCode !== 0) {
      process.stderr.write(probe.stderr);
      process.exitCode = FAILURE;
      return;
    }
    const repl = new Repl(session, completer(lister, session), (result) => printResult(result, flags));
    process.exitCode = await repl.run();
  });
}

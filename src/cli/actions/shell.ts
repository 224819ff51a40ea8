import { GrepfsError } from "../../errors.js";
import { completer } from "../../repl/complete.js";
import { Repl } from "../../repl/repl.js";
import type { Session } from "../../session/session.js";
import { loadHistory, saveHistory } from "../history.js";
import { embedOf, indexOptionsOf, type SessionFlags, type SourceFlags } from "../options.js";
import { withProgress } from "../progress.js";
import { FAILURE } from "../report.js";
import { callerOf, printResult, sessionOptionsOf } from "../session-io.js";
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
      const summary = await withProgress((onProgress) =>
        workspace.index(folder, { ...options, embed: embedOf(flags), onProgress }),
      );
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
    process.exitCode = await converse(session, lister, flags);
  });
}

async function converse(session: Session, lister: Session, flags: SessionFlags): Promise<number> {
  const screen = process.stdin.isTTY && process.stderr.isTTY ? process.stderr : undefined;
  const history = screen && (await loadHistory());
  const run = async (script: string, signal: AbortSignal) => {
    const result = await session.exec(script, { signal });
    printResult(result, flags);
    // Drawing the prompt clears its line, which would erase output that has no final newline.
    if (/[^\n]/.test((result.stderr || result.stdout).slice(-1))) screen?.write("\n");
    return result.exitCode;
  };
  const shell = { cwd: () => session.cwd, run, completer: completer(lister, session) };
  try {
    return await new Repl(shell, { input: process.stdin, screen, history }).run();
  } finally {
    process.stdin.destroy();
    if (history) await saveHistory(history);
  }
}

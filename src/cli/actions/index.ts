import type { IndexOptions, IndexSummary } from "../../ingest/types.js";
import type { Workspace } from "../../workspace.js";
import { embedOf, indexOptionsOf, type SourceFlags, type StoreFlags } from "../options.js";
import { withProgress } from "../progress.js";
import { reportError } from "../report.js";
import { describeSummary, describeTotals, printWarnings } from "../summary.js";
import { untilStopped, withWorkspace } from "../with-workspace.js";

interface IndexFlags extends StoreFlags, SourceFlags, Pick<IndexOptions, "ref" | "subfolder" | "rebuild"> {
  readonly watch?: boolean;
  readonly json?: boolean;
}

export function runIndex(source: string, flags: IndexFlags): Promise<void> {
  const options = {
    ...indexOptionsOf(flags),
    embed: embedOf(flags),
    ref: flags.ref,
    subfolder: flags.subfolder,
    rebuild: flags.rebuild,
  };
  return withWorkspace(flags, { create: true }, async (workspace) => {
    // Stopping by signal lets a git source remove its checkout.
    const stopping = new AbortController();
    const stopped = untilStopped().then(() => stopping.abort());
    const { signal } = stopping;
    if (flags.watch) return watch(workspace, source, { ...options, signal }, flags, stopped);
    const summary = await withProgress((onProgress) => workspace.index(source, { ...options, signal, onProgress }));
    print(summary, flags, describeSummary);
  });
}

async function watch(
  workspace: Workspace,
  folder: string,
  options: IndexOptions,
  flags: IndexFlags,
  stopped: Promise<void>,
) {
  let warned: readonly string[] = [];
  const onPublish = (summary: IndexSummary, describe = describeTotals) => {
    print(summary, flags, describe, warned);
    warned = summary.warnings;
  };
  const { summary } = await withProgress((onProgress) =>
    workspace.watch(folder, { ...options, onProgress, onPublish, onError: reportError }),
  );
  onPublish(summary, describeSummary);
  process.stderr.write("Watching for changes. Ctrl-C stops.\n");
  await stopped;
}

function print(
  summary: IndexSummary,
  { json }: IndexFlags,
  describe: typeof describeTotals,
  warned: readonly string[] = [],
) {
  process.stdout.write(json ? `${JSON.stringify(summary)}\n` : describe(summary));
  printWarnings(summary.warnings.filter((warning) => !warned.includes(warning)));
}

import type { IndexSummary } from "../ingest/types.js";
import { printable } from "../repl/display.js";
import { count, formatBytes } from "./report.js";

const MAX_EXAMPLES = 3;
const MAX_KINDS = 12;

export function describeTotals({ files, bytes, added, changed, removed, milliseconds }: IndexSummary): string {
  const changes =
    added + changed + removed > 0 ? `${added} added, ${changed} changed, ${removed} removed` : "no changes";
  return `Indexed ${count(files, "file")} (${formatBytes(bytes)}) in ${(milliseconds / 1000).toFixed(2)} s: ${changes}\n`;
}

export function describeSummary(summary: IndexSummary): string {
  return (
    describeTotals(summary) +
    section("Restricted", summary.restricted, ({ visibleTo, reason }) => `${visibleTo} (${reason})`) +
    section("Skipped", summary.skipped, ({ reason }) => reason)
  );
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) process.stderr.write(`grepfs: warning: ${printable(warning)}\n`);
}

function section<Row extends { path: string }>(title: string, rows: readonly Row[], kindOf: (row: Row) => string) {
  if (rows.length === 0) return "";
  const kinds = new Map<string, string[]>();
  for (const row of rows) {
    const kind = kindOf(row);
    if (!kinds.get(kind)?.push(row.path)) kinds.set(kind, [row.path]);
  }
  const lines = [...kinds].slice(0, MAX_KINDS).map(([kind, paths]) => {
    const more = paths.length > MAX_EXAMPLES ? ` and ${paths.length - MAX_EXAMPLES} more` : "";
    return `  ${printable(`${kind}: ${paths.slice(0, MAX_EXAMPLES).join(", ")}`)}${more}\n`;
  });
  if (kinds.size > MAX_KINDS) lines.push("  and more: --json lists them all\n");
  return `${title} (${rows.length}):\n${lines.join("")}`;
}

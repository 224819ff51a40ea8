import type { IndexProgress } from "../ingest/types.js";
import { count, formatBytes } from "./report.js";

const REDRAW_MS = 100;
const BAR_WIDTH = 24;
const CLEAR_LINE = "\r\x1b[K";

/** Shows a progress bar on stderr while `work` runs, if that is a terminal. */
export async function withProgress<Result>(
  work: (onProgress: (progress: IndexProgress) => void) => Promise<Result>,
): Promise<Result> {
  let nextDrawAt = process.stderr.isTTY ? 0 : Infinity;
  const draw = ({ files, totalFiles, bytes, embedded }: IndexProgress) => {
    if (performance.now() < nextDrawAt) return;
    nextDrawAt = performance.now() + REDRAW_MS;
    const filled = totalFiles && Math.round((BAR_WIDTH * files) / totalFiles);
    const bar = filled === undefined ? "" : `[${"#".repeat(filled).padEnd(BAR_WIDTH, "-")}] `;
    const passages = embedded ? `, ${count(embedded, "passage")} embedded` : "";
    const line = `${bar}${count(files, "file")}, ${formatBytes(bytes)}${passages}`;
    process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
  };
  try {
    return await work(draw);
  } finally {
    nextDrawAt = Infinity;
    if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  }
}

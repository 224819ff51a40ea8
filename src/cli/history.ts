import { readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";

function historyFile(): string {
  return process.env.GREPFS_HISTORY ?? join(homedir(), ".grepfs_history");
}

/** Newest first, as readline keeps it. The shell works without the file, so failures here are passed over. */
export async function loadHistory(): Promise<string[]> {
  const text = await readFile(historyFile(), "utf8").catch(() => "");
  return text.split("\n").filter(Boolean).reverse();
}

export async function saveHistory(history: readonly string[]): Promise<void> {
  await writeFile(historyFile(), `${history.toReversed().join("\n")}\n`, { mode: 0o600 }).catch(() => {});
}

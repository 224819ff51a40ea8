import { expect } from "vitest";
import { run } from "./workspaces.js";

/** The paths that a caller can see, without the leading slash. */
export async function visible(workspace, caller = undefined) {
  const { stdout, stderr } = await run(workspace, "find / -type f -print0", caller);
  if (stderr !== "") throw new Error(stderr);
  return stdout
    .split("\0")
    .slice(0, -1)
    .map((path) => path.slice(1));
}

/** A summary's skipped files, as a record of path to reason. */
export function skippedOf(summary) {
  return Object.fromEntries(summary.skipped.map(({ path, reason }) => [path, reason]));
}

/** Publishes `rules` during an index run that gives none. That run must fail, and leave "hr/a" hidden. */
export async function expectNewerRulesToLast(workspace, rules) {
  const files = ["hr/a", "b"].map((path) => [path, ""]);
  await workspace.index(files);
  async function* slowly() {
    await workspace.index(files, rules);
    yield* files;
  }
  await expect(workspace.index(slowly())).rejects.toThrow("access rules changed");
  expect(await visible(workspace)).not.toContain("hr/a");
}

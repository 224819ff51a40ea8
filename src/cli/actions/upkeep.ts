import { GrepfsError } from "../../errors.js";
import { printable } from "../../repl/display.js";
import type { WorkspaceStatus } from "../../status.js";
import type { StoreFlags } from "../options.js";
import { count, formatBytes } from "../report.js";
import { withWorkspace } from "../with-workspace.js";

interface UpkeepFlags extends StoreFlags {
  readonly json?: boolean;
}

function print({ json }: UpkeepFlags, result: object, lines: readonly string[]): void {
  process.stdout.write(`${json ? JSON.stringify(result) : lines.map(printable).join("\n")}\n`);
}

export async function runStatus(flags: UpkeepFlags, listsAll: boolean): Promise<void> {
  const names = listsAll ? await withWorkspace(flags, {}, (workspace) => workspace.siblings()) : [flags.workspace];
  const workspaces: WorkspaceStatus[] = [];
  for (const name of names) {
    workspaces.push(await withWorkspace({ ...flags, workspace: name }, {}, (workspace) => workspace.status()));
  }
  print(
    flags,
    { workspaces },
    names.length > 0 ? workspaces.flatMap(describeStatus) : ["The store has no workspaces."],
  );
}

function describeStatus({ name, current, previous, files, bytes, storedBytes, unusedBytes, access }: WorkspaceStatus) {
  return [
    `${name}: ${current ? `${count(files, "file")}, ${formatBytes(bytes)}` : "no documents"}`,
    ...(current ? [`  current   ${current.id}  ${current.publishedAt}`] : []),
    ...(previous ? [`  previous  ${previous.id}  ${previous.publishedAt}`] : []),
    `  stored    ${formatBytes(storedBytes)}, of which ${formatBytes(unusedBytes)} is not in use`,
    ...access.map(({ visibleTo, files, examples }) => {
      return `  ${visibleTo}: ${count(files, "file")} (${examples.join(", ")}${files > examples.length ? ", …" : ""})`;
    }),
  ];
}

export function runRollback(flags: UpkeepFlags): Promise<void> {
  return withWorkspace(flags, {}, async (workspace) => {
    const snapshot = await workspace.rollback();
    print(flags, { snapshot }, [`Returned to snapshot ${snapshot}, with the access rules that it had.`]);
  });
}

export function runGc(flags: UpkeepFlags & { readonly grace?: number; readonly compact?: boolean }): Promise<void> {
  return withWorkspace(flags, {}, async (workspace) => {
    const graceMs = flags.grace === undefined ? undefined : flags.grace * 1000;
    const collected = await workspace.gc({ graceMs, compact: flags.compact });
    const { unusedBytes } = await workspace.status();
    const waiting = unusedBytes > 0 ? ` Another ${formatBytes(unusedBytes)} is still in its grace period.` : "";
    print(flags, collected, [`Freed ${formatBytes(collected.bytes)}.${waiting}`]);
  });
}

export function runRemove(flags: UpkeepFlags & { readonly yes?: boolean }): Promise<void> {
  return withWorkspace(flags, {}, async (workspace) => {
    const name = `the workspace "${workspace.name}"`;
    if (!(await workspace.siblings()).includes(workspace.name)) {
      throw new GrepfsError("not_indexed", `the store does not have ${name}: "grepfs status" lists those that it has`);
    }
    if (!flags.yes) throw new GrepfsError("invalid_input", `this deletes ${name} for good: add --yes to confirm`);
    const collected = await workspace.remove();
    print(flags, collected, [`Removed ${name}, and freed ${formatBytes(collected.bytes)}.`]);
  });
}

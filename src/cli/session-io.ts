import type { Cost } from "../backend/backend.js";
import { printable } from "../repl/display.js";
import type { CallerOptions } from "../session/caller.js";
import type { ExecResult } from "../session/session.js";
import type { WorkspaceOptions } from "../workspace.js";
import type { CallerFlags, SessionFlags } from "./options.js";
import { count, formatBytes } from "./report.js";

/** `--groups "$UNSET"` names no group, and so signs nobody in. */
export function callerOf({ groups, signedIn }: CallerFlags): CallerOptions {
  return { groups: groups?.length ? groups : undefined, signedIn };
}

export function sessionOptionsOf({ mount, timeout }: SessionFlags): Pick<WorkspaceOptions, "mount" | "limits"> {
  return { mount, limits: { timeoutMs: timeout && Math.ceil(timeout * 1000) } };
}

export function printResult(result: ExecResult, { explain }: SessionFlags): void {
  if (result.stdout !== "") process.stdout.write(result.stdoutBytes);
  if (result.stderr !== "") process.stderr.write(result.stderr);
  if (!explain) return;
  for (const { command, plan, cost } of result.searches) {
    process.stderr.write(`search: ${printable(command)}\n  plan: ${printable(plan)}\n  cost: ${describeCost(cost)}\n`);
  }
  process.stderr.write(`total:  ${describeCost(result.cost)}\n`);
}

function describeCost({ blocksConsidered, blocksRead, bytesFetched, roundTrips }: Cost): string {
  const blocks = `${count(blocksConsidered, "block")} considered, ${count(blocksRead, "block")} read`;
  return `${blocks}, ${formatBytes(bytesFetched)} fetched in ${count(roundTrips, "round trip")}`;
}

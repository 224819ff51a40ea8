import { inspect } from "node:util";
import { GrepfsError } from "../errors.js";
import { printable } from "../repl/display.js";

/** Not 1, which a caller of `grepfs exec "grep ..."` would take for "no match". */
export const FAILURE = 2;

/** Our errors and the system's explain themselves. Anything else is a bug, and comes with its stack. */
export function reportError(error: unknown): void {
  const explained = error instanceof GrepfsError || (error instanceof Error && "syscall" in error);
  process.stderr.write(`grepfs: ${explained ? printable(error.message) : inspect(error)}\n`);
}

export function count(amount: number, noun: string): string {
  return `${String(amount).replace(/\B(?=(?:\d{3})+$)/g, ",")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
  return power === 0 ? `${bytes} B` : `${(bytes / 1000 ** power).toFixed(1)} ${"kMG"[power - 1]}B`;
}

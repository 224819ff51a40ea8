import type { ExecResult } from "./session.js";

/** Builtins do not report that they lacked input. */
const BUILTIN_READS_INPUT = /^[^|<]*\b(?:read|mapfile|readarray)\s[^<]*$|\/dev\/stdin/;

/**
 * Whether a script that ran without input would have waited for some. A script needs all its input before it starts,
 * but many callers neither send any nor close it, so a door runs it without, and starts over if this says so. rg has a
 * use for input but no need of it.
 */
export function needsInput(script: string, { lackedInput }: ExecResult): boolean {
  return BUILTIN_READS_INPUT.test(script) || lackedInput.some((command) => command !== "rg");
}

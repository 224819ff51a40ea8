import { GrepfsError } from "./errors.js";

const MIB = 1024 * 1024;

/** The limits of a session, which `openWorkspace({ limits })` can change. */
export interface Limits {
  /** Wall time of one `exec`. */
  timeoutMs: number;
  /** Output of one `exec`, and of any one command in it. */
  outputBytes: number;
  /** Content of a session's `/tmp`. */
  scratchBytes: number;
  scriptBytes: number;
}

export const DEFAULT_LIMITS: Limits = {
  timeoutMs: 30_000,
  outputBytes: 128 * MIB,
  scratchBytes: 64 * MIB,
  scriptBytes: MIB,
};

/** The defaults, with the given values checked and put in. */
export function toLimits<Name extends string>(
  defaults: Record<Name, number>,
  given: Partial<Record<Name, number>> = {},
): Record<Name, number> {
  const limits = { ...defaults };
  for (const [name, value] of Object.entries<number | undefined>(given)) {
    if (!(name in limits)) {
      throw new GrepfsError("invalid_input", `"${name}" is not a limit: use ${Object.keys(limits).join(", ")}`);
    }
    if (value === undefined) continue;
    if (!Number.isInteger(value) || value < 1 || value >= 2 ** 31) {
      throw new GrepfsError("invalid_input", `the limit ${name} must be a whole number from 1 to ${2 ** 31 - 1}`);
    }
    limits[name as Name] = value;
  }
  return limits;
}

/** A file must fit in one V8 string, with room for the commands that reshape it. */
export const MAX_FILE_BYTES = 256 * MIB;

export const MAX_PATH_BYTES = 4096;

/** All the patterns of one search, together. */
export const MAX_PATTERN_BYTES = MIB;

/** The paths that the wildcards of one command give, or pass through. */
export const MAX_EXPANDED_PATHS = 1_000_000;

/** Empty files take memory too. */
export const MAX_SCRATCH_ENTRIES = 10_000;

/** A variable larger than this does not last beyond its `exec`, nor do any once they add up to four times as much. */
export const MAX_LASTING_VARIABLE_BYTES = MIB;

/** The heap of each worker thread, under isolation. */
export const WORKER_HEAP_BYTES = 1024 * MIB;

/** Of one shell loop. The time limit usually comes first. */
export const MAX_LOOP_TURNS = 1_000_000;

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

/** A file must fit in one V8 string, with room for the commands that reshape it. */
export const MAX_FILE_BYTES = 256 * MIB;

export const MAX_PATH_BYTES = 4096;

/** All the patterns of one search, together. */
export const MAX_PATTERN_BYTES = MIB;

/** Empty files take memory too. */
export const MAX_SCRATCH_ENTRIES = 10_000;

/** A variable larger than this does not last beyond its `exec`, nor do any once they add up to four times as much. */
export const MAX_LASTING_VARIABLE_BYTES = MIB;

/** The heap of each worker thread, under isolation. */
export const WORKER_HEAP_BYTES = 1024 * MIB;

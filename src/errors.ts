export type ErrorCode =
  /** An option, rule, path or pattern from the caller is wrong. */
  | "invalid_input"
  /** The source cannot be indexed as it is. */
  | "invalid_source"
  /** The workspace has no snapshot. */
  | "not_indexed"
  /** The store did not answer, or answered with an error. */
  | "store_failed"
  /** Stored data is missing or damaged. */
  | "corrupt_store"
  | "unsupported_format"
  /** Another writer published first. */
  | "conflict"
  /** An optional peer dependency is not installed. */
  | "missing_dependency"
  /** The embedding model failed, or is not the one that made the vectors. */
  | "embedding_failed"
  | "limit_exceeded"
  | "timeout"
  | "aborted"
  | "closed"
  /** These five are AFI's. A hidden path is "not_found". */
  | "not_found"
  | "invalid_path"
  | "unsupported"
  | "unauthorized"
  | "rate_limited"
  /** A fault in grepfs itself. */
  | "internal";

/** The one error class of grepfs. Its message names the cause and, where there is one, the fix. */
export class GrepfsError extends Error {
  override readonly name = "GrepfsError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Bad input. Thrown from a shell command, it prints `NAME: message` and gives the command's usage exit code. */
export function invalid(message: string): GrepfsError {
  return new GrepfsError("invalid_input", message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function asGrepfsError(cause: unknown): GrepfsError {
  if (cause instanceof GrepfsError) return cause;
  if (cause instanceof RangeError && cause.message.includes("call stack")) {
    return new GrepfsError("limit_exceeded", "the input is nested too deeply, or too long: simplify it", { cause });
  }
  return new GrepfsError("internal", messageOf(cause), { cause });
}

/** Loads an optional peer: `await loadPeer("pg", () => import("pg"))`. */
export async function loadPeer<Module>(name: string, load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw new GrepfsError("missing_dependency", `this needs the ${name} package: run "npm install ${name}"`, { cause });
  }
}

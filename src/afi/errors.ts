import { asGrepfsError, type ErrorCode, GrepfsError } from "../errors.js";

const AFI_CODES = ["not_found", "invalid_path", "unsupported", "unauthorized", "rate_limited", "internal"] as const;
type AfiCode = (typeof AFI_CODES)[number];

/** An error as every door sends it. */
export interface ErrorBody {
  readonly code: ErrorCode;
  readonly message: string;
  readonly path?: string;
  /** Seconds. Only with "rate_limited". */
  readonly retry_after?: number;
}

/** An error with one of AFI's codes. `JSON.stringify` gives the specification's error object. */
export class AfiError extends GrepfsError {
  readonly path?: string;
  readonly retry_after?: number;

  constructor(
    override readonly code: AfiCode,
    message: string,
    { path, retry_after, ...options }: Pick<ErrorBody, "path" | "retry_after"> & ErrorOptions = {},
  ) {
    super(code, message, options);
    this.path = path;
    this.retry_after = retry_after;
  }

  toJSON(): ErrorBody {
    const { code, message, path, retry_after } = this;
    return { code, message, path, retry_after };
  }
}

/** AFI has one code for every bad argument, and one for every failure that is not the caller's. */
export function asAfiError(cause: unknown, path?: string): AfiError {
  if (cause instanceof AfiError) return cause;
  const { code, message } = asGrepfsError(cause);
  const fallback = code === "invalid_input" || code === "limit_exceeded" ? "invalid_path" : "internal";
  return new AfiError(AFI_CODES.find((each) => each === code) ?? fallback, message, { path, cause });
}

export function errorBody(cause: unknown): ErrorBody {
  if (cause instanceof AfiError) return cause.toJSON();
  const { code, message } = asGrepfsError(cause);
  return { code, message };
}

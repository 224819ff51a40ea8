import { GrepfsError } from "../errors.js";
import { MAX_FILE_BYTES } from "../limits.js";

/** A `Response` must have the status 200. A stream is read only as far as the size limit. */
export type ResolvedContent = string | Uint8Array | Response | AsyncIterable<Uint8Array>;

/** Gives the content behind `{ resolver, key }`. The signal is aborted at the time limit. */
export type Resolver = (
  key: string,
  context: { readonly signal: AbortSignal },
) => ResolvedContent | Promise<ResolvedContent>;

/** How files that were indexed as pointers are fetched. */
export interface LazyOptions {
  /** By the names that pointers use. */
  readonly resolvers?: Readonly<Record<string, Resolver>>;
  /** Of one file. Default 16 MiB. */
  readonly maxBytes?: number;
  /** For one file. Default 10,000. */
  readonly timeoutMs?: number;
  /** Files fetched at once, over all sessions. Default 8. */
  readonly concurrency?: number;
}

const DEFAULTS: Required<LazyOptions> = { resolvers: {}, maxBytes: 16 * 2 ** 20, timeoutMs: 10_000, concurrency: 8 };
const MAXIMA = { maxBytes: MAX_FILE_BYTES, timeoutMs: 2 ** 31 - 1, concurrency: 1000 };

export function toLazySettings(given: LazyOptions = {}): Required<LazyOptions> {
  const settings = { ...DEFAULTS };
  for (const [name, value] of Object.entries(given)) {
    if (!(name in DEFAULTS)) throw invalid(name, `is not an option: use ${Object.keys(DEFAULTS).join(", ")}`);
    if (value !== undefined) Object.assign(settings, { [name]: value });
  }
  for (const [name, most] of Object.entries(MAXIMA)) {
    const value = settings[name as keyof typeof MAXIMA];
    if (!Number.isInteger(value) || value < 1 || value > most)
      throw invalid(name, `must be a whole number from 1 to ${most}`);
  }
  const { resolvers } = settings;
  if (
    !resolvers ||
    typeof resolvers !== "object" ||
    Object.values(resolvers).some((value) => typeof value !== "function")
  ) {
    throw invalid("resolvers", "must be an object of functions, by name");
  }
  return settings;
}

function invalid(name: string, problem: string): GrepfsError {
  return new GrepfsError("invalid_input", `lazy.${name} ${problem}`);
}

import { GrepfsError } from "../errors.js";

/** Settings of a remote store. Each can also be a parameter of its URL, as in `redis://host?timeoutMs=2000`. */
export interface StoreOptions {
  /** How long the server may stay silent before a command fails. Default 10,000. */
  readonly timeoutMs?: number;
  /** Redis and Upstash: write even to a server that evicts keys when it is full. */
  readonly allowEviction?: boolean;
  /** Upstash: narrow searches with Upstash Redis Search. */
  readonly search?: boolean;
}

export const DEFAULT_STORE_OPTIONS: Required<StoreOptions> = { timeoutMs: 10_000, allowEviction: false, search: false };

/** Removes from `query` the parameters that it uses. */
export function takeOptions(given: StoreOptions, query = new URLSearchParams()): Required<StoreOptions> {
  const names = Object.keys(DEFAULT_STORE_OPTIONS) as (keyof StoreOptions)[];
  const unknown = Object.keys(given).find((name) => !(name in DEFAULT_STORE_OPTIONS));
  if (unknown) throw new GrepfsError("invalid_input", `"${unknown}" is not a store option: use ${names.join(", ")}`);
  const take = (name: keyof StoreOptions, form: RegExp, expected: string) => {
    const value = String(given[name] ?? query.get(name) ?? DEFAULT_STORE_OPTIONS[name]);
    query.delete(name);
    if (!form.test(value)) throw new GrepfsError("invalid_input", `the store option ${name} must be ${expected}`);
    return value;
  };
  const flag = (name: keyof StoreOptions) => take(name, /^(true|false)$/, "true or false") === "true";
  return {
    timeoutMs: Number(take("timeoutMs", /^[1-9]\d{0,8}$/, "a positive whole number of at most nine digits")),
    allowEviction: flag("allowEviction"),
    search: flag("search"),
  };
}

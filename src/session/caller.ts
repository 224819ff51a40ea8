import { GrepfsError } from "../errors.js";
import type { Caller } from "../tree/access.js";
import { resolvePath } from "../tree/paths.js";

/** Who a session is for. With no field set, the caller is anonymous. */
export interface CallerOptions {
  /** Giving groups, even an empty list, signs the caller in. */
  readonly groups?: readonly string[];
  readonly signedIn?: boolean;
  /** Hides every file that is not at or under one of these paths. */
  readonly paths?: readonly string[];
}

const FIELDS = new Set(["groups", "signedIn", "paths"]);

/** Strict, because a misspelt `paths` or a string for `groups` would change who sees what. */
export function toCaller(options: CallerOptions = {}): Caller {
  const { groups, signedIn = groups !== undefined, paths } = options;
  const unknown = Object.keys(options).find((field) => !FIELDS.has(field));
  if (unknown) throw invalidCaller(`"${unknown}" is not known: use groups, signedIn or paths`);
  for (const [field, list] of Object.entries({ groups, paths })) {
    if (list === undefined || (Array.isArray(list) && list.every((item) => typeof item === "string"))) continue;
    throw invalidCaller(`${field} must be a list of strings`);
  }
  if (typeof signedIn !== "boolean") throw invalidCaller("signedIn must be true or false");
  if (!signedIn && groups?.length) throw invalidCaller("a caller with groups is signed in: leave signedIn out");
  if (paths?.includes("")) throw invalidCaller('paths must not hold an empty string: use "/" for everything');
  return { signedIn, groups: [...(groups ?? [])], paths: paths?.map((path) => resolvePath("/", path)) };
}

function invalidCaller(problem: string): GrepfsError {
  return new GrepfsError("invalid_input", `bad caller: ${problem}`);
}

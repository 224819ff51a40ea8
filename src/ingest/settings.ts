import { GrepfsError, invalid } from "../errors.js";
import { checkKeys, checkWebUrl } from "./checks.js";
import { withoutCredentials, withPages } from "./page-url.js";
import { Policy } from "./policy.js";
import type { Report } from "./sources/source.js";
import type { IndexOptions } from "./types.js";

/** What a snapshot remembers of how it was indexed. `Policy` checks the first two each time they are used. */
export type IngestSettings = {
  readonly access?: unknown;
  readonly defaultAccess?: unknown;
  /** Where the rules came from, if that is a file of the source. It stays out for as long as they are kept. */
  readonly accessFile?: string;
  readonly allowSecrets?: readonly string[];
  readonly baseUrl?: string;
};

/** The type of each option, or undefined where the code that uses it checks it. */
const OPTION_TYPES: Record<keyof IndexOptions, string | undefined> = {
  access: undefined,
  defaultAccess: undefined,
  exclude: undefined,
  include: undefined,
  allowSecrets: undefined,
  embed: undefined,
  ignoreFiles: "boolean",
  baseUrl: "string",
  ref: "string",
  subfolder: "string",
  mintlify: "boolean",
  rebuild: "boolean",
  onProgress: "function",
  signal: "object",
};

/** Checks the options before any slow work, and gives the settings that they ask for. */
export async function requestedSettings(options: IndexOptions): Promise<IngestSettings> {
  const given = checkKeys(options, Object.keys(OPTION_TYPES), "the options object");
  for (const [name, type] of Object.entries(OPTION_TYPES)) {
    if (type && given[name] !== undefined && typeof given[name] !== type) {
      throw invalid(`the ${name} option must be of type ${type}`);
    }
  }
  const file =
    typeof options.access === "string" && (await (await import("./access-file.js")).readAccessFile(options.access));
  const access = file ? file.access : options.access;
  const defaultAccess = options.defaultAccess === undefined && file ? file.defaultAccess : options.defaultAccess;
  new Policy(access, defaultAccess);
  const site = options.baseUrl === undefined ? undefined : withoutCredentials(checkWebUrl(options.baseUrl, "baseUrl"));
  const baseUrl = site && options.mintlify ? withPages(site) : site;
  return { access, defaultAccess, allowSecrets: options.allowSecrets, baseUrl };
}

/** Forgetting an option must never open files up, so whatever was not given stays as the workspace has it. */
export function settle(
  requested: IngestSettings,
  stored: IngestSettings,
  signInReason: string | undefined,
  report: Report,
): IngestSettings {
  let { access, accessFile, defaultAccess } = requested;
  if (access === undefined) {
    ({ access, accessFile } = stored);
    if (Array.isArray(access) && access.length > 0) {
      report.warn("kept the workspace's access rules, since none were given: an empty list clears them");
    }
  }
  if (defaultAccess === undefined) {
    defaultAccess = stored.defaultAccess;
    if (defaultAccess === undefined && signInReason) {
      defaultAccess = "signed-in";
      report.warn(`the default access is "signed-in", since ${signInReason}`);
    } else if (defaultAccess !== undefined && defaultAccess !== "anyone") {
      report.warn(`kept the workspace's default access, ${JSON.stringify(defaultAccess)}, since none was given`);
    }
  }
  return { ...requested, access, accessFile, defaultAccess };
}

/** A run that kept the stored rules must not bring them back over those that another writer has published since. */
export function checkKeptRules(requested: IngestSettings, used: IngestSettings, newer: IngestSettings): void {
  for (const key of ["access", "defaultAccess"] as const) {
    if (requested[key] !== undefined || newer[key] === undefined) continue;
    if (JSON.stringify(newer[key]) === JSON.stringify(used[key])) continue;
    throw new GrepfsError("conflict", "the workspace's access rules changed during this run: run it again");
  }
}

import { type Access, ANYONE, accessKey, membersOf, SIGNED_IN } from "../../tree/access.js";
import type { Metadata } from "../collection.js";

/** No caller is in a group of an empty list. */
const NOBODY: Access = { signedIn: true, groups: [[]] };

const PUBLIC_FIELD = /^(?:is_?)?public$/i;
const GROUPS_FIELD = /^groups$/i;
/** Tested against each word of a field's name. */
const ACCESS_WORD =
  /^(?:access|acls?|allow(?:ed|list)?|audience|auth|classification|clearance|confidential|den(?:y|ied)|groups?|hidden|internal|org|organi[sz]ation|owners?|perms|permissions?|principals?|privacy|private|public|rbac|readers|restricted|roles?|security|sensitivity|teams?|tenants?|users?|viewers|visibility)$/;

export function isAccessField(name: string): boolean {
  return PUBLIC_FIELD.test(name) || GROUPS_FIELD.test(name);
}

/** Reads `isPublic` and `groups`, of a tree's entry or of a chunk. Whatever it cannot read hides the page from all. */
export class AccessReader {
  private readonly known = new Map<string, Access>();
  private readonly suspects = new Map<string, boolean>();

  constructor(private readonly ignored: readonly string[] = []) {}

  /** A field that seems to restrict access in a way that we do not know. */
  unknownRule(fields: Metadata): string | undefined {
    return Object.keys(fields).find((name) => {
      if (!this.suspects.has(name)) {
        const words = name.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
        const isKnown = isAccessField(name) || this.ignored.includes(name);
        this.suspects.set(name, !isKnown && words.some((word) => ACCESS_WORD.test(word)));
      }
      return this.suspects.get(name);
    });
  }

  read(fields: unknown): Access {
    if (typeof fields !== "object" || fields === null || Array.isArray(fields)) return NOBODY;
    const values = (field: RegExp) =>
      Object.entries(fields).flatMap(([name, value]) => (field.test(name) && value !== null ? [value] : []));
    const flags = values(PUBLIC_FIELD).map((flag) => String(flag).toLowerCase());
    const lists = values(GROUPS_FIELD).map(groupNames);
    if (flags.some((flag) => flag !== "true" && flag !== "false") || lists.length > 1) return NOBODY;
    const [groups = []] = lists;
    if (groups === null) return NOBODY;
    if (groups.length > 0) return membersOf(groups);
    return flags.length > 0 && !flags.includes("false") ? ANYONE : SIGNED_IN;
  }

  /** Files that share one object are checked together. */
  shared(access: Access): Access {
    const key = accessKey(access);
    if (!this.known.has(key)) this.known.set(key, access);
    return this.known.get(key) as Access;
  }
}

/** Chroma long had no lists in metadata, so writers store them as JSON or with commas. */
function groupNames(value: unknown): string[] | null {
  if (typeof value !== "string") return Array.isArray(value) && value.every(isName) ? value : null;
  if (!value.trimStart().startsWith("[")) return value.trim() ? value.split(",").map((name) => name.trim()) : [];
  try {
    return groupNames(JSON.parse(value));
  } catch {
    return null;
  }
}

function isName(name: unknown): name is string {
  return typeof name === "string" && name !== "";
}

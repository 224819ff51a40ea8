/** Who may see a file. A caller must satisfy every part. */
export interface Access {
  readonly signedIn: boolean;
  /** The caller must be in at least one group of each list. */
  readonly groups: readonly (readonly string[])[];
}

export const ANYONE: Access = { signedIn: false, groups: [] };
export const SIGNED_IN: Access = { signedIn: true, groups: [] };

export interface Caller {
  readonly signedIn: boolean;
  readonly groups: readonly string[];
  /** Absolute paths. When present, only files at or under one of them are visible. */
  readonly paths?: readonly string[];
}

export function membersOf(groups: readonly string[]): Access {
  return { signedIn: true, groups: [[...new Set(groups)].sort()] };
}

export function allOf(parts: readonly Access[]): Access {
  if (parts.length === 1) return parts[0];
  const lists = new Map(parts.flatMap((part) => part.groups).map((list) => [JSON.stringify(list), list]));
  return {
    signedIn: parts.some((part) => part.signedIn),
    groups: [...lists].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, list]) => list),
  };
}

/** Equal for equal requirements. */
export function accessKey({ signedIn, groups }: Access): string {
  if (groups.length > 0) return JSON.stringify(groups);
  return signedIn ? "signed-in" : "anyone";
}

export function describeAccess({ signedIn, groups }: Access): string {
  if (groups.length > 0) return groups.map((list) => `members of ${list.join(" or ")}`).join(" and ");
  return signedIn ? "signed-in callers" : "anyone";
}

export function allows(access: Access, signedIn: boolean, groups: ReadonlySet<string>): boolean {
  return (signedIn || !access.signedIn) && access.groups.every((list) => list.some((group) => groups.has(group)));
}

import { invalid } from "../errors.js";
import { type Access, ANYONE, allOf, membersOf, SIGNED_IN } from "../tree/access.js";
import { type Fields, show } from "./checks.js";

/** The `groups` and `public` of a rule, a document or front matter. Undefined if it has neither. */
export function accessOfFields(fields: Fields, what: string): Access | undefined {
  const parts: Access[] = [];
  if (fields.groups !== undefined) parts.push(membersOf(groupNames(fields.groups, what)));
  if (fields.public !== undefined) {
    if (typeof fields.public !== "boolean") {
      throw invalid(`${what}: "public" must be true or false, without quotes, not ${show(fields.public)}`);
    }
    parts.push(fields.public ? ANYONE : SIGNED_IN);
  }
  return parts.length > 0 ? allOf(parts) : undefined;
}

function groupNames(value: unknown, what: string): string[] {
  if (typeof value === "string" && value.includes(",")) {
    throw invalid(`${what}: "groups" is the one name ${show(value)}: write a list, such as [staff, admin]`);
  }
  const names: unknown[] = Array.isArray(value) ? [...value] : [value];
  if (value === null || names.length === 0) {
    throw invalid(`${what}: "groups" is empty: name a group, or say "public: false" for any signed-in caller`);
  }
  return names.map((name) => {
    if (typeof name === "string" && name.trim() !== "") return name.trim();
    if (Number.isSafeInteger(name)) return String(name);
    throw invalid(`${what}: ${show(name)} in "groups" is not a name: write a list, such as [staff, admin]`);
  });
}

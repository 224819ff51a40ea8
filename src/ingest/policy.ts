import { invalid } from "../errors.js";
import { type Access, ANYONE, accessKey, allOf, SIGNED_IN } from "../tree/access.js";
import { accessOfFields } from "./access-fields.js";
import { checkKeys, isFields, show } from "./checks.js";
import { Glob } from "./glob.js";

interface Rule {
  readonly glob: Glob;
  readonly access: Access;
  used: boolean;
}

/** Decides each file's access from the rules, the default and what the file says of itself. */
export class Policy {
  private readonly rules: readonly Rule[];
  private readonly fallback: Access;
  private readonly interned = new Map([ANYONE, SIGNED_IN].map((access) => [accessKey(access), access]));

  constructor(rules: unknown = [], defaultAccess: unknown = "anyone") {
    if (!Array.isArray(rules)) {
      throw invalid(`access must be a list such as [{ path: "internal/**", groups: ["staff"] }], not ${show(rules)}`);
    }
    this.rules = Array.from(rules, (rule, index) => parseRule(rule, `access rule ${index + 1}`));
    this.fallback = parseDefault(defaultAccess);
  }

  /** `paths` are all the names of one file, so that a link is never more open than its target. */
  accessOf(paths: readonly string[], own: readonly Access[]): Access {
    const parts = [...own];
    for (const path of paths) {
      const rules = this.rulesFor(path);
      parts.push(...rules.map((rule) => rule.access));
      // A rule that only may have meant this file adds its demand, and lifts none.
      if (own.length === 0 && !rules.some((rule) => rule.glob.matches(path))) parts.push(this.fallback);
    }
    const access = allOf(parts);
    const key = accessKey(access);
    if (!this.interned.has(key)) this.interned.set(key, access);
    return this.interned.get(key) as Access;
  }

  /** The rules that restrict a path, in words. */
  reasonsFor(path: string): string[] {
    const rules = this.rulesFor(path).filter((rule) => rule.access.signedIn);
    return rules.map((rule) => `rule ${rule.glob.text}`);
  }

  unusedRules(): string[] {
    return this.rules.filter((rule) => !rule.used).map((rule) => rule.glob.text);
  }

  private rulesFor(path: string): Rule[] {
    const rules = this.rules.filter(({ glob, access }) => (access.signedIn ? glob.mayMean(path) : glob.matches(path)));
    for (const rule of rules) rule.used = true;
    return rules;
  }
}

function parseRule(value: unknown, what: string): Rule {
  const fields = checkKeys(value, ["path", "groups", "public"], what);
  if (typeof fields.path !== "string") throw invalid(`${what} needs a "path": one glob, such as "internal/**"`);
  const named = `${what} (${fields.path})`;
  const access = accessOfFields(fields, named);
  if (!access) throw invalid(`${named} needs "groups" or "public"`);
  return { glob: new Glob(fields.path, `the path of ${what}`), access, used: false };
}

function parseDefault(value: unknown): Access {
  if (value === "anyone") return ANYONE;
  if (value === "signed-in") return SIGNED_IN;
  const access = isFields(value) && accessOfFields(checkKeys(value, ["groups"], "defaultAccess"), "defaultAccess");
  if (access) return access;
  throw invalid(`defaultAccess must be "anyone", "signed-in" or { groups: [...] }, not ${show(value)}`);
}

import { GrepfsError } from "../../../errors.js";
import type { Entry } from "../../../tree/entry.js";
import { compileNameGlob, compilePathGlob } from "./path-glob.js";

/** A line in gitignore syntax, as ignore files and -g have them. */
export interface Rule {
  readonly negated: boolean;
  /** Otherwise the name alone decides. */
  readonly readsPath: boolean;
  /** `path` starts from the folder that the rule belongs to. */
  matches(entry: Entry, path: string): boolean;
}

/** A blank line or a comment gives no rule. */
export function parseRule(line: string, ignoreCase: boolean): Rule[] {
  const text = line.endsWith("\\ ") ? line : line.trimEnd();
  if (text === "" || text.startsWith("#")) return [];
  const negated = text.startsWith("!");
  const onlyDirectories = text.endsWith("/");
  const glob = text.slice(negated ? 1 : 0, onlyDirectories ? -1 : undefined);
  const fits = (entry: Entry) => !onlyDirectories || entry.kind === "directory";
  if (glob.includes("/")) {
    const test = compilePathGlob(glob.replace(/^\//, ""), ignoreCase);
    return [{ negated, readsPath: true, matches: (entry, path) => fits(entry) && test(path, entry.name) }];
  }
  const test = compileNameGlob(glob, ignoreCase);
  return [{ negated, readsPath: false, matches: (entry) => fits(entry) && test(entry.name) }];
}

/** A line that is not a valid glob is passed over, as git does. */
export function parseIgnoreFile(text: string, ignoreCase: boolean): Rule[] {
  return text
    .replace(/^\ufeff/, "")
    .split("\n")
    .flatMap((line) => {
      try {
        return parseRule(line, ignoreCase);
      } catch (error) {
        if (error instanceof GrepfsError) return [];
        throw error;
      }
    });
}

export function lastMatching(rules: readonly Rule[], entry: Entry, path: string): Rule | undefined {
  for (let index = rules.length - 1; index >= 0; index--) if (rules[index].matches(entry, path)) return rules[index];
  return undefined;
}

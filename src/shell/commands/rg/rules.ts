import { GrepfsError } from "../../../errors.js";
import type { Entry } from "../../../tree/entry.js";
import { compileNameGlob, compilePathGlob } from "./path-glob.js";

/** A line in gitignore syntax, as ignore files and -g have them. */
export interface Rule {
  readonly negated: boolean;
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
  const byPath = glob.includes("/");
  const test = byPath ? compilePathGlob(glob.replace(/^\//, ""), ignoreCase) : compileNameGlob(glob, ignoreCase);
  const matches = (entry: Entry, path: string) =>
    (!onlyDirectories || entry.kind === "directory") && test(byPath ? path : entry.name);
  return [{ negated, matches }];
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
  return rules.findLast((rule) => rule.matches(entry, path));
}

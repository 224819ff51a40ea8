import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { settingsText } from "../checks.js";

export const IGNORE_FILES = [".gitignore", ".mintignore"];

interface Scope {
  readonly name: string;
  readonly patterns: Ignore;
  /** Turns a path in the source into one from the folder of the ignore file. */
  readonly localPath: (path: string) => string;
}

/** The ignore files in force in one folder, innermost first. */
export class IgnoreFiles {
  constructor(private readonly scopes: readonly Scope[] = []) {}

  /** The .gitignore files between a repository's top and a source inside it, unless they ignore the source whole. */
  static above(root: string): IgnoreFiles {
    const scopes: Scope[] = [];
    for (let folder = root; !existsSync(join(folder, ".git")); ) {
      if (folder === dirname(folder)) return new IgnoreFiles();
      folder = dirname(folder);
      const prefix = relative(folder, root).replaceAll(sep, "/");
      scopes.push(...readScope(join(folder, ".gitignore"), ".gitignore", (path) => prefix + path));
    }
    const above = new IgnoreFiles(scopes);
    return above.ignoredBy("/") ? new IgnoreFiles() : above;
  }

  /** Adds the ignore file of `folder`, which is "" for the root. */
  with(file: string | Buffer, name: string, folder: string): IgnoreFiles {
    return new IgnoreFiles([...readScope(file, name, (path) => path.slice(folder.length + 1)), ...this.scopes]);
  }

  /** The name of the file that ignores `path`. A folder's path ends in a slash. */
  ignoredBy(path: string): string | undefined {
    // A "!" line overrules outer files of its own kind only.
    const overruled: string[] = [];
    for (const { name, patterns, localPath } of this.scopes) {
      if (overruled.includes(name)) continue;
      const { ignored, unignored } = patterns.test(localPath(path));
      if (ignored) return name;
      if (unignored) overruled.push(name);
    }
    return undefined;
  }
}

function readScope(file: string | Buffer, name: string, localPath: Scope["localPath"]): Scope[] {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return [];
  // Letter case counts where it does for git.
  const patterns = ignore({ ignorecase: process.platform !== "linux", allowRelativePaths: true });
  return [{ name, localPath, patterns: patterns.add(settingsText(readFileSync(file), String(file))) }];
}

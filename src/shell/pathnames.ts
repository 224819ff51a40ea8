import type { WordNode } from "just-bash";
import type { Deadline } from "../deadline.js";
import { GrepfsError } from "../errors.js";
import { MAX_EXPANDED_PATHS } from "../limits.js";
import type { DirectoryEntry } from "../tree/entry.js";
import type { Files } from "./files.js";
import { compileGlob } from "./glob.js";
import { walk } from "./walk.js";

/*
 * Pathname expansion. just-bash's own lets a trailing slash match files, gets most uses of ** wrong, and compiles its
 * pattern again for each name. So a word's wildcards are turned into marks that just-bash passes through as text.
 */

/** Unicode reserves these two characters for a program's own use. */
const MARK = /\ufdd0([0-9a-f]*)\ufdd1/g;
const WILDCARD = /^(?:[*?]+|\[.+\])$/s;
/** A path takes a command about as long as this many bytes of content. */
const PATH_COST_BYTES = 400;

/** The word with its wildcards marked. Undefined if it has none, or has an extglob, which is left to just-bash. */
export function markWildcards(word: WordNode): WordNode | undefined {
  const globs = word.parts.filter((part) => part.type === "Glob");
  if (globs.length === 0 || !globs.every(({ pattern }) => WILDCARD.test(pattern))) return undefined;
  const mark = (pattern: string) => `\ufdd0${Buffer.from(pattern).toString("hex")}\ufdd1`;
  const parts = word.parts.map((part) =>
    part.type === "Glob" ? { type: "SingleQuoted" as const, value: mark(part.pattern) } : part,
  );
  return { type: "Word", parts };
}

function unmark(text: string): string {
  return text.replace(MARK, (_, hex) => Buffer.from(hex, "hex").toString());
}

function isMarked(text: string): boolean {
  return text.includes("\ufdd0");
}

/** The `shopt` and `set -o` options that are on. */
type ShellOptions = ReadonlySet<string>;

export function shellOptions(variable: (name: string) => string | undefined): ShellOptions {
  return new Set(`${variable("BASHOPTS")}:${variable("SHELLOPTS")}`.split(":"));
}

/** Replaces each marked word by the paths that it matches, as bash does. */
export async function expandPathnames(
  words: readonly string[],
  files: Files,
  options: ShellOptions,
  deadline: Deadline,
): Promise<string[]> {
  const expansion = new Expansion(files, options, deadline);
  const expanded: string[][] = [];
  for (const word of words) {
    const expands = isMarked(word) && !options.has("noglob");
    const paths = expands ? await expansion.of(word) : [];
    expanded.push(paths.length > 0 || (expands && options.has("nullglob")) ? paths : [unmark(word)]);
  }
  return expanded.flat();
}

class Expansion {
  private pathCount = 0;

  constructor(
    private readonly files: Files,
    private readonly options: ShellOptions,
    private readonly deadline: Deadline,
  ) {}

  async of(word: string): Promise<string[]> {
    const segments = word.split("/");
    // Each prefix is empty or ends in a slash, until the last segment is added.
    let prefixes = [""];
    for (const [index, segment] of segments.entries()) {
      this.deadline.check();
      const isLast = index === segments.length - 1;
      if (isMarked(segment)) prefixes = await this.matching(prefixes, segment, isLast);
      else if (isLast) prefixes = await this.existing(prefixes.map((prefix) => prefix + segment));
      else prefixes = prefixes.map((prefix) => `${prefix}${segment}/`);
    }
    return prefixes.filter((path) => path !== "").sort();
  }

  private async existing(paths: string[]): Promise<string[]> {
    const found = await this.files.lookupAll(paths);
    return paths.filter((_, index) => typeof found[index] !== "string");
  }

  private async matching(prefixes: readonly string[], segment: string, isLast: boolean): Promise<string[]> {
    const pattern = unmark(segment.replace(/[\\*?[]/g, "\\$&"));
    const recurses = pattern === "**" && this.options.has("globstar");
    const matches = compileGlob(pattern, { ignoreCase: this.options.has("nocaseglob") });
    const showsDotfiles = pattern.startsWith(".") || this.options.has("dotglob");
    const paths = new Set<string>();
    for (const prefix of prefixes) {
      await this.deadline.pause();
      const before = paths.size;
      const directory = await this.files.lookup(prefix || ".");
      if (typeof directory === "string") continue;
      await walk(this.files, directory as DirectoryEntry, prefix, {
        enter: ({ kind, name }, path, depth) => {
          if (depth === 0) return void (recurses && paths.add(path));
          if ((name.startsWith(".") && !showsDotfiles) || !matches(name)) return "skip";
          if (isLast || kind === "directory") paths.add(isLast ? path : `${path}/`);
          return recurses ? undefined : "skip";
        },
      });
      this.count(paths.size - before);
    }
    return [...paths];
  }

  private count(added: number): void {
    this.pathCount += added;
    this.deadline.willBlockOn(PATH_COST_BYTES * this.pathCount);
    if (this.pathCount <= MAX_EXPANDED_PATHS) return;
    throw new GrepfsError("limit_exceeded", `wildcards expand past the limit of ${MAX_EXPANDED_PATHS} paths: use find`);
  }
}

import { splitLines } from "../../../bytes.js";
import type { Entry } from "../../../tree/entry.js";
import { compileGlob } from "../../glob.js";
import type { Visitor } from "../../walk.js";
import { type Filter, hasNulBefore, type Inputs } from "./inputs.js";
import type { GrepArguments, GrepOptions } from "./options.js";
import { READ_BYTES } from "./report.js";

type Kind = "include" | "exclude" | "excludeDir";

interface Rule {
  readonly includes: boolean;
  readonly matches: (name: string) => boolean;
}

/** --include, --exclude, --exclude-from and --exclude-dir, and the files that -I need not read. */
export class Exclusions implements Filter {
  readonly key: string;
  private readonly rules: Record<Entry["kind"], Rule[]> = { file: [], directory: [] };

  private constructor(
    globs: readonly [Kind, string][],
    private readonly skipsBinary: boolean,
  ) {
    this.key = JSON.stringify([globs, skipsBinary]);
    for (const [kind, glob] of globs) {
      const rule = { includes: kind === "include", matches: compileGlob(glob) };
      this.rules[kind === "excludeDir" ? "directory" : "file"].push(rule);
    }
  }

  static async from(
    { options }: GrepArguments,
    { mode, binaryFiles, terminator }: GrepOptions,
    inputs: Inputs,
  ): Promise<Exclusions | undefined> {
    const globs: [Kind, string][] = [];
    for (const { name, value = "" } of options) {
      if (name === "include" || name === "exclude") globs.push([name, value]);
      else if (name === "excludeDir") globs.push([name, trimSlashes(value)]);
      else if (name === "excludeFrom") {
        for (const line of splitLines(await inputs.readText(value))) globs.push(["exclude", line.trimEnd()]);
      }
    }
    const namesEveryFile = mode === "count" || mode === "unmatched";
    const skipsBinary = binaryFiles === "without-match" && terminator === "\n" && !namesEveryFile;
    return globs.length > 0 || skipsBinary ? new Exclusions(globs, skipsBinary) : undefined;
  }

  /** An operand is tested whole, and from after each slash. */
  skipsOperand(entry: Entry, operand: string): boolean {
    const tails = Array.from(operand.matchAll(/\/(?!\/)/g), ({ index }) => operand.slice(index + 1));
    return this.skips(entry, ({ matches }) => matches(operand) || tails.some(matches));
  }

  start(): Visitor {
    return {
      enter: (entry, _, depth) => {
        if (this.skipsBinary && hasNulBefore(entry, READ_BYTES)) return "skip";
        return depth > 0 && this.skips(entry, ({ matches }) => matches(entry.name)) ? "skip" : undefined;
      },
    };
  }

  /** The last rule that applies decides. If none does, only a leading --include leaves a file out. */
  private skips({ kind }: Entry, applies: (rule: Rule) => boolean): boolean {
    const rules = this.rules[kind];
    const rule = rules.findLast(applies);
    return rule ? !rule.includes : rules.length > 0 && rules[0].includes;
  }
}

/** Drops trailing slashes, except from the root. */
export function trimSlashes(path: string): string {
  let end = path.length;
  while (end > 1 && path[end - 1] === "/") end--;
  return path.slice(0, end);
}

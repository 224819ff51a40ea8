import type { DirectoryEntry, Entry } from "../../../tree/entry.js";
import { joinPath } from "../../../tree/paths.js";
import type { Files } from "../../files.js";
import type { Visitor } from "../../walk.js";
import { type Filter, hasNulBefore } from "../grep/inputs.js";
import { READ_BYTES } from "./binary.js";
import { typeFilter } from "./file-types.js";
import { type Flag, isOn, type RgArguments } from "./flags.js";
import { IgnoreFiles, type IgnoreOptions } from "./ignore-files.js";
import { numberOf, type RgOptions } from "./options.js";
import { lastMatching, parseIgnoreFile, parseRule, type Rule } from "./rules.js";

const CHOOSING_FLAGS = new Set<Flag>(["glob", "iglob", "type", "typeNot", "typeAdd", "typeClear"]);

/** Which files rg finds under a directory. Globs come first, then ignore files, then types, then the hidden rule. */
export class Selection implements Filter {
  readonly key: string;
  private readonly globs: readonly Rule[];
  private readonly requiresGlob: boolean;
  private readonly givenRules: readonly Rule[];
  private readonly typeOf: (name: string) => boolean | undefined;
  private readonly ignoring: IgnoreOptions;
  private readonly hidden: boolean;
  private readonly maxDepth: number;
  private readonly readsPath: boolean;
  private readonly cwdPrefix: string;

  /** `givenIgnoreFiles` is the text of each --ignore-file. `skipsBinary` leaves out the files known to be binary. */
  constructor(
    private readonly files: Files,
    args: RgArguments,
    { unrestricted, encoding }: RgOptions,
    givenIgnoreFiles: readonly string[],
    private readonly skipsBinary: boolean,
  ) {
    const globsIgnoreCase = isOn(args, "globsIgnoreCase") === true;
    this.globs = [
      ...args.values("glob").flatMap((glob) => parseRule(glob, globsIgnoreCase)),
      ...args.values("iglob").flatMap((glob) => parseRule(glob, true)),
    ];
    this.requiresGlob = this.globs.some(({ negated }) => !negated);
    this.typeOf = typeFilter(args);
    this.ignoring = ignoreOptions(args, unrestricted);
    this.givenRules = givenIgnoreFiles.flatMap((text) => parseIgnoreFile(text, false));
    this.hidden = isOn(args, "hidden") ?? unrestricted > 1;
    this.maxDepth = numberOf(args, "maxDepth", "--max-depth") ?? Infinity;
    this.readsPath = [...this.globs, ...this.givenRules].some(({ readsPath }) => readsPath);
    this.cwdPrefix = joinPath(files.cwd, "");
    this.skipsBinary &&= encoding === "auto";
    this.key = JSON.stringify([
      args.options.filter(({ name }) => CHOOSING_FLAGS.has(name)),
      [globsIgnoreCase, this.ignoring, givenIgnoreFiles, this.hidden, this.maxDepth, files.cwd, this.skipsBinary],
    ]);
  }

  async start(root: DirectoryEntry): Promise<Visitor> {
    const ignoreFiles = await IgnoreFiles.of(this.files, root, this.ignoring);
    return {
      enter: (entry, path, depth) => {
        if (entry.kind === "directory" && depth >= this.maxDepth) return "skip";
        if (this.skipsBinary && entry.kind === "file" && !entry.utf16 && hasNulBefore(entry, READ_BYTES)) return "skip";
        return depth === 0 || this.admits(entry, path, ignoreFiles) ? undefined : "skip";
      },
    };
  }

  private admits(entry: Entry, shownPath: string, ignoreFiles: IgnoreFiles): boolean {
    const path = this.readsPath ? this.fromCwd(shownPath) : shownPath;
    const glob = lastMatching(this.globs, entry, path);
    if (glob) return !glob.negated;
    if (this.requiresGlob && entry.kind === "file") return false;
    const rule = ignoreFiles.ruleFor(entry) ?? lastMatching(this.givenRules, entry, path);
    if (rule && !rule.negated) return false;
    const byType = entry.kind === "file" ? this.typeOf(entry.name) : undefined;
    return byType ?? (rule !== undefined || this.hidden || !entry.name.startsWith("."));
  }

  private fromCwd(path: string): string {
    if (path.startsWith("./")) return path.slice(2);
    return path.startsWith(this.cwdPrefix) ? path.slice(this.cwdPrefix.length) : path;
  }
}

/** A workspace is no git repository, so .gitignore counts only under --no-require-git. */
function ignoreOptions(args: RgArguments, unrestricted: number): IgnoreOptions {
  const honours = (name: "ignoreDot" | "ignoreVcs" | "ignoreParent") => {
    const last = args.lastOf(name, `no ${name}`, "ignore", "no ignore");
    return last ? !last.startsWith("no ") : unrestricted === 0;
  };
  return {
    names: [
      ...(honours("ignoreDot") ? [".rgignore", ".ignore"] : []),
      ...(honours("ignoreVcs") && isOn(args, "requireGit") === false ? [".gitignore"] : []),
    ],
    parents: honours("ignoreParent"),
    ignoreCase: isOn(args, "ignoreFilesIgnoreCase") === true,
  };
}

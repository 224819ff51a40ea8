import { toText } from "../../../bytes.js";
import type { DirectoryEntry, Entry, FileEntry } from "../../../tree/entry.js";
import { isWithin, joinPath, parentPath } from "../../../tree/paths.js";
import { type Files, isDocument } from "../../files.js";
import { walk } from "../../walk.js";
import { lastMatching, parseIgnoreFile, type Rule } from "./rules.js";

export interface IgnoreOptions {
  /** The files to honour. One with an earlier name overrules any with a later name. */
  readonly names: readonly string[];
  readonly parents: boolean;
  readonly ignoreCase: boolean;
}

/** The rules of ignore files in and above one searched directory. */
export class IgnoreFiles {
  private constructor(
    private readonly files: Files,
    /** For each name that occurs, rules by the folder that they belong to. */
    private readonly kinds: readonly ReadonlyMap<string, Rule[]>[],
  ) {}

  /** Reads them all in one batch. */
  static async of(files: Files, root: DirectoryEntry, options: IgnoreOptions): Promise<IgnoreFiles> {
    const found = options.names.length === 0 ? [] : await findIgnoreFiles(files, root, options);
    const contents = found.length === 0 ? [] : await files.contents(found);
    const kinds = options.names.map(() => new Map<string, Rule[]>());
    found.forEach((file, index) => {
      const rules = parseIgnoreFile(toText(contents[index]), options.ignoreCase);
      kinds[options.names.indexOf(file.name)].set(parentPath(files.pathOf(file)), rules);
    });
    return new IgnoreFiles(
      files,
      kinds.filter((kind) => kind.size > 0),
    );
  }

  /** The rule that decides on `entry`: among files of one name, that of the nearest. */
  ruleFor(entry: Entry): Rule | undefined {
    for (const kind of this.kinds) {
      const path = this.files.pathOf(entry);
      for (let folder = path; folder !== "/"; ) {
        folder = parentPath(folder);
        const rules = kind.get(folder);
        const rule = rules && lastMatching(rules, entry, path.slice(joinPath(folder, "").length));
        if (rule) return rule;
      }
    }
    return undefined;
  }
}

async function findIgnoreFiles(files: Files, root: DirectoryEntry, options: IgnoreOptions): Promise<FileEntry[]> {
  const { names, parents } = options;
  const found: FileEntry[] = [];
  const consider = (entry: Entry | string): undefined => {
    if (typeof entry !== "string" && entry.kind === "file" && names.includes(entry.name)) found.push(entry);
  };
  if (isDocument(root)) files.documents.view.filesUnder(root).forEach(consider);
  else await walk(files, root, "", { enter: consider });
  // The list of files under a document directory is cached by view, so nothing outside the documents may shape it.
  const top = isDocument(root) ? files.mount : "/";
  for (let folder = files.pathOf(root); parents && !isWithin(top, folder); ) {
    folder = parentPath(folder);
    for (const entry of await files.lookupAll(names.map((name) => joinPath(folder, name)))) {
      if (typeof entry !== "string" && isDocument(entry) === isDocument(root)) consider(entry);
    }
  }
  return found;
}

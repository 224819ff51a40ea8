import { isUtf8 } from "node:buffer";
import { type Dirent, existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { fromBuffer, toBuffer, toBytes } from "../../bytes.js";
import { isWithin } from "../../tree/paths.js";
import { IGNORE_FILES, IgnoreFiles } from "./ignore-files.js";
import type { SourceContext } from "./source.js";

const LEFT_OUT = new Map([
  [".git", "version control data"],
  [".hg", "version control data"],
  [".svn", "version control data"],
  ["node_modules", "installed packages"],
]);

export interface DiskFile {
  readonly path: string;
  /** A Buffer once a name on the way is not UTF-8. */
  readonly disk: string | Buffer;
  /** For a link, the path of its target. */
  readonly target?: string;
}

/** Lists the files to index under `root`, which is a real path. Links come last. */
export async function walk(root: string, context: SourceContext): Promise<DiskFile[]> {
  const walker = new Walker(root, context);
  const ignores = context.options.ignoreFiles === false ? undefined : IgnoreFiles.above(root);
  await walker.enter({ path: "", disk: root }, ignores, undefined);
  return walker.files.concat(walker.links.flatMap((link) => walker.filesBehind(link)));
}

class Walker {
  readonly files: DiskFile[] = [];
  readonly links: DiskFile[] = [];
  /** Where the files at or under each path lie in `files`. */
  private readonly runs = new Map<string, [start: number, end: number]>();
  private readonly ownFiles = new Map<string | Buffer, string>();

  constructor(
    private readonly root: string,
    private readonly context: SourceContext,
  ) {
    for (const [file, reason] of context.ownFiles) {
      if (existsSync(file)) this.ownFiles.set(realpathSync.native(file), reason);
      else if (existsSync(dirname(file)))
        this.ownFiles.set(join(realpathSync.native(dirname(file)), basename(file)), reason);
    }
  }

  /** `inherited` is why this folder is left out, when it is entered only for something to include. */
  async enter(folder: DiskFile, outer: IgnoreFiles | undefined, inherited: string | undefined): Promise<void> {
    await this.context.pause();
    this.context.onFolder?.(folder.disk);
    const children = this.list(folder);
    let ignores = outer;
    for (const { name, disk } of children) {
      if (IGNORE_FILES.includes(name)) ignores = ignores?.with(disk, name, folder.path);
    }
    for (const child of children) {
      const { name, path, disk, type } = child;
      const shown = type.isDirectory() ? `${path}/` : path;
      const firm = this.firmReason(child);
      const reason = firm ?? this.softReason(name, shown, ignores, inherited);
      const start = this.files.length;
      if (type.isDirectory() && !firm && (!reason || this.context.include.some((glob) => glob.leadsInto(path)))) {
        await this.enter(child, ignores, reason);
      } else if (reason) this.context.skip(shown, reason);
      else if (type.isFile()) this.files.push({ path, disk });
      else if (type.isSymbolicLink()) this.links.push({ path, disk });
      else this.context.skip(path, "not a regular file");
      if (this.files.length > start) this.runs.set(path, [start, this.files.length]);
    }
  }

  /** A link stands only for files that are indexed under their own names, so it cannot reach anything else. */
  filesBehind(link: DiskFile): DiskFile[] {
    const target = this.targetOf(link);
    const run = target === undefined ? undefined : this.runs.get(target);
    if (target !== undefined && run && !isWithin(link.path, target)) {
      return this.files
        .slice(...run)
        .map(({ path, disk }) => ({ path: link.path + path.slice(target.length), disk, target: path }));
    }
    if (target === undefined) this.context.skip(link.path, "link that is broken or leads out of the source");
    else this.context.skip(link.path, isWithin(link.path, target) ? "link loop" : "link to something not indexed");
    return [];
  }

  private targetOf(link: DiskFile): string | undefined {
    if (!existsSync(link.disk)) return undefined;
    const real = fromBuffer(realpathSync.native(link.disk, "buffer")).replaceAll(sep, "/");
    const root = toBytes(this.root).replaceAll(sep, "/");
    if (!isWithin(real, root)) return undefined;
    const names = real.slice(root.length).split("/").filter(Boolean);
    return `/${names.map((name) => decodeName(toBuffer(name))).join("/")}`;
  }

  /** What `include` cannot overrule. */
  private firmReason({ name, path, disk }: Child): string | undefined {
    if (this.context.exclude.some((glob) => glob.mayMean(path))) return "excluded";
    return name === ".grepfs" ? "a grepfs store" : this.ownFiles.get(disk);
  }

  private softReason(name: string, path: string, ignores?: IgnoreFiles, inherited?: string): string | undefined {
    const reason = inherited ?? LEFT_OUT.get(name) ?? ignores?.ignoredBy(path);
    return reason && !this.context.include.some((glob) => glob.matches(path)) ? reason : undefined;
  }

  private list({ path, disk }: DiskFile): Child[] {
    if (typeof disk === "string") {
      const types = readdirSync(disk, { withFileTypes: true });
      if (!types.some(({ name }) => name.includes("\ufffd"))) {
        return types.map((type) => ({
          name: type.name,
          path: `${path}/${type.name}`,
          disk: disk + sep + type.name,
          type,
        }));
      }
    }
    return readdirSync(disk, { withFileTypes: true, encoding: "buffer" }).map((type) => {
      const name = decodeName(type.name);
      const bytes = Buffer.concat([Buffer.from(disk), Buffer.from(sep), type.name]);
      if (!isUtf8(type.name)) this.context.warn(`the name of ${path}/${name} is not UTF-8, and was read as Latin-1`);
      return { name, path: `${path}/${name}`, disk: isUtf8(bytes) ? bytes.toString() : bytes, type };
    });
  }
}

interface Child extends DiskFile {
  readonly name: string;
  readonly type: Dirent<string | Buffer>;
}

/** Latin-1 keeps distinct names distinct, where replacement characters would merge them. */
function decodeName(name: Buffer): string {
  return name.toString(isUtf8(name) ? "utf8" : "latin1");
}

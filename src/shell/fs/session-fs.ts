import type { CreateExclusiveOptions, FsStat, IFileSystem } from "just-bash";
import { type Bytes, fromBuffer, toBytes } from "../../bytes.js";
import type { Deadline } from "../../deadline.js";
import { GrepfsError, messageOf } from "../../errors.js";
import { baseName, comparePaths, isWithin, joinPath, parentPath, resolvePath } from "../../tree/paths.js";
import { restoreStrayBytes } from "../bash/stray-bytes.js";
import { type Documents, pathInMount } from "../documents.js";
import {
  allPaths,
  DIRECTORY_SIZE,
  type Dirent,
  direntOf,
  type Encoding,
  encodingOf,
  type Inode,
  inodeOf,
  ReadOnlyFs,
  statOf,
} from "./document-fs.js";
import { type Errno, fsError, problemOf } from "./errno.js";
import { SCRATCH, type Scratch } from "./scratch.js";

/** Writes to this path are the script's output. See `captureOutput`. */
export const TERMINAL = "/dev/tty";
const NULL_DEVICE = "/dev/null";
/** just-bash keeps the output of `<(command)` in files here. */
const DESCRIPTORS = "/dev/fd";
const COMMAND_PATH = /^(?:\/usr)?\/bin\/([^/]+)$/;

interface SessionFsOptions {
  readonly documents: Documents;
  readonly mount: string;
  readonly deadline: Deadline;
  readonly scratch: Scratch;
  /** Files that can be read by path, with their directory, but that no listing above them shows. */
  readonly unlisted: ReadonlyMap<string, () => Bytes>;
  isCommand(name: string): Promise<boolean>;
  print(bytes: Bytes): void;
  /** just-bash reports any failed read as a missing file, so store failures leave by this route. */
  fail(error: GrepfsError): void;
}

/** The whole filesystem of one `exec`: the documents, and beneath them the few paths that a shell needs. */
export class SessionFs extends ReadOnlyFs {
  /** The path resolved last, as it was typed. A refused redirection is reported under that name. */
  private typed = "";

  constructor(private readonly options: SessionFsOptions) {
    super();
  }

  getAllPaths(): string[] {
    return allPaths(this.options.documents).map((path) => resolvePath(this.options.mount, `.${path}`));
  }

  override resolvePath(base: string, path: string): string {
    this.typed = path;
    return resolvePath(base, path);
  }

  override async stat(path: string): Promise<FsStat> {
    const stat = await this.reporting(super.stat(path));
    // just-bash would run a source's own executable /bin/x for the command x.
    return stat.isFile && COMMAND_PATH.test(path) && this.documentAt(path) ? { ...stat, mode: 0o644 } : stat;
  }

  override writeFile(path: string, content: string | Uint8Array, options?: Encoding): Promise<void> {
    return this.write(path, bytesOf(content, options), false);
  }

  override appendFile(path: string, content: string | Uint8Array, options?: Encoding): Promise<void> {
    return this.write(path, bytesOf(content, options), true);
  }

  async createExclusive(path: string, options: CreateExclusiveOptions): Promise<void> {
    return (await this.creatable(path, "open")).createExclusive(path, options);
  }

  override async mkdir(path: string, options?: { recursive?: boolean }): Promise<void> {
    if (!options?.recursive) return (await this.creatable(path, "mkdir")).mkdir(path);
    if ((await this.find(path))?.kind === "directory") return;
    await this.mkdir(parentPath(path), options);
    return this.mkdir(path);
  }

  override async rm(path: string, options?: { recursive?: boolean; force?: boolean }): Promise<void> {
    if (options?.force && !(await this.exists(path))) return;
    return (await this.changeable(path, "rm")).rm(path, options);
  }

  override async cp(source: string, destination: string, options?: { recursive?: boolean }): Promise<void> {
    const inode = await this.open(source, "cp");
    if (inode.kind === "file") return this.write(destination, await this.read(source), false);
    if (!options?.recursive) throw fsError("EISDIR", "cp", source);
    if (isWithin(destination, source) && !this.documentAt(source)) throw fsError("EINVAL", "cp", destination);
    const children = await inode.list();
    await this.mkdir(destination, options);
    for (const { name } of children) await this.cp(joinPath(source, name), joinPath(destination, name), options);
  }

  override async mv(source: string, destination: string): Promise<void> {
    await this.changeable(source, "rename");
    return (await this.creatable(destination, "rename")).mv(source, destination);
  }

  override async chmod(path: string, mode: number): Promise<void> {
    return (await this.changeable(path, "chmod")).chmod(path, mode);
  }

  override async utimes(path: string, atime: Date, mtime: Date): Promise<void> {
    return (await this.changeable(path, "utimes")).utimes(path, atime, mtime);
  }

  override async symlink(_target: string, path: string): Promise<void> {
    throw fsError(this.isScratch(path) ? "EPERM" : "EROFS", "symlink", path);
  }

  override link(existing: string, path: string): Promise<void> {
    return this.symlink(existing, path);
  }

  protected override read(path: string): Promise<Bytes> {
    return this.reporting(super.read(path));
  }

  protected async find(path: string): Promise<Inode | undefined> {
    const document = this.documentAt(path);
    // Under isolation only workers open scratch files, so a job that starts over there has changed nothing.
    if (isWithin(path, SCRATCH) || isWithin(path, DESCRIPTORS)) this.options.deadline.willBlockOn(Infinity);
    if (path === SCRATCH && document?.kind !== "file") return this.scratchRoot(document);
    if (document) return document;
    return this.isScratch(path) ? this.options.scratch.find(path) : this.systemPath(path);
  }

  private documentAt(path: string): Inode | undefined {
    const { documents, mount } = this.options;
    const inMount = pathInMount(path, mount);
    const entry = inMount === undefined ? undefined : documents.view.lookup(inMount);
    return entry && inodeOf(entry, documents);
  }

  /** A source's own `tmp` folder shows among the scratch files. */
  private scratchRoot(documents: (Inode & { kind: "directory" }) | undefined): Inode {
    const list = async () => {
      const all = [...(await this.options.scratch.list(SCRATCH)), ...((await documents?.list()) ?? [])];
      return [...new Map(all.map((dirent) => [dirent.name, dirent])).values()].sort((a, b) =>
        comparePaths(a.name, b.name),
      );
    };
    return { ...(documents ?? fixedDirectory([])), list };
  }

  private async systemPath(path: string): Promise<Inode | undefined> {
    const { mount, unlisted, isCommand } = this.options;
    if (path === NULL_DEVICE || path === TERMINAL) return fixedFile(() => "", 0o666);
    const command = COMMAND_PATH.exec(path)?.[1];
    if (command && (await isCommand(command))) return fixedFile(() => "", 0o755);
    if (isWithin(mount, path)) {
      const [name] = mount.slice(joinPath(path, "").length).split("/");
      return fixedDirectory([direntOf({ name, kind: "directory" })]);
    }
    const read = unlisted.get(path);
    if (read) return fixedFile(read, 0o444);
    const inside = [...unlisted.keys()].filter((file) => parentPath(file) === path);
    if (inside.length === 0) return undefined;
    return fixedDirectory(inside.map((file) => direntOf({ name: baseName(file), kind: "file" })));
  }

  private isScratch(path: string): boolean {
    if (parentPath(path) === DESCRIPTORS) return true;
    if (path === SCRATCH || !isWithin(path, SCRATCH)) return false;
    const [topName] = path.slice(SCRATCH.length + 1).split("/");
    return !this.documentAt(joinPath(SCRATCH, topName));
  }

  private async write(typedPath: string, content: Bytes, append: boolean): Promise<void> {
    const path = resolvePath("/", typedPath);
    // A loop of builtins meets us nowhere else, so without this a cancellation could never reach it.
    await (async () => this.options.deadline.pause())().catch(this.options.fail);
    if (path === TERMINAL) return this.options.print(content);
    if (path === NULL_DEVICE) return;
    const { typed } = this;
    try {
      await this.creatable(path, "open");
      const isSubstitution = parentPath(path) === DESCRIPTORS;
      await this.options.scratch.write(path, isSubstitution ? restoreStrayBytes(content) : content, append);
    } catch (error) {
      // `containFailedWrites` has just-bash print this message as it stands.
      throw new Error(`bash: ${typed}: ${problemOf(error) ?? messageOf(error)}`, { cause: error });
    }
  }

  private async changeable(path: string, operation: string): Promise<IFileSystem> {
    await this.open(path, operation);
    if (!this.isScratch(path)) throw fsError("EROFS", operation, path);
    return this.options.scratch.open();
  }

  private async creatable(path: string, operation: string): Promise<Required<IFileSystem>> {
    const problem = await this.whyNotCreatable(path);
    if (problem) throw fsError(problem, operation, path);
    return this.options.scratch.fsWithRoomFor(path);
  }

  private async whyNotCreatable(path: string): Promise<Errno | undefined> {
    this.options.deadline.willBlockOn(Infinity);
    const parentKind = parentPath(path) === DESCRIPTORS ? "directory" : (await this.find(parentPath(path)))?.kind;
    if (parentKind !== "directory") return parentKind === "file" ? "ENOTDIR" : "ENOENT";
    return this.isScratch(path) ? undefined : "EROFS";
  }

  private async reporting<Result>(work: Promise<Result>): Promise<Result> {
    try {
      return await this.options.deadline.race(work);
    } catch (error) {
      if (error instanceof GrepfsError) this.options.fail(error);
      throw error;
    }
  }
}

function bytesOf(content: string | Uint8Array, options: Encoding | undefined): Bytes {
  if (typeof content !== "string") return fromBuffer(content);
  const encoding = encodingOf(options);
  if (encoding === "binary" || encoding === "latin1") return content;
  return encoding === "utf8" ? restoreStrayBytes(toBytes(content)) : fromBuffer(Buffer.from(content, encoding));
}

function fixedFile(read: () => Bytes, mode: number): Inode {
  return { kind: "file", stat: async () => statOf("file", mode, read().length, 0), read: async () => read() };
}

function fixedDirectory(children: Dirent[]): Inode & { kind: "directory" } {
  return {
    kind: "directory",
    stat: async () => statOf("directory", 0o755, DIRECTORY_SIZE, 0),
    list: async () => children,
  };
}

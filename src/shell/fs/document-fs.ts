import type { BufferEncoding, ByteString, FsStat, IFileSystem } from "just-bash";
import { joinBlocks } from "../../backend/blocks.js";
import { type Bytes, toBuffer } from "../../bytes.js";
import type { Entry } from "../../tree/entry.js";
import { resolvePath } from "../../tree/paths.js";
import type { Documents } from "../documents.js";
import { fsError } from "./errno.js";

export type Dirent = Awaited<ReturnType<NonNullable<IFileSystem["readdirWithFileTypes"]>>>[number];
export type Encoding = BufferEncoding | { encoding?: BufferEncoding | null };

/** Something that exists at a path. */
export type Inode =
  | { readonly kind: "file"; stat(): Promise<FsStat>; read(): Promise<Bytes> }
  | { readonly kind: "directory"; stat(): Promise<FsStat>; list(): Promise<Dirent[]> };

/** The size that ext4 reports for a directory. A real size would tell of hidden files. */
export const DIRECTORY_SIZE = 4096;

export function modeOf(entry: Entry): number {
  return entry.kind === "directory" || entry.executable ? 0o755 : 0o644;
}

export function statOf(kind: Inode["kind"], mode: number, size: number, mtime: number): FsStat {
  const isFile = kind === "file";
  return { isFile, isDirectory: !isFile, isSymbolicLink: false, mode, size, mtime: new Date(mtime) };
}

export function direntOf({ name, kind }: { name: string; kind: Inode["kind"] }): Dirent {
  return { name, isFile: kind === "file", isDirectory: kind === "directory", isSymbolicLink: false };
}

export function inodeOf(entry: Entry, { snapshot, view, cost }: Documents): Inode {
  if (entry.kind === "directory") {
    return {
      kind: "directory",
      stat: async () => statOf("directory", modeOf(entry), DIRECTORY_SIZE, view.mtime(entry)),
      list: async () => view.children(entry).map(direntOf),
    };
  }
  return {
    kind: "file",
    stat: async () => {
      await snapshot.measure([entry], cost);
      return statOf("file", modeOf(entry), entry.size, entry.mtime);
    },
    read: async () => joinBlocks((await snapshot.read([entry], undefined, cost))[0]),
  };
}

/** A read-only just-bash filesystem over whatever `find` finds. */
export abstract class ReadOnlyFs implements IFileSystem {
  /** `path` is absolute and normalised. */
  protected abstract find(path: string): Promise<Inode | undefined>;
  abstract getAllPaths(): string[];

  resolvePath(base: string, path: string): string {
    return resolvePath(base, path);
  }

  async exists(path: string): Promise<boolean> {
    return (await this.find(resolvePath("/", path))) !== undefined;
  }

  async stat(path: string): Promise<FsStat> {
    return (await this.open(path, "stat")).stat();
  }

  lstat(path: string): Promise<FsStat> {
    return this.stat(path);
  }

  async realpath(path: string): Promise<string> {
    await this.open(path, "realpath");
    return resolvePath("/", path);
  }

  async readlink(path: string): Promise<string> {
    await this.open(path, "readlink");
    throw fsError("EINVAL", "readlink", path);
  }

  async readdir(path: string): Promise<string[]> {
    return (await this.readdirWithFileTypes(path)).map(({ name }) => name);
  }

  async readdirWithFileTypes(path: string): Promise<Dirent[]> {
    const inode = await this.open(path, "scandir");
    if (inode.kind === "file") throw fsError("ENOTDIR", "scandir", path);
    return inode.list();
  }

  async readFile(path: string, options?: Encoding): Promise<string> {
    return toBuffer(await this.read(path)).toString(encodingOf(options));
  }

  async readFileBytes(path: string): Promise<ByteString> {
    return (await this.read(path)) as unknown as ByteString;
  }

  async readFileBuffer(path: string): Promise<Uint8Array> {
    return toBuffer(await this.read(path));
  }

  writeFile(path: string, _content: string | Uint8Array): Promise<void> {
    return refuse("open", path);
  }

  appendFile(path: string, _content: string | Uint8Array): Promise<void> {
    return refuse("open", path);
  }

  mkdir(path: string): Promise<void> {
    return refuse("mkdir", path);
  }

  rm(path: string): Promise<void> {
    return refuse("rm", path);
  }

  cp(_source: string, destination: string): Promise<void> {
    return refuse("cp", destination);
  }

  mv(source: string, _destination: string): Promise<void> {
    return refuse("rename", source);
  }

  chmod(path: string, _mode: number): Promise<void> {
    return refuse("chmod", path);
  }

  utimes(path: string, _atime: Date, _mtime: Date): Promise<void> {
    return refuse("utimes", path);
  }

  symlink(_target: string, path: string): Promise<void> {
    return refuse("symlink", path);
  }

  link(_existing: string, path: string): Promise<void> {
    return refuse("link", path);
  }

  protected async read(path: string): Promise<Bytes> {
    const inode = await this.open(path, "open");
    if (inode.kind === "directory") throw fsError("EISDIR", "read", path);
    return inode.read();
  }

  protected async open(path: string, operation: string): Promise<Inode> {
    const inode = await this.find(resolvePath("/", path));
    if (!inode) throw fsError("ENOENT", operation, path);
    return inode;
  }
}

function refuse(operation: string, path: string): Promise<never> {
  return Promise.reject(fsError("EROFS", operation, path));
}

export function encodingOf(options: Encoding | undefined): BufferEncoding {
  return (typeof options === "string" ? options : options?.encoding) ?? "utf8";
}

export function allPaths({ view }: Documents): string[] {
  const paths: string[] = [];
  const add = (entry: Entry): void => {
    paths.push(entry.path);
    if (entry.kind === "directory") view.children(entry).forEach(add);
  };
  add(view.root);
  return paths;
}

/** The documents alone, for someone else's `MountableFs`. Each call reads the newest snapshot. */
export class DocumentFs extends ReadOnlyFs {
  constructor(
    private latest: Documents,
    private readonly current: () => Promise<Documents>,
  ) {
    super();
  }

  getAllPaths(): string[] {
    return allPaths(this.latest);
  }

  protected async find(path: string): Promise<Inode | undefined> {
    const documents = await this.current();
    this.latest = documents;
    const entry = documents.view.lookup(path);
    return entry && inodeOf(entry, documents);
  }
}

import type { Access } from "./access.js";

export const UNKNOWN_SIZE = -1;
export const NO_NUL = -1;

/** Where the content of a lazy file lives. */
export type Pointer = { readonly url: string } | { readonly resolver: string; readonly key: string };

/** What is known of a file apart from its content. */
export interface FileInfo {
  /** Absolute and normalised, such as `/guides/start.mdx`. */
  readonly path: string;
  readonly access: Access;
  /** Milliseconds since the epoch. */
  readonly mtime: number;
  readonly executable?: boolean;
  /** The public address of the page, for citing. */
  readonly url?: string;
  readonly pointer?: Pointer;
}

/** What only the content tells. A backend that does not store these fills them in when it reads the file. */
export interface ContentFacts {
  /** In bytes, or `UNKNOWN_SIZE` until `Snapshot.measure` or a read. */
  size: number;
  /** The offset of the first NUL byte, or `NO_NUL`. */
  nulAt: number;
  /** The file starts with a UTF-16 byte order mark. */
  utf16: boolean;
}

export interface FileEntry extends FileInfo, ContentFacts {
  readonly kind: "file";
  readonly name: string;
  /** The file's place in `Tree.files`. It counts hidden files too, so callers must never see it. */
  readonly id: number;
}

/** Children and time depend on the caller, so only a `View` gives them. */
export interface DirectoryEntry {
  readonly kind: "directory";
  readonly name: string;
  readonly path: string;
  /** As for files, callers must never see it. */
  readonly id: number;
}

export type Entry = FileEntry | DirectoryEntry;

export function factsOf(content: Buffer): ContentFacts {
  const mark = content.length >= 2 ? content.readUInt16BE(0) : 0;
  return { size: content.length, nulAt: content.indexOf(0), utf16: mark === 0xfeff || mark === 0xfffe };
}

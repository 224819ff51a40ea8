import type { Published } from "../backend/backend.js";
import type { EmbedOption } from "../backend/ranking.js";
import type { Pointer } from "../tree/entry.js";

/** A folder, a git URL, an llms.txt or llms-full.txt (file or URL), or the documents themselves. */
export type Source = string | Documents;

/** A `Map` from path to content fits. */
export type Documents = Iterable<DocumentInput> | AsyncIterable<DocumentInput>;
type DocumentInput = Document | readonly [path: string, content: string | Uint8Array];

export type Document = DocumentFields &
  (
    | { readonly content: string | Uint8Array }
    /** A lazy file, fetched on first read. Its front matter is never read, so give its access here or by a rule. */
    | { readonly pointer: Pointer; readonly size?: number }
  );

interface DocumentFields {
  readonly path: string;
  /** Without it, a document keeps its time until its content changes. */
  readonly mtime?: Date | number;
  /** The address to cite. */
  readonly url?: string;
  readonly groups?: string | readonly string[];
  /** true: anyone. false: any signed-in caller. */
  readonly public?: boolean;
}

/** `path` is a glob from the root of the source. A caller must satisfy every rule that covers a file. */
export type AccessRule =
  { readonly path: string; readonly groups: readonly string[] } | { readonly path: string; readonly public: boolean };

export type DefaultAccess = "anyone" | "signed-in" | { readonly groups: readonly string[] };

export interface IndexOptions {
  /** Rules, or the path of a JSON or YAML file of them. Left out, the workspace keeps its rules; `[]` clears them. */
  readonly access?: readonly AccessRule[] | string;
  /** For files that no rule or front matter mentions. Left out, the workspace keeps its default, at first "anyone". */
  readonly defaultAccess?: DefaultAccess;
  /** Globs of files to leave out. */
  readonly exclude?: readonly string[];
  /** Globs of files to index although an ignore file or a default leaves them out. Secrets stay out. */
  readonly include?: readonly string[];
  /** Globs of files to index although they look like secrets. */
  readonly allowSecrets?: readonly string[];
  /** Set to false to disregard .gitignore and .mintignore. */
  readonly ignoreFiles?: boolean;
  /** A file's URL is this plus its path. `{page}` in it stands for the path without a Markdown extension. */
  readonly baseUrl?: string;
  /** The branch, tag or full commit id of a git source. */
  readonly ref?: string;
  /** The part of a folder or git source to index. */
  readonly subfolder?: string;
  /** Reads docs.json: public navigation groups are open to anyone, and hidden pages are left out. */
  readonly mintlify?: boolean;
  /** Stores all content anew, which mends a damaged store. The access rules stay. */
  readonly rebuild?: boolean;
  /** Adds vectors, so that `search` goes by meaning too. Left out, the workspace keeps its model; `false` drops it. */
  readonly embed?: EmbedOption | false;
  readonly onProgress?: (progress: IndexProgress) => void;
  readonly signal?: AbortSignal;
}

export interface IndexProgress {
  readonly files: number;
  /** Known for sources that can be listed in advance. */
  readonly totalFiles?: number;
  readonly bytes: number;
  /** Passages embedded so far, once there are any. */
  readonly embedded?: number;
}

export interface Changes {
  /** Each replaces the whole document at its path, access fields included. */
  readonly upsert?: Documents;
  /** Files or folders. They are removed before the upserts are applied. */
  readonly remove?: readonly string[];
}

export interface IndexSummary extends Published {
  readonly milliseconds: number;
  /** A folder that was left out whole appears once, with a final slash. */
  readonly skipped: readonly { readonly path: string; readonly reason: string }[];
  /** The files of this run that an anonymous caller cannot see. */
  readonly restricted: readonly { readonly path: string; readonly visibleTo: string; readonly reason: string }[];
  /** What the operator should check, such as a rule that matches nothing. */
  readonly warnings: readonly string[];
}

export interface WatchOptions extends IndexOptions {
  /** Called for each later snapshot. */
  readonly onPublish?: (summary: IndexSummary) => void;
  /** Called when a change cannot be published. The last snapshot stays, and watching goes on. */
  readonly onError?: (error: Error) => void;
}

export interface Watcher {
  /** Of the first run. */
  readonly summary: IndexSummary;
  close(): Promise<void>;
}

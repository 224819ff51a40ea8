import type { NewFile } from "../../backend/backend.js";
import type { Access } from "../../tree/access.js";
import type { Glob } from "../glob.js";
import type { IndexOptions } from "../types.js";

/** One file as a source offers it. */
export interface Item extends Omit<NewFile, "access"> {
  /** What the source says of its access, apart from front matter. */
  readonly access?: Access;
  /** For a link, the path of its target in the source. */
  readonly target?: string;
  /** Absent for a pointer. Gives undefined if the file has gone since it was listed. */
  readonly read?: () => Buffer | undefined;
}

/** Every kind of source takes this form before anything is decided about its files. */
export interface OpenSource {
  /** For messages. */
  readonly name: string;
  readonly items: Iterable<Item> | AsyncIterable<Item>;
  readonly total?: number;
  /** JSON for whatever decides about items besides their own files. When it changes, no stamp holds. */
  readonly fingerprint?: unknown;
  /** Why the files that nothing mentions need a sign-in, unless the operator says otherwise. */
  readonly signInReason?: string;
  /** A reason to leave an item out that only its content tells. */
  screen?(path: string, content: Buffer): Promise<string | undefined>;
  close?(): Promise<void>;
}

export interface Report {
  skip(path: string, reason: string): void;
  warn(message: string): void;
}

export interface SourceContext extends Report {
  readonly options: IndexOptions;
  readonly include: readonly Glob[];
  readonly exclude: readonly Glob[];
  /** Files on this machine that are never indexed, each with the reason. */
  readonly ownFiles: ReadonlyMap<string, string>;
  /** Lets other work run now and then, and throws once the caller cancels. */
  pause(): Promise<void> | undefined;
  /** Called for each folder on disk, before it is listed. */
  readonly onFolder?: (folder: string | Buffer) => void;
}

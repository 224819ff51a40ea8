/**
 * Moves bytes for the snapshot format, and knows nothing of paths or access. It holds two things: immutable objects,
 * and one small mutable head per workspace. Errors are thrown as they come; the caller names them.
 */
export interface Store {
  /** Names the store in messages. It never holds a credential. */
  readonly label: string;
  /** Files on this machine that hold the store, which indexing must leave out. */
  readonly localFiles?: readonly string[];
  /** The service's own search engine, if it is to narrow searches. */
  readonly search?: TokenSearch;

  /** In the order of `keys`, and in one round trip wherever the service allows it. */
  get(keys: readonly string[]): Promise<(Uint8Array | undefined)[]>;
  /** Resolves once every object can be read. Need not be atomic. */
  put(objects: readonly StoredObject[]): Promise<void>;
  /** Ignores keys that are absent. */
  delete(keys: readonly string[]): Promise<void>;

  readHead(workspace: string): Promise<string | undefined>;
  /** Atomic compare-and-set, where `undefined` stands for no head. Resolves to false if the head was not `expected`. */
  swapHead(workspace: string, expected: string | undefined, next: string | undefined): Promise<boolean>;
  /** The workspaces that have a head, in any order. */
  workspaces(): Promise<string[]>;

  /** Leaves a client that the caller passed in open. */
  close(): Promise<void>;
}

export interface StoredObject {
  /** Short, and made of ASCII letters, digits and `/`. */
  readonly key: string;
  /** Usually near 10 KB, and never much over `MAX_OBJECT_BYTES`. */
  readonly value: Uint8Array;
}

/** Finds documents by the words that they hold. `Store.delete` deletes one by the key `${group}/${number}`. */
export interface TokenSearch {
  put(documents: readonly TokenDocument[]): Promise<void>;
  /** Resolves once all that was put can be found. */
  settle(): Promise<void>;
  /** For each group, the numbers of all its matches. Undefined if any document of these groups is not in the index. */
  find(groups: readonly TokenGroup[], query: TokenQuery): Promise<number[][] | undefined>;
}

export interface TokenDocument {
  readonly group: string;
  readonly number: number;
  /** Words of lower-case ASCII letters and digits, with spaces between. */
  readonly tokens: string;
}

export interface TokenGroup {
  readonly id: string;
  /** Its documents are numbered from 0 up to this. */
  readonly size: number;
}

export type TokenQuery = string | { readonly kind: "and" | "or"; readonly parts: readonly TokenQuery[] };

/** The most content that goes into one object, before compression. */
export const MAX_OBJECT_BYTES = 512 * 1024;

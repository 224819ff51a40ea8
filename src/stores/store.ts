/**
 * Moves bytes for the snapshot format, and knows nothing of paths or access. It holds two things: immutable objects,
 * and one small mutable head per workspace. Errors are thrown as they come; the caller names them.
 */
export interface Store {
  /** Names the store in messages. It never holds a credential. */
  readonly label: string;
  /** Files on this machine that hold the store, which indexing must leave out. */
  readonly localFiles?: readonly string[];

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

/** The most content that goes into one object, before compression. */
export const MAX_OBJECT_BYTES = 512 * 1024;

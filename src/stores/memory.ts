import type { Store, StoredObject } from "./store.js";

/** Lasts as long as the object does. Pass one to several `openWorkspace` calls to share it. */
export class MemoryStore implements Store {
  readonly label = "memory:";
  private readonly objects = new Map<string, Uint8Array>();
  private readonly heads = new Map<string, string>();

  async get(keys: readonly string[]): Promise<(Uint8Array | undefined)[]> {
    return keys.map((key) => this.objects.get(key));
  }

  async put(objects: readonly StoredObject[]): Promise<void> {
    // A copy, because a value can be a small part of a large buffer.
    for (const { key, value } of objects) this.objects.set(key, new Uint8Array(value));
  }

  async delete(keys: readonly string[]): Promise<void> {
    for (const key of keys) this.objects.delete(key);
  }

  async readHead(workspace: string): Promise<string | undefined> {
    return this.heads.get(workspace);
  }

  async swapHead(workspace: string, expected: string | undefined, next: string | undefined): Promise<boolean> {
    if (this.heads.get(workspace) !== expected) return false;
    if (next === undefined) this.heads.delete(workspace);
    else this.heads.set(workspace, next);
    return true;
  }

  async workspaces(): Promise<string[]> {
    return [...this.heads.keys()];
  }

  async close(): Promise<void> {}
}

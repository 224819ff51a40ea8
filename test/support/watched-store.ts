import { MemoryStore } from "../../src/index.js";

/** A memory store that records what it holds and is asked, and fails on demand. */
export class WatchedStore extends MemoryStore {
  sizes = new Map();
  fetched = [];
  /** Called before each operation with its name. Throw from it to fail the operation. */
  before = async (_operation) => {};

  get bytes() {
    return [...this.sizes.values()].reduce((sum, size) => sum + size, 0);
  }

  async get(keys) {
    await this.before("get");
    this.fetched.push(keys);
    return super.get(keys);
  }

  async put(objects) {
    await this.before("put");
    for (const { key, value } of objects) this.sizes.set(key, value.length);
    return super.put(objects);
  }

  async delete(keys) {
    await this.before("delete");
    for (const key of keys) this.sizes.delete(key);
    return super.delete(keys);
  }

  async readHead(workspace) {
    await this.before("readHead");
    return super.readHead(workspace);
  }

  async swapHead(workspace, expected, next) {
    await this.before("swapHead");
    return super.swapHead(workspace, expected, next);
  }
}

import { GrepfsError, messageOf } from "../errors.js";
import { MemoryStore } from "./memory.js";
import type { Store } from "./store.js";

/** A URL, or a store of your own. */
export type StoreOption = string | Store;

export async function openStore(option: StoreOption, create: boolean): Promise<Store> {
  if (typeof option !== "string") return option;
  const [, scheme, rest] = /^([a-z+]+):(.*)$/is.exec(option) ?? [];
  try {
    switch (scheme?.toLowerCase()) {
      case "memory":
        return new MemoryStore();
      case "sqlite":
        return (await import("./sqlite.js")).openSqlite(rest, create);
    }
  } catch (cause) {
    if (cause instanceof GrepfsError) throw cause;
    throw new GrepfsError("store_failed", `cannot open the ${scheme} store: ${messageOf(cause)}`, { cause });
  }
  throw new GrepfsError("invalid_input", "the store must be a URL such as sqlite:docs.db or memory:");
}

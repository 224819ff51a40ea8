import type { Store } from "./store.js";

const shared = new Map<string, { readonly store: Promise<Store>; users: number }>();

/** Workspaces that name the same store share its connection. Each calls `close` once, and the last one closes it. */
export function shareStore(key: string, open: () => Promise<Store>): Promise<Store> {
  const known = shared.get(key);
  if (known) {
    known.users++;
    return known.store;
  }
  const countUsers = (store: Store): Store => {
    const close = store.close.bind(store);
    store.close = async () => {
      if (--entry.users > 0) return;
      shared.delete(key);
      await close();
    };
    return store;
  };
  const entry = { store: open().then(countUsers), users: 1 };
  shared.set(key, entry);
  entry.store.catch(() => shared.delete(key));
  return entry.store;
}

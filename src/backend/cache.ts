import { LRUCache } from "lru-cache";
import { GrepfsError } from "../errors.js";

const DEFAULT_CACHE_BYTES = 256 * 1024 * 1024;

/** One bound for the content and index data of every workspace in the process. */
let cache = new LRUCache<object, object>({ maxSize: DEFAULT_CACHE_BYTES });

/** Sets the bound of the process's cache, and empties it. */
export function setCacheBytes(bytes: number): void {
  if (!Number.isSafeInteger(bytes) || bytes < 1) {
    throw new GrepfsError("invalid_input", "the cache size must be a positive whole number of bytes");
  }
  cache = new LRUCache({ maxSize: bytes });
}

export function cachedBytes(): number {
  return cache.calculatedSize;
}

/** Something that can be fetched again if the cache drops it. */
export class Slot<Value extends object> {
  private loading: Promise<Value> | undefined;

  get value(): Value | undefined {
    return cache.get(this) as Value | undefined;
  }

  evict(): void {
    cache.delete(this);
  }

  /**
   * The values of these slots. Those neither cached nor on their way go to one call of `fetch`, by their places in
   * `slots`, so concurrent readers share a fetch. The caller holds the values, so they may outgrow the cache.
   */
  static load<Value extends object>(
    slots: readonly Slot<Value>[],
    fetch: (missing: number[]) => Promise<Sized<Value>[]>,
  ): Value[] | Promise<Value[]> {
    const values = slots.map((slot) => slot.value);
    if (!values.includes(undefined)) return values as Value[];
    const missing = new Map(slots.flatMap((slot, index) => (values[index] || slot.loading ? [] : [[slot, index]])));
    if (missing.size > 0) {
      const fetched = fetch([...missing.values()]);
      for (const [place, slot] of [...missing.keys()].entries()) slot.loading = slot.keep(fetched, place);
    }
    return Promise.all(slots.map((slot, index) => values[index] ?? (slot.loading as Promise<Value>)));
  }

  private async keep(fetched: Promise<Sized<Value>[]>, place: number): Promise<Value> {
    try {
      const { value, bytes } = (await fetched)[place];
      cache.set(this, value, { size: bytes + ENTRY_OVERHEAD });
      return value;
    } finally {
      this.loading = undefined;
    }
  }
}

const ENTRY_OVERHEAD = 200;

export interface Sized<Value> {
  readonly value: Value;
  /** The memory that it holds. */
  readonly bytes: number;
}

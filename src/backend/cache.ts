import { LRUCache } from "lru-cache";
import { GrepfsError } from "../errors.js";

const DEFAULT_CACHE_BYTES = 256 * 1024 * 1024;

/** One bound for the content, index data and trees of every workspace in the process. */
let cache = new LRUCache<object, object>({ maxSize: DEFAULT_CACHE_BYTES });

/** Sets the bound of the process's cache, and empties it. */
export function setCacheBytes(bytes: number): void {
  if (!Number.isSafeInteger(bytes) || bytes < 1) {
    throw new GrepfsError("invalid_input", "the cache size must be a positive whole number of bytes");
  }
  cache = new LRUCache({ maxSize: bytes });
  trim();
}

export function cachedBytes(): number {
  return cache.calculatedSize + residentBytes;
}

/** The holder of a tree. Every request needs the tree, so it outranks content: a long scan must not push it out. */
export interface Resident {
  /** Lets go of it until its next use, and calls `release`. */
  unload(): void;
}

/** Their sizes, least recently used first. */
const residents = new Map<Resident, number>();
let residentBytes = 0;

/** Notes a use, and the size as it now is. Residents get up to half of the bound, and the latest always stays. */
export function retain(resident: Resident, bytes: number): void {
  release(resident);
  residents.set(resident, bytes);
  residentBytes += bytes;
  trim();
}

export function release(resident: Resident): void {
  residentBytes -= residents.get(resident) ?? 0;
  residents.delete(resident);
}

function trim(): void {
  const share = cache.maxSize / 2;
  while (residentBytes > share && residents.size > 1) residents.keys().next().value?.unload();
  while (cache.calculatedSize + Math.min(residentBytes, share) > cache.maxSize) cache.pop();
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
      trim();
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

import { GrepfsError } from "../errors.js";

const DEFAULT_CACHE_BYTES = 256 * 1024 * 1024;

/** One bound for the content, index data and trees of every workspace in the process. */
let bound = DEFAULT_CACHE_BYTES;

/**
 * The slots that hold a value, with its size, oldest first. A search reads thousands, so a read only sets a flag, and a
 * flagged slot whose turn has come goes to the back.
 */
const filled = new Map<Slot<object>, number>();
let slotBytes = 0;

/** Sets the bound of the process's cache, and empties it. */
export function setCacheBytes(bytes: number): void {
  if (!Number.isSafeInteger(bytes) || bytes < 1) {
    throw new GrepfsError("invalid_input", "the cache size must be a positive whole number of bytes");
  }
  bound = bytes;
  for (const slot of filled.keys()) slot.evict();
  trim();
}

export function cachedBytes(): number {
  return slotBytes + residentBytes;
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
  const share = bound / 2;
  while (residentBytes > share && residents.size > 1) residents.keys().next().value?.unload();
  const room = bound - Math.min(residentBytes, share);
  for (const [slot, bytes] of slotBytes > room ? filled : []) {
    if (slotBytes <= room) return;
    if (!slot.wasRead) slot.evict();
    else if (filled.delete(slot)) filled.set(slot, bytes);
    slot.wasRead = false;
  }
}

/** Something that can be fetched again if the cache drops it. */
export class Slot<Value extends object> {
  wasRead = false;
  private held: Value | undefined;
  private loading: Promise<Value> | undefined;

  get value(): Value | undefined {
    this.wasRead = true;
    return this.held;
  }

  evict(): void {
    slotBytes -= filled.get(this) ?? 0;
    filled.delete(this);
    this.held = undefined;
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
      if (bytes > bound) return value;
      this.held = value;
      this.wasRead = false;
      filled.set(this, bytes + ENTRY_OVERHEAD);
      slotBytes += bytes + ENTRY_OVERHEAD;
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

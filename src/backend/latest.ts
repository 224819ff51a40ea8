import { type Cost, noCost } from "./backend.js";

/** Sessions are promised a new snapshot, and its access rules, within two seconds. */
export const MAX_SNAPSHOT_AGE_MS = 1800;

/**
 * A value that is read again as it ages. From half of `maxAgeMs` it is refreshed in the background, so that busy
 * readers never wait; from `maxAgeMs` it is not used at all, so that a change of access cannot go unseen for longer.
 */
export class Latest<Value> {
  private known: { readonly value: Value; readonly askedAt: number } | undefined;
  private refresh: { readonly value: Promise<Value>; readonly askedAt: number } | undefined;

  constructor(
    private readonly maxAgeMs: number,
    private readonly read: (cost: Cost) => Promise<Value>,
  ) {}

  get(cost: Cost): Value | Promise<Value> {
    const age = this.known ? performance.now() - this.known.askedAt : Infinity;
    if (!this.known || age >= this.maxAgeMs) return this.startRefresh(cost);
    // If this fails, the reader that finds the value too old gets the error.
    if (age >= this.maxAgeMs / 2) this.startRefresh(noCost()).catch(() => {});
    return this.known.value;
  }

  /** The next `get` reads again, whatever is under way. */
  forget(): void {
    this.known = undefined;
    this.refresh = undefined;
  }

  private startRefresh(cost: Cost): Promise<Value> {
    const askedAt = performance.now();
    if (this.refresh && askedAt - this.refresh.askedAt < this.maxAgeMs) return this.refresh.value;
    const refresh = { value: this.read(cost), askedAt };
    this.refresh = refresh;
    const settle = (known: typeof this.known) => {
      if (this.refresh !== refresh) return;
      this.refresh = undefined;
      this.known = known;
    };
    refresh.value.then(
      (value) => settle({ value, askedAt }),
      () => settle(this.known),
    );
    return refresh.value;
  }
}

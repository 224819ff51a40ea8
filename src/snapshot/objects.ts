import { randomBytes } from "node:crypto";
import { inflateSync } from "node:zlib";
import type { Cost } from "../backend/backend.js";
import { Deadline } from "../deadline.js";
import { GrepfsError, messageOf } from "../errors.js";
import { MAX_OBJECT_BYTES, type Store } from "../stores/store.js";

/** Objects are written and collected in groups: a segment or a manifest. A group's objects are numbered from 0. */
export function newGroupId(): string {
  return randomBytes(12).toString("hex");
}

export function objectKeys(group: string, first: number, count: number): string[] {
  return Array.from({ length: count }, (_, index) => `${group}/${first + index}`);
}

/** How many objects hold this much content. */
export function partsFor(bytes: number): number {
  return Math.max(1, Math.ceil(bytes / MAX_OBJECT_BYTES));
}

/** Runs one call of the store, and names the store in its errors. */
export async function ask<Result>(store: Store, call: () => Promise<Result>): Promise<Result> {
  try {
    return await call();
  } catch (cause) {
    if (cause instanceof GrepfsError) throw cause;
    throw new GrepfsError("store_failed", `the store ${store.label} failed: ${messageOf(cause)}`, { cause });
  }
}

export function damaged(what: string, cause?: unknown): GrepfsError {
  return new GrepfsError(
    "corrupt_store",
    `${what}: try again, and if it stays, run "grepfs index --rebuild", or failing that "grepfs remove"`,
    {
      cause,
    },
  );
}

/** Fetches in one batch. Each list of keys names the parts of one piece of content. */
export async function fetchContents(store: Store, pieces: readonly string[][], cost: Cost): Promise<Buffer[]> {
  cost.roundTrips++;
  const objects = await ask(store, () => store.get(pieces.flat()));
  const contents: Buffer[] = [];
  const pace = new Deadline(Infinity);
  let next = 0;
  for (const { length } of pieces) {
    const parts: Buffer[] = [];
    for (const end = next + length; next < end; next++) {
      const object = objects[next];
      if (!object) throw damaged(`the store ${store.label} lacks data that the snapshot needs`);
      cost.bytesFetched += object.length;
      parts.push(decompress(object));
      await pace.pause();
    }
    contents.push(parts.length === 1 ? parts[0] : Buffer.concat(parts));
  }
  return contents;
}

/** zlib's checksum finds damage, and its bound stops a damaged object from taking all memory. */
function decompress(object: Uint8Array): Buffer {
  try {
    return inflateSync(object, { maxOutputLength: MAX_OBJECT_BYTES, chunkSize: 32 * 1024 });
  } catch (cause) {
    throw damaged("stored data is damaged", cause);
  }
}

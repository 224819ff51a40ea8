import type { Cost } from "../backend/backend.js";
import type { ChromaCollection } from "./collection.js";
import { ChromaServer } from "./http.js";
import type { Address } from "./options.js";
import { COLLECTION_METADATA } from "./own/layout.js";
import { call, type Link, Records } from "./records.js";

/** The way to one collection, which need not exist yet. */
export interface Connection {
  readonly label: string;
  /** Undefined if there is no such collection. */
  find(cost: Cost): Promise<Records | undefined>;
  findOrCreate(): Promise<Records>;
  /** The next `find` looks the name up again, since a collection that is made anew has another id. */
  forget(): void;
  close(): void;
}

export function borrow(collection: ChromaCollection, timeoutMs: number): Connection {
  const label = `(your Chroma collection "${collection.name}")`;
  const find = async () => records;
  const records = new Records(collection, { label, timeoutMs });
  return { label, find, findOrCreate: find, forget() {}, close() {} };
}

/** It connects on first use. */
export function connect(address: Address, timeoutMs: number): Connection {
  const label = `${address.origin.replace(/^https?/, "chroma")}/${address.collection}`;
  const link: Link = { label, timeoutMs };
  const server = new ChromaServer(address, timeoutMs);
  let found: Records | undefined;
  const lookUp = async (ask: () => Promise<ChromaCollection | undefined>) => {
    const collection = await call(link, ask);
    if (collection?.id !== found?.collection.id) found = collection && new Records(collection, link);
    return found;
  };
  return {
    label,
    async find(cost) {
      if (found) return found;
      cost.roundTrips++;
      return lookUp(() => server.find());
    },
    findOrCreate: () =>
      lookUp(async () => (await server.find()) ?? server.create(COLLECTION_METADATA)) as Promise<Records>,
    forget() {
      found = undefined;
    },
    close: () => server.close(),
  };
}

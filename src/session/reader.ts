import type { Cost, Snapshot } from "../backend/backend.js";
import type { Limits } from "../limits.js";
import type { Documents } from "../shell/documents.js";
import type { Caller } from "../tree/access.js";
import { viewOf } from "../tree/view.js";

/** One caller's standing with one workspace. */
export interface Reader {
  current(cost: Cost): Promise<Snapshot>;
  readonly caller: Caller;
  readonly mount: string;
  readonly limits: Limits;
}

/** The newest snapshot, pruned. Nothing holds on to it between requests, so idle sessions pin no memory. */
export async function currentDocuments({ current, caller }: Reader, cost: Cost): Promise<Documents> {
  const snapshot = await current(cost);
  return { snapshot, view: viewOf(snapshot.tree, caller), cost };
}

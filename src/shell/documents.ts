import type { Cost, Snapshot } from "../backend/backend.js";
import { isWithin } from "../tree/paths.js";
import type { View } from "../tree/view.js";

/** One caller's view of one snapshot, for the length of one request. */
export interface Documents {
  readonly snapshot: Snapshot;
  readonly view: View;
  readonly cost: Cost;
}

/** The document path of a shell path, if it lies under `mount`. */
export function pathInMount(path: string, mount: string): string | undefined {
  if (mount === "/") return path;
  return isWithin(path, mount) ? path.slice(mount.length) || "/" : undefined;
}

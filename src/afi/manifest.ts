import type { Snapshot } from "../backend/backend.js";
import type { Bytes } from "../bytes.js";
import { MAX_PATH_BYTES } from "../limits.js";
import { packageVersion } from "../version.js";
import type { Manifest, SearchMode } from "./types.js";

export const MANIFEST_PATH = "/.afi/manifest.json";
export const MAX_PAGE_ITEMS = 1000;

/** The modes that work on a snapshot. `searchJob` runs each of them. */
function searchModes(snapshot: Snapshot): SearchMode[] {
  return snapshot.isSemantic ? ["exact", "regex", "semantic"] : ["exact", "regex"];
}

export function manifestOf(snapshot: Snapshot, auth: Manifest["auth"] = { required: false, methods: [] }): Manifest {
  return {
    afi_version: "0.1",
    provider: "grepfs",
    provider_version: packageVersion(),
    profile: 2,
    capabilities: ["stat", "list", "read", "search"],
    search: { modes: searchModes(snapshot), max_results: MAX_PAGE_ITEMS },
    path: { case_sensitive: true, max_length: MAX_PATH_BYTES },
    auth: structuredClone(auth),
  };
}

export function manifestBytes(snapshot: Snapshot, auth: Manifest["auth"] | undefined): Bytes {
  return `${JSON.stringify(manifestOf(snapshot, auth), null, 2)}\n`;
}

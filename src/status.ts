import { type Backend, noCost } from "./backend/backend.js";
import type { Storage } from "./backend/upkeep.js";
import { describeAccess } from "./tree/access.js";
import type { FileEntry } from "./tree/entry.js";

const MAX_EXAMPLES = 3;

/** For operators: it counts every file, whoever may see it. */
export interface WorkspaceStatus extends Storage {
  readonly name: string;
  readonly files: number;
  /** Leaves out files whose size is not known until they are read. */
  readonly bytes: number;
  /** Who can see what, most files first. */
  readonly access: readonly { readonly visibleTo: string; readonly files: number; readonly examples: string[] }[];
}

export async function statusOf(name: string, backend: Backend): Promise<WorkspaceStatus> {
  const storage = await backend.upkeep.storage();
  const files = storage.current ? (await backend.current(noCost())).tree.files : [];
  const byAudience = new Map<string, FileEntry[]>();
  for (const file of files) {
    const audience = describeAccess(file.access);
    if (!byAudience.get(audience)?.push(file)) byAudience.set(audience, [file]);
  }
  const access = [...byAudience].map(([visibleTo, list]) => {
    return { visibleTo, files: list.length, examples: list.slice(0, MAX_EXAMPLES).map(({ path }) => path) };
  });
  const bytes = files.reduce((sum, { size }) => sum + Math.max(0, size), 0);
  return { name, ...storage, files: files.length, bytes, access: access.sort((a, b) => b.files - a.files) };
}

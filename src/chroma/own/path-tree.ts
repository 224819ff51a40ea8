import { gzipSync } from "node:zlib";
import type { Access } from "../../tree/access.js";
import type { FileInfo } from "../../tree/entry.js";
import { isOverQuota, type Records, TREE_ID } from "../records.js";
import type { Head } from "./layout.js";

/** It is no tree, so other readers fail instead of seeing part of one. */
const TOO_LARGE = "This tree is over the quota for one document. Read the collection with grepfs.";

export function slugOf(path: string): string {
  return path.slice(1);
}

/** Publishes: one record holds both the head and the tree that other readers use. */
export async function writeHead(records: Records, head: Head, files: readonly FileInfo[]): Promise<void> {
  const entries = files.flatMap(({ path, access, pointer }) => {
    const entry = pointer ? undefined : entryOf(access);
    return entry ? [[slugOf(path), entry]] : [];
  });
  const write = (document: string) =>
    records.write("upsert", [{ id: TREE_ID, document, metadata: { grepfs_head: JSON.stringify(head) } }]);
  try {
    await write(gzipSync(JSON.stringify(Object.fromEntries(entries))).toString("base64"));
  } catch (error) {
    if (!isOverQuota(error)) throw error;
    await write(TOO_LARGE);
  }
}

/** An entry has one list of groups, so it gets those that are in all of ours. If none is, the file is left out. */
function entryOf({ signedIn, groups: [first, ...rest] }: Access): object | undefined {
  if (!first) return { isPublic: !signedIn, groups: [] };
  const groups = first.filter((group) => rest.every((list) => list.includes(group)));
  return groups.length > 0 ? { isPublic: false, groups } : undefined;
}

import { noCost } from "../backend/backend.js";
import type { DirectoryEntry, Entry } from "../tree/entry.js";
import type { View } from "../tree/view.js";
import { currentDocuments } from "./reader.js";
import type { Session } from "./session.js";

/** Keeps the whole description near 2,000 characters, where some clients cut it. */
const MAP_CHARACTERS = 1100;
const MAX_NAME_LENGTH = 60;
const PLAIN_NAME = /^[\p{L}\p{N}._@+=()[\]-]+$/u;

interface DescribeOptions {
  /** False where each call gets a new session. Default true. */
  readonly keepsState?: boolean;
}

/** The description of a bash tool, written for the model. It tells only of what this session's caller can see. */
export async function describeShell(session: Session, { keepsState = true }: DescribeOptions = {}): Promise<string> {
  const { mount } = session.reader;
  const { view, snapshot } = await currentDocuments(session.reader, noCost());
  const state = keepsState
    ? "The directory, variables and /tmp last between calls."
    : `Each call starts afresh in ${mount}.`;
  const ranks = snapshot.isSemantic ? "by meaning, so a question works" : "by keywords";
  const cites = view.files.some(({ url }) => url)
    ? "\n  url FILE                   a page's web address, for citing"
    : "";
  return `Run bash over a read-only set of documents in ${mount}: ${summaryOf(view)}.

Search is indexed, so searching everything is fast. Search first, then read the part that you need.
  grep -rni 'rate limit' ${mount}   lines that match; -E for 'a|b', -C3 for context, -l for file names
  search 'reset a password'  the best passages ${ranks}; -l for file names
  find ${mount} -iname '*auth*'     files by name; also ls, tree -L 2
  grep -n '^#' FILE          a page's headings
  sed -n '40,120p' FILE      part of a file; also cat, head, tail${cites}
If nothing matches, try a shorter word or a synonym. Pipes, globs, loops, rg, awk, jq, sort and xargs work.
There is no network, git, python or node. Only /tmp is writable. ${state} Long output is cut.

${mapOf(view)}`.trimEnd();
}

function summaryOf(view: View): string {
  const counts = new Map<string, number>();
  for (const { name } of view.files) {
    const extension = /.(\.\w{1,10})$/.exec(name)?.[1];
    if (extension) counts.set(extension, (counts.get(extension) ?? 0) + 1);
  }
  const common = [...counts].filter(([, count]) => count > view.files.length / 5).sort((a, b) => b[1] - a[1]);
  const mostly = common.length > 0 ? `, mostly ${common.map(([extension]) => extension).join(" and ")}` : "";
  return `${view.files.length} ${view.files.length === 1 ? "file" : "files"}${mostly}`;
}

/** The top level, with as many names from inside each folder as there is room for. */
function mapOf(view: View): string {
  const top = largestFirst(view, view.root);
  if (top.length === 0) return "";
  const heading = "Top level, with file counts:\n";
  const folders = top.filter((entry) => entry.kind === "directory");
  const files = top.slice(folders.length);
  const roomEach = Math.floor(MAP_CHARACTERS / (folders.length + 1));
  const counted = (entry: Entry) => nameOf(entry) + (entry.kind === "file" ? "" : ` (${sizeOf(view, entry)})`);
  if (roomEach < MAX_NAME_LENGTH) return `${heading}  ${listWithin(top, counted, MAP_CHARACTERS)}`;
  const lines = folders.map((folder) => {
    const label = counted(folder);
    return `${label}: ${listWithin(largestFirst(view, folder), nameOf, roomEach - label.length)}`;
  });
  if (files.length > 0) lines.push(listWithin(files, nameOf, Math.max(roomEach, MAP_CHARACTERS - lines.join().length)));
  return heading + lines.map((line) => `  ${line}`).join("\n");
}

function largestFirst(view: View, directory: DirectoryEntry): Entry[] {
  const sized = view.children(directory).map((entry) => ({ entry, size: sizeOf(view, entry) }));
  return sized.sort((a, b) => b.size - a.size).map(({ entry }) => entry);
}

function sizeOf(view: View, entry: Entry): number {
  return entry.kind === "file" ? 0 : view.filesUnder(entry).length;
}

function listWithin(entries: readonly Entry[], labelOf: (entry: Entry) => string, room: number): string {
  let list = "";
  for (const [at, entry] of entries.entries()) {
    const label = labelOf(entry);
    if (list.length + label.length > room) return `${list}+${entries.length - at} more`;
    list += `${label} `;
  }
  return list.trimEnd();
}

/** Quoted unless it is one plain word, so that a file's name cannot pass for part of the description. */
function nameOf({ name, kind }: Entry): string {
  const short = name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH).toWellFormed()}…` : name;
  return (PLAIN_NAME.test(short) ? short : JSON.stringify(short)) + (kind === "directory" ? "/" : "");
}

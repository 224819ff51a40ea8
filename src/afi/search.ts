import type { Candidate } from "../backend/backend.js";
import { toBytes } from "../bytes.js";
import { GrepfsError } from "../errors.js";
import { compilePattern } from "../search/pattern/compile.js";
import type { Pattern } from "../search/pattern/pattern.js";
import { search } from "../search/search.js";
import type { Scan } from "../search/types.js";
import type { JobContext } from "../session/jobs.js";
import { firstWhere } from "../snapshot/sorted.js";
import type { Entry, FileEntry } from "../tree/entry.js";
import { joinPath } from "../tree/paths.js";
import type { View } from "../tree/view.js";
import type { Position } from "./cursor.js";
import { lookup } from "./lookup.js";
import { PageReceiver } from "./page-receiver.js";
import { searchByMeaning } from "./semantic.js";
import type { SearchPage, SearchQuery } from "./types.js";

export interface SearchInput {
  readonly query: SearchQuery;
  readonly path: string;
  readonly limit: number;
  readonly after: Position | undefined;
  readonly context: number;
}

/** Runs a query in its mode. The manifest's `searchModes` lists the modes. */
export async function searchJob(input: SearchInput, job: JobContext): Promise<SearchPage> {
  const { query } = input;
  if (typeof query === "string") return searchLines(escapeRegex(query), "", input, job);
  if ("regex" in query) return searchLines(query.regex, query.flags ?? "", input, job);
  if (job.documents.snapshot.isSemantic) return searchByMeaning(query, input, job);
  throw new GrepfsError("unsupported", "this workspace has no semantic search: use a string or a regex");
}

async function searchLines(
  regex: string,
  flags: string,
  { path, limit, after, context }: SearchInput,
  { documents: { snapshot, view, cost }, deadline }: JobContext,
): Promise<SearchPage> {
  deadline.willCompile(regex.length);
  const pattern = compile(regex, flags);
  const files = filesFrom(view, lookup(view, path), after);
  const passed = after && files[0]?.path === after.path ? after.line : 0;
  const scan: Scan = async function* (wanted, query) {
    for await (const batch of snapshot.scan(wanted, query, cost)) {
      const resumes = passed > 0 && batch[0]?.index === 0 && query.scope === "line" && !files[0].utf16;
      yield resumes ? batch.with(0, withoutBlocksBefore(batch[0], passed)) : batch;
    }
  };
  const receiver = new PageReceiver(files, pattern, { limit, context, passed });
  const options = { pattern, before: context, after: context, encoding: "auto", stopsEarly: true };
  await search(files, scan, options, receiver, deadline);
  return receiver.page();
}

function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** A pattern is tried on each line, unless its flags or a newline in it show that it is meant for more. */
function compile(regex: string, flags: string): Pattern {
  return compilePattern([regex], {
    syntax: "ecmascript",
    casing: flags.includes("i") ? "insensitive" : "sensitive",
    subject: /[ms]/.test(flags) || /\n|\\n/.test(regex) ? "lines" : "line",
    dotAll: flags.includes("s"),
    crlf: true,
  });
}

/** AFI orders whole paths, so `a.md` comes before `a/b.md`, where a walk has it after. */
const sortedFiles = new WeakMap<View, FileEntry[]>();

function filesFrom(view: View, scope: Entry, after: Position | undefined): readonly FileEntry[] {
  const files = scope.kind === "file" ? [scope] : sortedFilesOf(view);
  const placeOf = (path: string) => firstWhere(0, files.length, (at) => toBytes(files[at].path) >= toBytes(path));
  const resumeAt = after ? placeOf(after.path) : 0;
  if (scope.kind === "file") return files.slice(resumeAt);
  const prefix = joinPath(scope.path, "");
  // "0" is the character after "/".
  return files.slice(Math.max(resumeAt, placeOf(prefix)), placeOf(`${prefix.slice(0, -1)}0`));
}

function sortedFilesOf(view: View): FileEntry[] {
  let files = sortedFiles.get(view);
  if (!files) {
    const keyed = view.files.map((file) => ({ file, key: toBytes(file.path) }));
    files = keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ file }) => file);
    sortedFiles.set(view, files);
  }
  return files;
}

/** So that a late page of one long file does not match its earlier pages again. */
function withoutBlocksBefore(candidate: Candidate, line: number): Candidate {
  const { blocks } = candidate;
  const next = firstWhere(1, blocks.length, (at) => blocks[at].line > line);
  return { ...candidate, blocks: blocks.slice(next - 1) };
}

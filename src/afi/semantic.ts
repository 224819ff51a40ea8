import { joinBlocks } from "../backend/blocks.js";
import { snippet } from "../search/snippet.js";
import type { JobContext } from "../session/jobs.js";
import type { FileEntry } from "../tree/entry.js";
import { toCursor } from "./cursor.js";
import { lookup } from "./lookup.js";
import { MAX_PAGE_ITEMS } from "./manifest.js";
import type { SearchInput } from "./search.js";
import type { AfiMatch, SearchPage } from "./types.js";

/** Ranks as the shell's `search` does. A cursor's line counts the results so far, of a thousand in all. */
export async function searchByMeaning(
  { semantic, threshold = 0 }: { readonly semantic: string; readonly threshold?: number },
  { path, limit, after, context }: SearchInput,
  { documents: { snapshot, view, cost }, deadline }: JobContext,
): Promise<SearchPage> {
  const scope = lookup(view, path);
  const files = scope.kind === "file" ? [scope] : view.filesUnder(scope);
  const start = after?.line ?? 0;
  const end = start + limit;
  const query = { text: semantic, limit: Math.min(end + 1, MAX_PAGE_ITEMS), timeoutMs: deadline.timeoutMs };
  const ranked = (await deadline.race(snapshot.rank(files, query, cost))).filter(({ score }) => score >= threshold);

  const linesAround = async (file: FileEntry, line: number): Promise<AfiMatch["context"]> => {
    const span = { unit: "lines", start: Math.max(0, line - 1 - context), end: line + context } as const;
    const [blocks] = await snapshot.read([file], span, cost);
    deadline.willBlockOn(blocks[0]?.text.length ?? 0);
    await deadline.pause();
    const first = blocks[0]?.line ?? 0;
    const lines = joinBlocks(blocks)
      .replace(/\n$/, "")
      .split("\n", span.end - first);
    const cut = (from: number, to: number) => lines.slice(from - first, to - first).map((text) => snippet(text, 0));
    return { before: cut(span.start, line - 1), after: cut(line, span.end) };
  };
  const matches: AfiMatch[] = [];
  for (const { index, line, text, offset, score } of ranked.slice(start, end)) {
    const around = context > 0 && { context: await linesAround(files[index], line) };
    matches.push({ path: files[index].path, line, text: snippet(text, offset), score, ...around });
  }
  return ranked.length > end ? { matches, next_cursor: toCursor({ path: "/", line: end }) } : { matches };
}

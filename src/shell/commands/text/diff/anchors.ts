/*
 * Which lines are worth pairing. One that the other file lacks cannot be, and setting those aside makes unlike files
 * cheap. As in GNU diff, a very common line, such as a blank one, is also set aside when it lies deep in a stretch of such
 * lines: pairing it would only chop one rewritten passage into many changes.
 */

const [ORDINARY, UNMATCHED, COMMON] = ".uc";
/** A stretch keeps its common lines when they are more than this share of it. */
const MAX_COMMON_SHARE = 1 / 4;
/** The edge of a stretch ends at three unmatched lines in a row, or at the first one from this far in. */
const EDGE_LINES = 8;

/** The places of the lines of `ids` that may pair with one of `others`. */
export function findAnchors(ids: Int32Array, others: Int32Array): Int32Array {
  const counts = new Map<number, number>();
  for (const id of others) counts.set(id, (counts.get(id) ?? 0) + 1);
  const many = 5 * roughRoot(ids.length / 64);
  const kinds = Array.from(ids, (id) =>
    counts.has(id) ? ((counts.get(id) as number) > many ? COMMON : ORDINARY) : UNMATCHED,
  )
    .join("")
    .replace(/u[uc]*u/g, absorbCommonLines);
  return ids.map((_, place) => place).filter((place) => kinds[place] !== UNMATCHED);
}

/** The largest power of two that is at most the square root, and at least 1. */
function roughRoot(number: number): number {
  return 2 ** Math.max(Math.floor(Math.log2(number) / 2), 0);
}

function absorbCommonLines(stretch: string): string {
  if (stretch.replaceAll(UNMATCHED, "").length > stretch.length * MAX_COMMON_SHARE) return stretch;
  const longest = roughRoot(stretch.length / 4);
  const start = edgeLength(stretch);
  const end = stretch.length - edgeLength([...stretch].reverse().join(""));
  return stretch.replace(/c+/g, (run, at) =>
    run.length <= longest && at >= start && at < end ? UNMATCHED.repeat(run.length) : run,
  );
}

function edgeLength(stretch: string): number {
  const ends = [stretch.indexOf(UNMATCHED.repeat(3)), stretch.indexOf(UNMATCHED, EDGE_LINES), stretch.length];
  return Math.min(...ends.filter((at) => at >= 0));
}

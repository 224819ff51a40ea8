/** How much of a segment the next snapshot still uses, in blocks. */
export interface Usage {
  readonly id: string;
  readonly used: number;
  readonly total: number;
}

/** Every segment costs a search a lookup, so small ones are merged once this many can be. */
const MIN_SEGMENTS_TO_MERGE = 6;
const SMALL_SEGMENT_BLOCKS = 8192;
const TRIVIAL_BLOCKS = 64;

/**
 * The segments whose files should move to a new one: those under half in use, or when thorough under all, and runs of
 * small ones of like size.
 */
export function segmentsToRewrite(usages: readonly Usage[], isThorough: boolean): Set<string> {
  const inUse = usages.filter(({ used }) => used > 0);
  const merged: Usage[] = [];
  let mergedBlocks = 0;
  for (const usage of inUse.toSorted((a, b) => a.used - b.used)) {
    // A block moves only when its segment grows by half or more, so it moves a logarithmic number of times.
    if (usage.used > SMALL_SEGMENT_BLOCKS || usage.used > 2 * mergedBlocks + TRIVIAL_BLOCKS) {
      if (merged.length >= MIN_SEGMENTS_TO_MERGE || usage.used > SMALL_SEGMENT_BLOCKS) break;
      merged.length = 0;
      mergedBlocks = 0;
    }
    merged.push(usage);
    mergedBlocks += usage.used;
  }
  const wasteful = inUse.filter(({ used, total }) => (isThorough ? used : 2 * used) < total);
  return new Set([...wasteful, ...(merged.length >= MIN_SEGMENTS_TO_MERGE ? merged : [])].map(({ id }) => id));
}

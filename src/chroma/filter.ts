import { isUtf8 } from "node:buffer";
import type { Plan } from "../backend/plan.js";
import { toBuffer } from "../bytes.js";
import type { Metadata } from "./collection.js";

/** Chroma Cloud's quotas, less one predicate for `UNSEEN`. */
const MAX_REGEX_BYTES = 256;
const MAX_REGEXES = 7;
/** Beyond this many requests, fetching is likely to cost less than filtering. */
const MAX_FILTERS = 4;
const MIN_NEEDLE_BYTES = 2;
const MAX_NEEDLE_CHARACTERS = 24;
/** A needle of this many bytes is about as rare as any. */
const RARE_BYTES = 12;

/**
 * Some Chroma Cloud indexes match no regex at all, without an error. This asks for the chunks in which even "any
 * character" is not found, so such a chunk is a candidate instead of a lost match.
 */
const UNSEEN = { $not_regex: "(?s)." };

/** Line edges, and the characters that stand for raw bytes in our own chunks. */
const UNSEARCHABLE = /[\n\uef00-\uefff]/;

/**
 * `where_document` filters for a plan, or undefined if it cannot be narrowed. Wherever text meets the plan, one of the
 * chunks that hold it meets one of the filters. Plans ignore case and `$contains` does not, so these are regexes.
 */
export function filtersOf(plan: Plan, cutsLines: boolean): Metadata[] | undefined {
  const needles = needlesOf(plan);
  if (!needles) return undefined;
  const regexes: string[] = [];
  for (const needle of new Set(needles)) {
    const regex = regexOf([...needle].slice(0, MAX_NEEDLE_CHARACTERS), cutsLines);
    const joined = `${regexes.at(-1)}|${regex}`;
    if (regexes.length > 0 && Buffer.byteLength(joined) <= MAX_REGEX_BYTES) regexes[regexes.length - 1] = joined;
    else if (regexes.push(`(?i)${regex}`) > MAX_FILTERS * MAX_REGEXES) return undefined;
  }
  const filters: Metadata[] = [];
  while (regexes.length > 0) {
    filters.push({ $or: [...regexes.splice(0, MAX_REGEXES).map(($regex) => ({ $regex })), UNSEEN] });
  }
  return filters;
}

/** Texts of which a match holds at least one. The parts of an "and" may lie in different chunks, so one is chosen. */
function needlesOf(plan: Plan): string[] | undefined {
  if (plan.kind === "none") return [];
  if (plan.kind === "text") {
    const bytes = toBuffer(plan.text);
    // Indentation is not always in a chunk: splitters drop it.
    const runs = isUtf8(bytes) ? bytes.toString().split(UNSEARCHABLE) : [];
    return rarest(runs.map((run) => run.trimStart()).map((run) => (isLongEnough(run) ? [run] : undefined)));
  }
  if (!("parts" in plan)) return undefined;
  const parts = plan.parts.map(needlesOf);
  if (plan.kind === "and") return rarest(parts);
  return parts.includes(undefined) ? undefined : (parts as string[][]).flat();
}

function isLongEnough(needle: string): boolean {
  return Buffer.byteLength(needle) >= MIN_NEEDLE_BYTES;
}

function rarest(choices: readonly (string[] | undefined)[]): string[] | undefined {
  const odds = (needles: string[]) =>
    needles.reduce((sum, needle) => sum + 3 ** -Math.min(RARE_BYTES, Buffer.byteLength(needle)), 0);
  return choices.filter((needles) => needles !== undefined).sort((a, b) => odds(a) - odds(b))[0];
}

/**
 * Where chunks cut lines, take the chunk that holds the needle's middle character. It has the needle from its start
 * until the chunk ends, or from the chunk's start to the needle's end, or else the chunk lies inside the needle.
 */
function regexOf(characters: readonly string[], cutsLines: boolean): string {
  // Rust folds the other lookalikes of ASCII letters by itself.
  const members = characters.map((character) => (character === "i" ? "iİı" : quote(character)));
  const atoms = members.map((member, at) => (characters[at] === "i" ? `[${member}]` : member));
  const middle = atoms.length >> 1;
  const starts = atoms.map((atom, at) => (at <= middle ? atom : `(${atom}|$)`));
  const ends = atoms.map((atom, at) => (at >= middle ? atom : `(^|${atom})`));
  const inside = `^[${[...new Set(members)].join("")}]+$`;
  const regex = cutsLines ? `${starts.join("")}|${ends.join("")}|${inside}` : atoms.join("");
  return Buffer.byteLength(`(?i)${regex}`) <= MAX_REGEX_BYTES ? regex : regexOf(characters.slice(0, -1), cutsLines);
}

function quote(character: string): string {
  return /[\\.+*?()|[\]{}^$#&~-]/.test(character) ? `\\${character}` : character;
}

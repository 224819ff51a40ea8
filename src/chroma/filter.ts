import { isUtf8 } from "node:buffer";
import type { Plan } from "../backend/plan.js";
import { toBuffer } from "../bytes.js";
import { batchesOf } from "../stores/batches.js";
import type { Metadata } from "./collection.js";

/** Chroma Cloud's quotas, less one predicate for `unlikeNeedles`. */
const MAX_REGEX_BYTES = 256;
const MAX_REGEXES = 7;
/** Beyond this many requests, fetching is likely to cost less than filtering. */
const MAX_FILTERS = 4;
const MIN_NEEDLE_BYTES = 2;
const MAX_NEEDLE_CHARACTERS = 24;
/** A needle of this many bytes is about as rare as any. */
const RARE_BYTES = 12;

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
  const characters = [...new Set(needles)].map((needle) => [...needle].slice(0, MAX_NEEDLE_CHARACTERS));
  for (const needle of characters) {
    const regex = regexOf(needle, cutsLines);
    const joined = `${regexes.at(-1)}|${regex}`;
    if (regexes.length > 0 && fits(joined)) regexes[regexes.length - 1] = joined;
    else if (regexes.push(`(?i)${regex}`) > MAX_FILTERS * MAX_REGEXES) return undefined;
  }
  const rest = { $not_regex: unlikeNeedles(characters.flat()) };
  return batchesOf(regexes, MAX_REGEXES).map((batch) => ({ $or: [...batch.map(($regex) => ({ $regex })), rest] }));
}

/**
 * A regex that nearly every chunk matches. Those that do not are candidates too, which covers two cases: a chunk so
 * small that it lies inside a needle, and the Chroma Cloud indexes that match no regex at all, without an error.
 */
function unlikeNeedles(characters: readonly string[]): string {
  const otherCharacter = `(?i)[^${[...new Set(characters)].map(membersOf).join("")}]`;
  return fits(otherCharacter) ? otherCharacter : `(?s).{${MAX_NEEDLE_CHARACTERS}}`;
}

function fits(regex: string): boolean {
  return Buffer.byteLength(regex) <= MAX_REGEX_BYTES;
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
  const atoms = characters.map((character) => (character === "i" ? `[${membersOf(character)}]` : membersOf(character)));
  const middle = atoms.length >> 1;
  const starts = atoms.map((atom, at) => (at <= middle ? atom : `(${atom}|$)`));
  const ends = atoms.map((atom, at) => (at >= middle ? atom : `(^|${atom})`));
  const regex = cutsLines ? `${starts.join("")}|${ends.join("")}` : atoms.join("");
  return fits(`(?i)${regex}`) ? regex : regexOf(characters.slice(0, -1), cutsLines);
}

/** As written in a character class. Rust folds the other lookalikes of ASCII letters by itself. */
function membersOf(character: string): string {
  if (character === "i") return "iİı";
  return /[\\.+*?()|[\]{}^$#&~-]/.test(character) ? `\\${character}` : character;
}

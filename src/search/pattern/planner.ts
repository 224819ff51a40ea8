import { ALL, foldBytes, MIN_STRETCH, NONE, type Plan, SHAPE_OF_BYTE, Shape } from "../../backend/plan.js";
import { type Bytes, isAscii } from "../../bytes.js";
import { type CharSet, NEWLINE, RAW } from "./char-set.js";
import { memoize } from "./lazy.js";
import { type Need, needOf, type Run } from "./needs.js";
import type { Node } from "./tree.js";
import { codeOfByte, encode } from "./utf8.js";

/** Every leaf costs a fetch, so alternatives are multiplied out only this far. */
const MAX_PRODUCT = 8;
const MAX_SPELLINGS = 4;
const MAX_AND_PARTS = 8;
/** A literal this long narrows enough without shapes. */
const GOOD_TEXT_BYTES = 5;
/** From this length on, shorter literals beside it add nothing. */
const TRIGRAM_BYTES = 3;
const MAX_SHAPE_LENGTH = 24;
const SHAPE_WINDOW = 5;
/** Roughly the share of each `Shape` in prose and code. */
const SHAPE_SHARES = [0.03, 0.05, 0.55, 0.18, 0.005, 0.03, 0.12, 0.005];
/** A shape that fits more positions than this is in every block. */
const MAX_SHAPE_SHARE = 0.02;

const EDGE = 1 << Shape.edge;
const TELLING = (1 << Shape.upper) | (1 << Shape.digit) | (1 << Shape.underscore);
const WORD = TELLING | (1 << Shape.lower);
const CONTINUATION_BYTES = Array.from({ length: 64 }, (_, index) => 0x80 + index);
const NON_ASCII: Plan = { kind: "shape", masks: [1 << Shape.nonAscii] };

/** What an index can test of the pattern. */
export function planOf(tree: Node): Plan {
  return lower(needOf(tree, MAX_PRODUCT), true);
}

function lower(need: Need, withShapes: boolean): Plan {
  if (need.kind === "or") return or(need.parts.map((part) => lower(part, withShapes)));
  const text = need.kind === "run" ? textPlan(need.run) : and(need.parts.map((part) => lower(part, false)));
  if (!withShapes || strengthOf(text) >= GOOD_TEXT_BYTES) return text;
  return and(
    need.kind === "run"
      ? [text, shapePlan(need.run, text), ...stretchPlans(need.run)]
      : need.parts.map((part) => lower(part, true)),
  );
}

/** The length of the literal that the plan is sure to ask for. */
function strengthOf(plan: Plan): number {
  if (plan.kind === "text") return plan.text.length;
  if (plan.kind === "none") return Infinity;
  if (!("parts" in plan)) return 0;
  return plan.parts.map(strengthOf).reduce((a, b) => (plan.kind === "and" ? Math.max(a, b) : Math.min(a, b)));
}

/** The set's members as the index sees them, if they are few and none can hide the end of a line. */
const spellingsOf = memoize((set: CharSet): readonly Bytes[] | null => {
  const { members } = set;
  if (!members || members.length > 3 * MAX_SPELLINGS || members.some((code) => code >= RAW)) return null;
  const spellings = [...new Set(members.map((code) => foldBytes(encode(code))))];
  return spellings.length > (spellings.includes("\n") ? 1 : MAX_SPELLINGS) ? null : spellings;
});

function textPlan(run: Run): Plan {
  const parts: Plan[] = [];
  let texts: Bytes[] = [""];
  const flush = (next: Bytes) => {
    parts.push(or(texts.map((text) => (text.length < 2 || text === "\n\n" ? ALL : { kind: "text", text }))));
    texts = [next];
  };
  for (const set of run) {
    const spellings = spellingsOf(set);
    if (!spellings || texts.length * spellings.length > MAX_PRODUCT) flush("");
    if (!spellings) continue;
    if (spellings.length === 1)
      for (let index = 0; index < texts.length; index++) texts[index] += spellings[0] as Bytes;
    else texts = texts.flatMap((text) => spellings.map((spelling) => text + spelling));
    if (spellings[0] === "\n") flush("\n");
  }
  flush("");
  return and(parts);
}

const maskOf = memoize((set: CharSet) =>
  set.asciiMembers.reduce((mask, code) => mask | (1 << (SHAPE_OF_BYTE[code] as number)), 0),
);

/** The run as ASCII, or else some character beyond it. */
function shapePlan(run: Run, text: Plan): Plan {
  if (run.some((set) => set.ascii === 0n)) return hasWideText(text) ? ALL : NON_ASCII;
  const hasTrigram = strengthOf(text) >= TRIGRAM_BYTES;
  const parts: Plan[] = [];
  let start = 0;
  for (let at = 0; at <= run.length; at++) {
    const mask = at < run.length ? maskOf(run[at] as CharSet) : undefined;
    if (mask !== undefined && !(mask & EDGE)) continue;
    const sets = run.slice(start, mask === EDGE ? at + 1 : at).slice(0, MAX_SHAPE_LENGTH);
    start = mask === EDGE ? at : at + 1;
    const masks = sets.map(maskOf);
    if (!isSelective(masks) || ((hasTrigram || (text !== ALL && sets.every(spellingsOf))) && !addsToText(sets)))
      continue;
    const shape: Plan = { kind: "shape", masks };
    parts.push(sets.some((set) => set.hasWide) ? or([shape, NON_ASCII]) : shape);
  }
  return and(parts);
}

const staysInLine = (set: CharSet) => !set.has(NEWLINE);
const staysInWord = memoize(
  (set: CharSet) =>
    (maskOf(set) & ~WORD) === 0 && !set.bytewise && !CONTINUATION_BYTES.some((byte) => set.has(codeOfByte(byte))),
);

/** For `\w{30}` or `.{120}`, of which a few shapes in a row tell nothing. */
function stretchPlans(run: Run): Plan[] {
  const stretch = (of: "line" | "word", stays: (set: CharSet) => boolean): Plan => {
    let [length, current] = [0, 0];
    for (const set of run.length < MIN_STRETCH[of] ? [] : run) {
      current = stays(set) ? current + 1 : 0;
      length = Math.max(length, current);
    }
    return length < MIN_STRETCH[of] ? ALL : { kind: "stretch", of, length };
  };
  return [stretch("word", staysInWord), stretch("line", staysInLine)];
}

/** Text leaves know nothing of case, nor of large sets. */
function addsToText(sets: Run): boolean {
  return sets.some((set) => (spellingsOf(set) ? maskOf(set) === 1 << Shape.upper : maskOf(set) & TELLING));
}

function hasWideText(plan: Plan): boolean {
  return plan.kind === "text" ? !isAscii(plan.text) : "parts" in plan && plan.parts.some(hasWideText);
}

function isSelective(masks: readonly number[]): boolean {
  // Single shapes and blank lines are everywhere, and so are runs of small letters, blanks or punctuation.
  if (masks.length < 2 || masks.every((mask) => mask === EDGE)) return false;
  if (!masks.some((mask) => mask & (TELLING | EDGE))) return false;
  const shares = masks.map((mask) =>
    SHAPE_SHARES.reduce((sum, share, shape) => sum + ((mask >> shape) & 1) * share, 0),
  );
  return shares.some((_, at) => shares.slice(at, at + SHAPE_WINDOW).reduce((a, b) => a * b) < MAX_SHAPE_SHARE);
}

function and(plans: readonly Plan[]): Plan {
  if (plans.includes(NONE)) return NONE;
  let parts = plans.flatMap((plan) => (plan.kind === "and" ? plan.parts : plan === ALL ? [] : plan));
  if (parts.length < 2) return parts[0] ?? ALL;
  if (parts.some((part) => strengthOf(part) >= GOOD_TEXT_BYTES)) {
    parts = parts.filter((part) => strengthOf(part) >= TRIGRAM_BYTES);
  }
  if (parts.length > MAX_AND_PARTS) parts = parts.sort((a, b) => strengthOf(b) - strengthOf(a)).slice(0, MAX_AND_PARTS);
  return combine("and", parts, (part, other) => implies(other, part));
}

function or(plans: readonly Plan[]): Plan {
  if (plans.includes(ALL)) return ALL;
  const parts = plans.flatMap((plan) => (plan.kind === "or" ? plan.parts : plan === NONE ? [] : plan));
  return parts.length < 2 ? (parts[0] ?? NONE) : combine("or", parts, implies);
}

/** Leaves out each part that another one covers. The search for those is quadratic, so long lists are spared it. */
function combine(kind: "and" | "or", parts: Plan[], isCovered: (part: Plan, other: Plan) => boolean): Plan {
  if (parts.length > 4 * MAX_PRODUCT) return { kind, parts };
  let kept: Plan[] = [];
  for (const part of parts) {
    if (!kept.some((other) => isCovered(part, other))) kept = [...kept.filter((old) => !isCovered(old, part)), part];
  }
  return kept.length === 1 ? (kept[0] as Plan) : { kind, parts: kept };
}

/** True only if text that meets `given` meets `plan` too. */
function implies(given: Plan, plan: Plan): boolean {
  if (given.kind === "text") {
    if (plan.kind === "text") return given.text.includes(plan.text);
  } else if (given.kind === "stretch" && plan.kind === "stretch") {
    return given.length >= plan.length && (given.of === "word" || plan.of === "line");
  } else if (given.kind === "shape" && plan.kind === "shape") {
    return given.masks.some((_, at) => plan.masks.every((mask, index) => given.masks[at + index] === mask));
  }
  if (given.kind === "or" && given.parts.length <= MAX_PRODUCT) return given.parts.every((part) => implies(part, plan));
  return plan.kind === "or" && plan.parts.length <= MAX_PRODUCT && plan.parts.some((part) => implies(given, part));
}

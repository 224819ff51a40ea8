import { type ByteRun, ByteSet, shareOfByte, toByteRuns } from "../byte-run.js";
import type { Meter } from "../engine/meter.js";
import type { Need } from "../needs.js";
import { FirstOfScanner, LineEdgeScanner, RareByteScanner, type Scanner } from "./scanners.js";
import { GRAM_BYTES, GramScanner, MAX_GRAMS, ShiftOrScanner, SkipScanner, shiftOrWidth } from "./table-scanners.js";

/** Rough nanoseconds, per byte of text or per event. Only their ratios matter. */
const Cost = {
  automaton: 3,
  memchr: 0.04,
  memchrHit: 18,
  copy: 0.05,
  gram: 1.9,
  shiftOr: 0.55,
  probe: 1.1,
  surprise: 15,
  lineEdges: 0.55,
  candidate: 120,
} as const;

/** Bytes that stand together in a pattern do so in text far more often than by chance. */
const AFFINITY = 2;
/** How much of a long run is searched for the best place to scan. */
const MAX_OFFSET = 32;

interface Option {
  readonly cost: number;
  build(meter: Meter): Scanner;
}

interface Choice extends Option {
  readonly runs: readonly ByteRun[];
}

/** The cheapest scanner for something that every match holds, unless running the automaton on all text is cheaper. */
export function chooseScanner(need: Need, meter: Meter): Scanner | undefined {
  const choice = choose(need);
  return choice && choice.cost < Cost.automaton ? choice.build(meter) : undefined;
}

/** A scanner for any of these runs, if there are not too many. */
export function scannerFor(runs: readonly ByteRun[], meter: Meter): Scanner | undefined {
  const option = optionFor(runs);
  return option && option.cost < Cost.automaton ? option.build(meter) : undefined;
}

/** A scanner for a run that is rare enough to stop at each time. */
export function scannerIfRare(run: ByteRun, meter: Meter): Scanner | undefined {
  return rateOf(run) * Cost.candidate < Cost.automaton ? scannerFor([run], meter) : undefined;
}

function choose(need: Need): Choice | undefined {
  if (need.kind === "run") return cheapest(toByteRuns(need.run).map((run) => choiceOf([run])));
  if (need.kind === "and") return cheapest(need.parts.map(choose));
  if (need.parts.length > MAX_GRAMS) return undefined;
  const choices = need.parts.map(choose);
  return choices.every((choice) => choice !== undefined) ? choiceOf(choices.flatMap(({ runs }) => runs)) : undefined;
}

function choiceOf(runs: readonly ByteRun[]): Choice | undefined {
  const option = optionFor(runs);
  const rate = runs.reduce((sum, run) => sum + rateOf(run), 0);
  return option && { runs, build: option.build, cost: option.cost + Math.min(2, rate * Cost.candidate) };
}

function optionFor(runs: readonly ByteRun[]): Option | undefined {
  if (runs.length > MAX_GRAMS) return undefined;
  const apart = runs.map((run) => cheapest([rareByteOption(run), lineEdgeOption(run), skipOption(run, runs.length)]));
  const together = apart.every((option) => option !== undefined) ? firstOf(apart) : undefined;
  return together && together.cost < 4 * Cost.memchr
    ? together
    : cheapest([together, gramOption(runs), shiftOrOption(runs)]);
}

function cheapest<Found extends Option>(options: readonly (Found | undefined)[]): Found | undefined {
  return options.reduce((best, option) => (option && (!best || option.cost < best.cost) ? option : best), undefined);
}

function firstOf(options: readonly Option[]): Option {
  if (options.length === 1) return options[0] as Option;
  return {
    cost: options.reduce((sum, { cost }) => sum + cost, 0),
    build: (meter) => new FirstOfScanner(options.map((option) => option.build(meter))),
  };
}

/** The expected occurrences per byte of text. */
function rateOf({ sets, opensLine, closesLine }: ByteRun): number {
  return shareOf(sets, 0, sets.length) * (opensLine || closesLine ? 0.1 : 1);
}

function shareOf(sets: readonly ByteSet[], start: number, end: number): number {
  let product = 1;
  for (let index = start; index < end && index < sets.length; index++) {
    const set = sets[index] as ByteSet;
    if (index === start) product = set.share;
    else if (set === sets[index - 1] && isLarge(set)) product *= Math.max(0.5, set.share);
    else product *= isLarge(set) ? set.share : Math.min(1, AFFINITY * set.share);
  }
  return product;
}

function isLarge(set: ByteSet): boolean {
  return set.members.length > 4;
}

function rareByteOption(run: ByteRun): Option | undefined {
  let offset = -1;
  let least = Infinity;
  run.sets.forEach(({ members, share }, index) => {
    const cost = members.length * Cost.memchr + share * Cost.memchrHit;
    if (cost < least) [least, offset] = [cost, index];
  });
  const options = run.sets[offset]?.members.map((byte) => ({
    cost: Cost.memchr + shareOfByte(byte) * Cost.memchrHit,
    build: (meter: Meter) => new RareByteScanner(run, offset, byte, meter),
  }));
  return options && firstOf(options);
}

function lineEdgeOption(run: ByteRun): Option | undefined {
  if (Number(run.opensLine) + Number(run.closesLine) + Math.min(1, run.sets.length) < 2) return undefined;
  return { cost: Cost.lineEdges, build: (meter) => new LineEdgeScanner(run, meter) };
}

/** Only for a run with a large set: any other has a rare byte or rare grams. */
function skipOption(run: ByteRun, runCount: number): Option | undefined {
  if (!run.sets.some(isLarge)) return undefined;
  const sets = [...new Set(run.sets)];
  const union = sets.length === 1 ? (sets[0] as ByteSet) : new ByteSet(sets.flatMap(({ members }) => members));
  const { share } = union;
  const stretch = share / (1 - share);
  const perJump = Cost.probe * (1 + stretch) + Math.min(0.5, share) * Cost.surprise;
  return {
    cost: runCount * Cost.copy + perJump / Math.max(1, run.sets.length - stretch),
    build: (meter) => new SkipScanner(run, union, meter),
  };
}

function shiftOrOption(runs: readonly ByteRun[]): Option | undefined {
  const width = shiftOrWidth(runs.length);
  if (width < 2 || runs.some(({ sets }) => sets.length === 0)) return undefined;
  const pieces = runs.map(({ sets }) => {
    const starts = sets.slice(0, Math.min(MAX_OFFSET, Math.max(1, sets.length - width + 1)));
    return rarestWindow(
      starts.map((_, at) => shareOf(sets, at, at + width)),
      1,
    );
  });
  const offsets = pieces.map(({ offset }) => offset);
  const falseFinds = runs.reduce((sum, run, index) => sum + (pieces[index]?.share ?? 0) - rateOf(run), 0);
  return {
    cost: Cost.copy + Cost.shiftOr + falseFinds * 2 * Cost.surprise,
    build: (meter) => new ShiftOrScanner(runs, offsets, meter),
  };
}

function gramOption(runs: readonly ByteRun[]): Option | undefined {
  const shortest = Math.min(...runs.map(({ sets }) => sets.length));
  if (shortest === 0 || runs.length === 0) return undefined;
  const shares = runs.map(({ sets }) => sets.slice(0, MAX_OFFSET).map((_, at) => shareOf(sets, at, at + GRAM_BYTES)));
  const widest = Math.min(shortest, Math.floor(MAX_GRAMS / runs.length));
  const strides = [widest, widest - 1, widest - 2].filter((stride) => stride > 0);
  return cheapest(
    strides.map((stride) => {
      const windows = shares.map((grams) => rarestWindow(grams, stride));
      const hits = windows.reduce((sum, { share }) => sum + share, 0);
      const offsets = windows.map(({ offset }) => offset);
      return {
        cost: Cost.copy + (Cost.gram + hits * 2 * Cost.surprise) / stride,
        build: (meter: Meter) => new GramScanner(runs, offsets, stride, meter),
      };
    }),
  );
}

function rarestWindow(shares: readonly number[], size: number): { offset: number; share: number } {
  let best = { offset: 0, share: Infinity };
  let share = 0;
  for (let at = 0; at < shares.length; at++) {
    share += (shares[at] as number) - (at >= size ? (shares[at - size] as number) : 0);
    if (at >= size - 1 && share < best.share) best = { offset: at - size + 1, share };
  }
  return best;
}

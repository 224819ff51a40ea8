import type { Instruction } from "./program.js";

/** The lines that can affect a script's output, counted from 1. */
export interface Window {
  /** -1 when only the last line can. */
  readonly first: number;
  readonly last: number;
}

export const EVERY_LINE: Window = { first: 1, last: Infinity };

/** Lets `sed -n 1,240p`, `sed 10q` and `sed -n '$p'` leave the rest of a file in the store. */
export function windowOf(program: readonly Instruction[], quiet: boolean): Window {
  if (program.some(({ name }) => "nNDbtT".includes(name))) return EVERY_LINE;
  const outermost: Instruction[] = [];
  for (let at = 0; at < program.length; at = program[at].name === "{" ? program[at].target : at + 1) {
    outermost.push(program[at]);
  }
  const quitsAt = quittingLine(program, outermost);
  // A deleted line can delay the start of a later range.
  if (!quiet || program.some(({ name }) => "dc".includes(name))) return { first: 1, last: quitsAt };
  if (outermost.every(({ from, to, negated }) => from?.type === "last" && !to && !negated)) {
    return { first: -1, last: Infinity };
  }
  const windows = outermost.map(selectedLines);
  return {
    first: windows.reduce((least, { first }) => Math.min(least, first), Infinity),
    last: Math.min(
      quitsAt,
      windows.reduce((most, { last }) => Math.max(most, last), 0),
    ),
  };
}

function selectedLines({ from, to, negated }: Instruction): Window {
  if (negated || from?.type !== "line") return EVERY_LINE;
  const first = Math.max(1, from.line);
  if (!to) return { first, last: first };
  if (to.type === "line") return { first, last: Math.max(first, to.line) };
  return { first, last: to.type === "following" ? first + to.count : Infinity };
}

/** The line of a `q` that is sure to be reached, as in `10q` and `10{p;q}`. */
function quittingLine(program: readonly Instruction[], outermost: readonly Instruction[]): number {
  const at = program.findIndex(({ name }) => "qQdc".includes(name));
  if (at < 0 || !"qQ".includes(program[at].name)) return Infinity;
  const quit = program[at];
  const blocks = program.slice(0, at).filter(({ name, target }) => name === "{" && target > at);
  const [guard, ...others] = [...blocks, quit].filter(({ from, negated }) => from || negated);
  if (!guard || others.length > 0 || guard.negated || guard.to || !outermost.includes(guard)) return Infinity;
  return guard.from?.type === "line" ? guard.from.line : Infinity;
}

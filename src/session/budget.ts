import { countNewlines } from "../bytes.js";
import { GrepfsError } from "../errors.js";

/** About 8,000 tokens. */
const DEFAULT_BUDGET = 30_000;
const STDERR_SHARE = 0.1;

export interface Output {
  readonly stdout: string;
  readonly stderr: string;
  readonly exitCode: number;
}

interface BudgetedOutput extends Output {
  readonly truncated: boolean;
}

/** Checks a `maxOutputChars` option. */
export function toBudget(maxOutputChars = DEFAULT_BUDGET): number {
  if (maxOutputChars >= 1) return maxOutputChars;
  throw new GrepfsError("invalid_input", "maxOutputChars must be a number of characters, 1 or more");
}

/** Cuts output to about `maxOutputChars` in all, at line ends. Each cut ends in a note on how to get the rest. */
export function withinBudget({ stdout, stderr, exitCode }: Output, maxOutputChars?: number): BudgetedOutput {
  const budget = toBudget(maxOutputChars);
  const errorRoom = Math.min(stderr.length, Math.max(Math.ceil(budget * STDERR_SHARE), budget - stdout.length));
  const shown = { stdout: cut(stdout, budget - errorRoom, "|"), stderr: cut(stderr, errorRoom, "2>&1 >/dev/null |") };
  return { ...shown, exitCode, truncated: stdout.length + stderr.length > budget };
}

/** One text for a tool that has no separate fields. */
export function printOutput({ stdout, stderr, exitCode }: Output): string {
  const parts = [stdout, stderr && `[stderr]\n${stderr}`, exitCode === 0 ? "" : `[exit code ${exitCode}]`];
  return (
    parts.reduce((text, part) => text + (part && /[^\n]/.test(text.slice(-1)) ? "\n" : "") + part) || "[no output]"
  );
}

function cut(text: string, room: number, pipe: string): string {
  if (text.length <= room) return text;
  const lines = countNewlines(text) + Number(!text.endsWith("\n"));
  const total = `${lines} ${lines === 1 ? "line" : "lines"}, ${Buffer.byteLength(text)} bytes`;
  const start = text.slice(0, room);
  const whole = start.slice(0, start.lastIndexOf("\n") + 1);
  const note = (shown: string, rest: string) =>
    `[cut after ${shown} of ${total} in all. Narrow the command, or get the rest with: { COMMAND; } ${pipe} ${rest}]\n`;
  if (whole !== "") {
    const count = countNewlines(whole);
    return whole + note(`line ${count}`, `tail -n +${count + 1}`);
  }
  const part = start.replace(/\p{Surrogate}$/u, "");
  const bytes = Buffer.byteLength(part);
  return `${part}\n${note(`byte ${bytes}`, `tail -c +${bytes + 1}`)}`;
}

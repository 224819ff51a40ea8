import { type Output, withinBudget } from "../session/budget.js";

/** More than a terminal's scrollback holds. */
const SCREEN_BUDGET = 1_000_000;
const CLEAR_SCREEN = "\x1b[H\x1b[2J\x1b[3J";
const RESET = "\x1b[0m";
/** Bold and the text colours that show on any background. grep follows each with "erase to the end of the line". */
const COLOUR_OR_CONTROL = /(\x1b\[(?:(?:0?[01]|22|[39][1-6]|39);?){0,4}m)(?:\x1b\[K)?|(\r?\n|\t)|\p{Cc}/gu;

/** Keeps a file's name from moving the cursor or faking a line. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

export function promptAt(cwd: string): string {
  return `grepfs:${printable(cwd)}$ `;
}

/** A script's output for a remote terminal. Plain colours pass, and any other control character is spelt out. */
export function forScreen(script: string, output: Output): Output {
  if (script.trim() === "clear") return { stdout: CLEAR_SCREEN, stderr: "", exitCode: output.exitCode };
  const { stdout, stderr, exitCode } = withinBudget(output, SCREEN_BUDGET);
  return { stdout: harmless(stdout), stderr: harmless(stderr), exitCode };
}

/** Ends in a newline, since drawing the next prompt clears the line that it is on. */
function harmless(text: string): string {
  const shown = text.replace(COLOUR_OR_CONTROL, (found, colour, space) => colour ?? space ?? printable(found));
  if (shown === "") return "";
  return `${shown.replace(/\n$/, "")}${shown.includes("\x1b") ? RESET : ""}\n`;
}

import { invalid } from "../../../../errors.js";

const WHO: Record<string, number> = { u: 0o4700, g: 0o2070, o: 0o1007, a: 0o7777 };
const WHAT: Record<string, number> = { r: 0o444, w: 0o222, x: 0o111, X: 0o111, s: 0o6000, t: 0o1000 };
const CLAUSE = /^([ugoa]*)((?:[-+=][rwxXst]*)+)$/;

/** The argument of -perm: exactly MODE, all of -MODE, or any of /MODE. */
export function parsePermissions(text: string): (mode: number) => boolean {
  const bits = parseMode(text.replace(/^[-/]/, ""));
  if (bits === undefined) throw invalid(`invalid mode ‘${text}’`);
  if (text.startsWith("-")) return (mode) => (mode & bits) === bits;
  return text.startsWith("/") ? (mode) => bits === 0 || (mode & bits) !== 0 : (mode) => mode === bits;
}

function parseMode(text: string): number | undefined {
  if (/^0*[0-7]{1,4}$/.test(text)) return Number.parseInt(text, 8);
  let mode = 0;
  for (const clause of text.split(",")) {
    const [, who, changes] = CLAUSE.exec(clause) ?? [];
    if (!changes) return undefined;
    const scope = bitsOf(who || "a", WHO);
    for (const [, operator, what] of changes.matchAll(/([-+=])(\w*)/g)) {
      const bits = scope & bitsOf(what, WHAT);
      mode = operator === "-" ? mode & ~bits : (operator === "=" ? mode & ~scope : mode) | bits;
    }
  }
  return mode;
}

function bitsOf(letters: string, table: Record<string, number>): number {
  return [...letters].reduce((bits, letter) => bits | table[letter], 0);
}

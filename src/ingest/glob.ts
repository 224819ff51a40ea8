import picomatch from "picomatch";
import { invalid, messageOf } from "../errors.js";
import { isWithin } from "../tree/paths.js";
import { checkStrings, show } from "./checks.js";

const WILDCARD = /[*?]/;
const BACKUP_NAME =
  /\/(?:#([^/]+)#|\.([^/]+)\.(?:sw[a-p]|un~)|([^/]+?)(?:\.~\d+~|~|\.(?:bak|backup|old|orig|rej|save)))$/i;

/** The file that an editor or a merge made this copy of, or else `path` itself. */
export function originalOf(path: string): string {
  return path.replace(BACKUP_NAME, "/$1$2$3");
}

/** An operator's pattern, tested against absolute paths. Naming a folder covers everything under it. */
export class Glob {
  private readonly exact: RegExp;
  private readonly loose: RegExp;
  /** The folder that holds every match. */
  private readonly base: string;

  constructor(
    readonly text: string,
    what: string,
  ) {
    const written = text.trim().normalize();
    const names = written.split("/").filter((name) => name !== "" && name !== ".");
    if (written === "") throw invalid(`${what} is empty: "**" covers every file`);
    if (written.startsWith("!")) throw invalid(`${what} cannot be negated, as in ${show(text)}: list what it covers`);
    if (names.includes("..")) throw invalid(`${what} holds "..": write ${show(text)} from the root of the source`);
    const pattern = names.join("/") || "**";
    const namesFolder = written.endsWith("/") || !WILDCARD.test(names.at(-1) ?? "");
    const anyDepth = !written.includes("/") && WILDCARD.test(written) ? "**/" : "";
    try {
      this.exact = compile(readings(pattern, namesFolder), "s");
      this.loose = compile(readings(anyDepth + pattern.replaceAll("\\", "/"), true).flatMap(withSlipsMended), "is");
    } catch (error) {
      throw invalid(`${what} is not a valid glob: ${show(text)} (${messageOf(error)})`);
    }
    this.base = `/${picomatch.scan(pattern).base}`;
  }

  /** The reading for anything that opens a file up. */
  matches(path: string): boolean {
    return this.exact.test(path.slice(1).normalize());
  }

  /**
   * Also what the pattern may have meant: another letter case, `\` for `/`, `a/*` for `a/**`, `*.x` at any depth, and
   * a file's backups.
   */
  mayMean(path: string): boolean {
    const original = originalOf(path);
    if (original !== path && this.mayMean(original)) return true;
    return this.matches(path) || this.loose.test(path.slice(1).normalize());
  }

  /** Whether the pattern spells out its way into `folder`. */
  leadsInto(folder: string): boolean {
    return isWithin(this.base, folder);
  }
}

/** Names such as `[id]` and `(admin)` are common, so a pattern is also read with only `*` special. */
function readings(pattern: string, withContents: boolean): string[] {
  const both = [pattern, pattern.replace(/[()[\]{}?|+@!"$^]/g, "\\$&")];
  return [...new Set(withContents ? both.flatMap((reading) => [reading, `${reading}/**`]) : both)];
}

/** In other tools `a/**.x` reaches any depth, and in prose `{a, b}` has no name that starts with a space. */
function withSlipsMended(pattern: string): string[] {
  const mended = pattern
    .replace(/(^|\/)\*\*(?=[^/*])/g, "$1**/*")
    .replace(/\{[^{}]*\}/g, (list) => list.replace(/ *([{,}]) */g, "$1"));
  return mended === pattern ? [pattern] : [pattern, mended];
}

function compile(patterns: readonly string[], flags: string): RegExp {
  const options = { dot: true, windows: false, fastpaths: false };
  return new RegExp(patterns.map((pattern) => picomatch.makeRe(pattern, options).source).join("|"), flags);
}

export function globsOf(patterns: unknown, what: string): Glob[] {
  return checkStrings(patterns, what).map((pattern) => new Glob(pattern, `a pattern in ${what}`));
}

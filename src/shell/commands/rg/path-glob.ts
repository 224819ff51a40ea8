import { invalid } from "../../../errors.js";
import { compileGlob } from "../../glob.js";

type Test = (text: string) => boolean;

const MAX_ALTERNATIVES = 1024;
const TOKEN = /\\.|\[[!^]?\]?[^\]]*\]|./gs;

/** ripgrep's globs: `{a,b}` gives alternatives, wildcards stop at `/`, and a whole part `**` is any number of folders. */
export function compilePathGlob(glob: string, ignoreCase: boolean): (path: string, name: string) => boolean {
  const tests = expandBraces(glob).map((alternative) => {
    // `a/**` is what lies inside `a`, and not `a` itself.
    const parts = alternative.replace(/(?<=(?:^|\/)\*\*)$/, "/*").split("/");
    const partTests = parts.map((part) => (part === "**" ? undefined : compileGlob(part, { ignoreCase })));
    const last = partTests.at(-1) as Test;
    // Files come folder by folder, and for names that pass the last test, only the folder can change the answer.
    let folder: string | undefined;
    let answer = false;
    return (path: string, name: string) => {
      if (!last(name)) return false;
      const parent = path.slice(0, -name.length);
      if (parent !== folder) [folder, answer] = [parent, matchesParts(partTests, path.split("/"))];
      return answer;
    };
  });
  return (path, name) => tests.some((test) => test(path, name));
}

/** A glob with no `/`, for one name. */
export function compileNameGlob(glob: string, ignoreCase: boolean): Test {
  const tests = expandBraces(glob).map((alternative) => compileGlob(alternative, { ignoreCase }));
  return tests.length === 1 ? tests[0] : (name) => tests.some((test) => test(name));
}

/** At least the length of a glob with its braces written out, found without doing so. */
export function expandedLength(glob: string): number {
  return glob.length * (glob.includes("{") ? Math.min(2 ** (glob.split(",").length - 1), MAX_ALTERNATIVES) : 1);
}

/** An undefined test is `**`. Only the latest one ever needs to take another name. */
function matchesParts(tests: readonly (Test | undefined)[], names: readonly string[]): boolean {
  let next = 0;
  let retry: { next: number; at: number } | undefined;
  for (let at = 0; at < names.length; ) {
    if (next < tests.length && !tests[next]) retry = { next: ++next, at };
    else if (tests[next]?.(names[at])) {
      next++;
      at++;
    } else if (retry) {
      next = retry.next;
      at = ++retry.at;
    } else return false;
  }
  return next === tests.length;
}

function expandBraces(glob: string): string[] {
  const bad = (reason: string) => invalid(`error parsing glob '${glob}': ${reason}`);
  const open: { before: string[]; choices: string[] }[] = [];
  let current = [""];
  for (const [token] of glob.matchAll(TOKEN)) {
    const group = open.at(-1);
    if (token === "[") throw bad("unclosed character class; missing ']'");
    if (token === "\\") throw bad("dangling '\\'");
    if (token === "{") {
      open.push({ before: current, choices: [] });
      current = [""];
    } else if (token === "," && group) {
      group.choices.push(...current);
      current = [""];
    } else if (token === "}") {
      if (!group) throw bad("unopened alternate group; missing '{'");
      open.pop();
      const choices = [...group.choices, ...current];
      if (group.before.length * choices.length > MAX_ALTERNATIVES) throw bad(`over ${MAX_ALTERNATIVES} alternatives`);
      current = group.before.flatMap((start) => choices.map((choice) => start + choice));
    } else current = current.map((start) => start + token);
  }
  if (open.length > 0) throw bad("unclosed alternate group; missing '}'");
  return current;
}

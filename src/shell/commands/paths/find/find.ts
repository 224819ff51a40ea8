import type { Entry, FileEntry } from "../../../../tree/entry.js";
import { isDocument, type Soon } from "../../../files.js";
import type { Command } from "../../../invocation.js";
import { type Verdict, walk } from "../../../walk.js";
import { printKeptListing } from "../listing.js";
import { isWorthPrefetching, Lookahead } from "../lookahead.js";
import { andThen, isUnmeasured, measure } from "../metadata.js";
import { compileExpression, type Expression, type Primary, Search, type Test, type Visit } from "./expression.js";
import { ExpressionParser, startsExpression } from "./parse.js";

const HELP = `Usage: find [PATH]... [EXPRESSION]
Operators  ( )  ! -not  -a  -o  ,
Options    -maxdepth N  -mindepth N  -depth  -daystart  -regextype TYPE
Tests      -name -iname -path -ipath GLOB  -regex -iregex PATTERN  -type f|d
           -size [+-]N[ckMG]  -empty  -perm [-/]MODE  -executable
           -mtime -mmin [+-]N  -newer FILE  -newermt DATE
Actions    -print  -print0  -printf FORMAT  -ls  -prune  -quit
           -exec COMMAND {} +  -exec COMMAND {} \\;  -execdir
`;

/** They choose how to follow links and how to optimise, and there is nothing to choose here. */
const LEADING_OPTION = /^-(?:[HLP]|O\d+|-)$/;
const VISITS_PER_PAUSE = 256;

export const find: Command = async (call) => {
  if (printKeptListing(call)) return 0;
  const words = [...call.args];
  while (LEADING_OPTION.test(words[0])) words.shift();
  const split = words.findIndex(startsExpression);
  const paths = words.splice(0, split < 0 ? words.length : split);
  if (words[0] === "--help" || words[0] === "-help") {
    call.write(HELP);
    return 0;
  }
  const search = new Search(call);
  const expression = await new ExpressionParser(words, search).parse();
  const hasWarned = call.stderr !== "" || call.stdout !== "";
  for (const path of paths.length > 0 ? paths : ["."]) {
    const root = await call.files.lookup(path);
    if (hasWarned || typeof root === "string" || !isDocument(root) || path.includes("..")) search.isRepeatable = false;
    if (typeof root === "string") {
      search.flush?.();
      call.warnOfPath(path, root, `‘${path}’`);
      search.failed = true;
    } else if (!(await traverse(search, root, path, withFetching(expression, search, root, path)))) break;
  }
  search.flush?.();
  for (const finish of search.finishers) await finish();
  return search.failed ? 1 : 0;
};

/** Resolves to false after -quit. */
function traverse(search: Search, root: Entry, start: string, test: Test): Promise<boolean> {
  const { call, minDepth, maxDepth, contentsFirst } = search;

  const evaluate = (entry: Entry, path: string, depth: number): Soon<Verdict> => {
    const visit: Visit = { entry, path, depth, start, verdict: depth < maxDepth ? undefined : "skip" };
    const result = depth < minDepth || test(visit);
    if (typeof result !== "boolean") return result.then(() => visit.verdict);
    return ++search.visits % VISITS_PER_PAUSE === 0
      ? andThen(call.deadline.pause(), () => visit.verdict)
      : visit.verdict;
  };
  if (!contentsFirst) return walk(call.files, root, start, { enter: evaluate });
  return walk(call.files, root, start, {
    enter: (entry, path, depth) =>
      entry.kind === "directory" && depth < maxDepth ? undefined : evaluate(entry, path, depth),
    leave: evaluate,
  });
}

/**
 * Compiles the expression so that sizes and content arrive in batches. The first time that a primary needs either, a
 * rehearsal with no actions finds the files that will get as far.
 */
function withFetching(expression: Expression, search: Search, root: Entry, start: string): Test {
  const { files } = search.call;
  return compileExpression(expression, (primary) => {
    const { test, needs } = primary;
    if (!needs) return test;
    const isWanted = (entry: Entry): entry is FileEntry =>
      needs === "size" ? isUnmeasured(entry) : entry.kind === "file" && isWorthPrefetching(entry);
    let lookahead: Lookahead | undefined;
    const fetchAndTest = async (visit: Visit, file: FileEntry) => {
      lookahead ??= new Lookahead(
        (await rehearse(expression, primary, search, root, start)).filter(isWanted),
        (batch) => (needs === "size" ? files.measure(batch) : files.read(batch)),
      );
      await lookahead.reach(file);
      if (needs === "size") await measure(files, [file]);
      return test(visit);
    };
    return (visit) => (isWanted(visit.entry) ? fetchAndTest(visit, visit.entry) : test(visit));
  });
}

/** The entries that reach `goal` if every action succeeds, and so does every test of a size that is not yet known. */
async function rehearse(expression: Expression, goal: Primary, search: Search, root: Entry, start: string) {
  const reached: Entry[] = [];
  const test = compileExpression(expression, (primary) => (visit) => {
    if (primary === goal) reached.push(visit.entry);
    const result = primary.isAction || (primary.needs === "size" && isUnmeasured(visit.entry)) || primary.test(visit);
    // A guess must not end the rehearsal.
    if (visit.verdict === "stop") visit.verdict = visit.depth < search.maxDepth ? undefined : "skip";
    return result;
  });
  await traverse(search, root, start, test);
  return reached;
}

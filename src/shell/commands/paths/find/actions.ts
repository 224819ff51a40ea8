import { type Bytes, toBytes } from "../../../../bytes.js";
import { invalid } from "../../../../errors.js";
import { PROBLEMS, problemOf } from "../../../fs/errno.js";
import { writeFile } from "../../../outputs.js";
import { readsContent, runChild } from "../child.js";
import { type Listing, printListing } from "../listing.js";
import { andThen, isWritable } from "../metadata.js";
import type { Primary, PrimaryParser, Search, Visit, Words } from "./expression.js";
import { compileFormat, type Format, LAST_PART, listingFormat } from "./printf.js";

type Write = (bytes: Bytes) => void;

/** Bounds what is held back before the output limit sees it. */
const MAX_HELD_PATHS = 1 << 20;

/** As the only action, it has no other output to keep in step with, and prints many paths at once. */
export function print(search: Search, end: string): Primary {
  let held: Listing = { paths: [], entries: [] };
  const flush = () => {
    printListing(search.call, held, end, search.isRepeatable);
    held = { paths: [], entries: [] };
  };
  search.flush = flush;
  const test = ({ path, entry }: Visit) => {
    if (search.actions > 1) search.call.write(toBytes(path) + end);
    else {
      held.paths.push(path);
      if (held.entries.push(entry) < MAX_HELD_PATHS) return true;
      search.isRepeatable = false;
      flush();
    }
    return true;
  };
  return { isAction: true, test };
}

function printFormat({ render, usesSize }: Format, write: Write): Primary {
  const emit = (bytes: Bytes) => {
    write(bytes);
    return true;
  };
  return { isAction: true, needs: usesSize ? "size" : undefined, test: (visit) => andThen(render(visit), emit) };
}

/** For -fprint and its kin, which can write only in scratch space. */
function printToFile(formatOf: (words: Words, search: Search) => Format): PrimaryParser {
  return async (words, search) => {
    const { call } = search;
    const path = words.take();
    const format = formatOf(words, search);
    if (path === "/dev/stdout") return printFormat(format, (bytes) => call.write(bytes));
    let content = "";
    const save = async (mode: "replace" | "append") => {
      const problem = await writeFile(call, path, content, mode);
      if (problem) throw invalid(`‘${path}’: ${problem}`);
    };
    await save("replace");
    search.finishers.push(() => save("append"));
    return printFormat(format, (bytes) => {
      content += bytes;
      if (content.length > call.host.run.outputBytes) throw invalid(`‘${path}’: ${PROBLEMS.ENOSPC}`);
    });
  };
}

const remove: PrimaryParser = (_, search) => {
  const { call } = search;
  search.contentsFirst = true;
  const whyNot = async ({ entry }: Visit) => {
    if (!isWritable(entry)) return PROBLEMS.EROFS;
    if (entry.kind === "directory" && (await call.files.children(entry)).length > 0) return "Directory not empty";
    return call.files.fs
      .rm(entry.path, { recursive: true })
      .catch((error) => problemOf(error) ?? Promise.reject(error));
  };
  const test = async (visit: Visit) => {
    const problem = visit.path === "." ? undefined : await whyNot(visit);
    if (!problem) return true;
    call.warn(`cannot delete ‘${visit.path}’: ${problem}`);
    search.failed = true;
    return false;
  };
  return { isAction: true, test };
};

/** Where a command runs for one file, and what it calls that file. */
interface Target {
  readonly cwd: string | undefined;
  readonly path: string;
}

const execute: PrimaryParser = ({ name, take }, search) => {
  const { call } = search;
  const template: string[] = [];
  let end = take();
  for (; end !== ";" && !(end === "+" && template.at(-1)?.includes("{}")); end = take()) template.push(end);
  if (template.length === 0) throw invalid(`invalid argument \`;' to \`${name}'`);

  const targetOf = ({ path }: Visit): Target => {
    if (name === "-exec") return { cwd: undefined, path };
    const last = LAST_PART.exec(path)?.[0] ?? path;
    return { cwd: call.files.resolve(path.slice(0, -last.length)), path: last.startsWith("/") ? last : `./${last}` };
  };
  const run = async (argv: string[], cwd: string | undefined) =>
    (await runChild(call, argv, { shownName: `‘${argv[0]}’`, cwd })) === 0;
  if (end === "+") return executeInBatches(name, template, search, targetOf, run);
  return {
    isAction: true,
    needs: readsContent(template) ? "content" : undefined,
    test: (visit) => {
      const { cwd, path } = targetOf(visit);
      return run(
        template.map((word) => word.split("{}").join(path)),
        cwd,
      );
    },
  };
};

/** One command takes every path, or under -execdir every path of one directory. */
function executeInBatches(
  name: string,
  template: readonly string[],
  search: Search,
  targetOf: (visit: Visit) => Target,
  run: (argv: string[], cwd: string | undefined) => Promise<boolean>,
): Primary {
  const fixed = template.slice(0, -1);
  if (fixed.some((word) => word.includes("{}")))
    throw invalid(`Only one instance of {} is supported with ${name} ... +`);
  if (template.at(-1) !== "{}") {
    throw invalid(`In ‘${name} ... {} +’ the ‘{}’ must appear by itself, but you specified ‘${template.at(-1)}’`);
  }
  const commands = new Map<string | undefined, Listing>();
  search.finishers.push(async () => {
    for (const [cwd, { paths, entries }] of commands) {
      if (cwd === undefined) search.call.files.expect(paths, entries);
      if (!(await run(fixed.concat(paths), cwd))) search.failed = true;
    }
  });
  const test = (visit: Visit) => {
    const { cwd, path } = targetOf(visit);
    const listing = commands.get(cwd) ?? { paths: [], entries: [] };
    if (listing.paths.push(path) === 1) commands.set(cwd, listing);
    listing.entries.push(visit.entry);
    return true;
  };
  return { isAction: true, test };
}

const ask: PrimaryParser = ({ name }) => {
  throw invalid(`${name} needs a terminal: use ${name.replace("ok", "exec")}`);
};

function giveVerdict(verdict: "skip" | "stop"): PrimaryParser {
  const test = (visit: Visit) => {
    visit.verdict = verdict;
    return true;
  };
  return () => ({ test });
}

export const ACTIONS: Record<string, PrimaryParser> = {
  "-print": (_, search) => print(search, "\n"),
  "-print0": (_, search) => print(search, "\0"),
  "-printf": ({ take }, { call }) => printFormat(compileFormat(take(), call), (bytes) => call.write(bytes)),
  "-ls": (_, { call }) => printFormat(listingFormat(call), (bytes) => call.write(bytes)),
  "-fprint": printToFile((_, { call }) => compileFormat("%p\n", call)),
  "-fprint0": printToFile((_, { call }) => compileFormat("%p\0", call)),
  "-fprintf": printToFile(({ take }, { call }) => compileFormat(take(), call)),
  "-fls": printToFile((_, { call }) => listingFormat(call)),
  "-exec": execute,
  "-execdir": execute,
  "-ok": ask,
  "-okdir": ask,
  "-delete": remove,
  "-prune": giveVerdict("skip"),
  "-quit": giveVerdict("stop"),
};

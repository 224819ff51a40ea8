import { toBytes, toText } from "../../../../bytes.js";
import { invalid } from "../../../../errors.js";
import type { DirectoryEntry, Entry } from "../../../../tree/entry.js";
import { compileGlob } from "../../../glob.js";
import type { Invocation } from "../../../invocation.js";
import { walk } from "../../../walk.js";

import { measure, sizeOf } from "../metadata.js";
import type { TreeOptions } from "./options.js";

/** An entry that the listing shows. */
export interface Node {
  readonly entry: Entry;
  children: Node[] | undefined;
  /** Under --du, a directory's includes those of the nodes under it. */
  size: number;
  /** Why a directory was not opened. */
  error: string | undefined;
}

export function showsSizes(given: TreeOptions): boolean {
  return given.lastOf("size", "human", "si", "sum") !== undefined;
}

export function nodeOf(entry: Entry): Node {
  return { entry, children: undefined, size: 0, error: undefined };
}

/** Chooses what to show under `root`, and in which order. */
export async function buildNodes(call: Invocation, root: DirectoryEntry, given: TreeOptions): Promise<Node> {
  const top = nodeOf(root);
  const directories = await select(call, top, given);
  if (showsSizes(given) || given.value("sort") === "size") {
    const nodes = [top, ...directories.flatMap(({ children }) => children ?? [])];
    await measure(
      call.files,
      nodes.map(({ entry }) => entry),
    );
    for (const node of nodes) node.size = sizeOf(node.entry);
  }
  const prunes = given.has("prune") && !given.has("directoriesOnly");
  const sums = given.has("sum");
  const isMatched = given.has("matchDirectories") ? matcherOf(given, "only") : undefined;
  const isKept = ({ entry, children, error }: Node) =>
    entry.kind === "file" || children?.length || error || isMatched?.(entry);
  const sort = sorterOf(call, given);
  // From the bottom up.
  for (const directory of directories.reverse()) {
    const children = (prunes ? directory.children?.filter(isKept) : directory.children) ?? [];
    if (sums) for (const child of children) directory.size += child.size;
    directory.children = sort(children);
  }
  return top;
}

/** Fills in the children of each directory that is opened, and returns those directories, parents first. */
async function select(call: Invocation, top: Node, given: TreeOptions): Promise<Node[]> {
  const maxDepth = Number.parseInt(given.value("level") ?? "", 10) || Infinity;
  const fileLimit = Number(given.value("fileLimit")) || Infinity;
  const [all, directoriesOnly, matchesDirectories] = [
    given.has("all"),
    given.has("directoriesOnly"),
    given.has("matchDirectories"),
  ];
  const isIgnored = matcherOf(given, "ignore");
  const isWanted = matcherOf(given, "only");
  const isIgnoredByGit = given.has("gitignore") ? await gitignoreOf(call, top.entry) : undefined;
  const opened: Node[] = [];
  const pending = [{ node: top, depth: 0 }];
  for (const { node, depth } of pending) {
    const showsAnyFile = !isWanted || (matchesDirectories && depth > 0 && isWanted(node.entry));
    const children: Node[] = [];
    for (const entry of await call.files.children(node.entry as DirectoryEntry)) {
      if ((!all && entry.name.startsWith(".")) || isIgnored?.(entry) || isIgnoredByGit?.(entry)) continue;
      if (entry.kind === "directory" || (!directoriesOnly && (showsAnyFile || isWanted(entry))))
        children.push(nodeOf(entry));
    }
    if (children.length > fileLimit) {
      node.error = `${children.length} entries exceeds filelimit, not opening dir`;
      continue;
    }
    node.children = children;
    opened.push(node);
    if (depth + 1 === maxDepth) continue;
    for (const child of children) if (child.entry.kind === "directory") pending.push({ node: child, depth: depth + 1 });
    call.deadline.check();
  }
  return opened;
}

/** `|` separates globs, and one that ends in a slash matches only directories. */
function matcherOf(given: TreeOptions, option: "only" | "ignore"): ((entry: Entry) => boolean) | undefined {
  const ignoreCase = given.has("ignoreCase");
  const tests = given
    .values(option)
    .flatMap((pattern) => pattern.split("|"))
    .map((glob) => ({
      matches: compileGlob(glob.replace(/\/$/, ""), { ignoreCase }),
      takesFiles: !glob.endsWith("/"),
    }));
  if (tests.length === 0) return undefined;
  return ({ kind, name }) =>
    tests.some(({ matches, takesFiles }) => (takesFiles || kind === "directory") && matches(name));
}

async function gitignoreOf({ files }: Invocation, root: Entry): Promise<(entry: Entry) => boolean> {
  const { default: ignore } = await import("ignore");
  const found: (Entry & { kind: "file" })[] = [];
  await walk(files, root, "", {
    enter: (entry) => void (entry.kind === "file" && entry.name === ".gitignore" && found.push(entry)),
  });
  const scopes = (await files.contents(found)).map((content, place) => ({
    prefix: found[place].path.slice(0, -".gitignore".length),
    patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(toText(content)),
  }));
  return ({ kind, path }) =>
    scopes.some(
      ({ prefix, patterns }) =>
        path.startsWith(prefix) && patterns.ignores(path.slice(prefix.length) + (kind === "file" ? "" : "/")),
    );
}

function sorterOf({ files }: Invocation, given: TreeOptions): (nodes: Node[]) => Node[] {
  const byTime = (a: Node, b: Node) =>
    Math.floor(files.mtime(a.entry) / 1000) - Math.floor(files.mtime(b.entry) / 1000);
  // As strverscmp, unlike ls -v: by bytes, except that a longer number is a larger one.
  const versionOf = ({ entry }: Node) =>
    toBytes(entry.name).replace(/(?<!\d)[1-9]\d*/g, (digits) => `1${String.fromCharCode(digits.length)}${digits}`);
  const orders = new Map<string, ((a: Node, b: Node) => number) | undefined>([
    ["name", undefined],
    ["version", (a, b) => Number(versionOf(a) > versionOf(b)) - Number(versionOf(a) < versionOf(b))],
    ["size", (a, b) => b.size - a.size],
    ["mtime", byTime],
    ["ctime", byTime],
  ]);
  const last = given.lastOf("sort", "byVersion", "byTime", "unsorted");
  if (last === "unsorted") return (nodes) => nodes;
  const order = last === "byVersion" ? "version" : last === "byTime" ? "mtime" : (given.value("sort") ?? "name");
  if (!orders.has(order)) throw invalid(`Sort type '${order}' not valid, should be one of: ${[...orders.keys()]}`);
  const compare = orders.get(order);
  const reverse = given.has("reverse");
  const first = given.lastOf("directoriesFirst", "filesFirst");
  const isLate = ({ entry }: Node) => Number((entry.kind === "file") === (first === "directoriesFirst"));
  return (nodes) => {
    if (compare) nodes.sort(compare);
    if (reverse) nodes.reverse();
    return first ? nodes.sort((a, b) => isLate(a) - isLate(b)) : nodes;
  };
}

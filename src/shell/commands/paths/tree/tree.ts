import type { Command } from "../../../invocation.js";
import { hintFor } from "../../../suggestions.js";
import { buildNodes, type Node, nodeOf } from "./nodes.js";
import { parseOptions } from "./options.js";
import { printJson, printText, type Report, type Top } from "./print.js";

const HELP = `Usage: tree [OPTION]... [DIRECTORY]...
  -L N            descend only N levels
  -d, -a          directories only; names that start with a dot too
  -P, -I GLOBS    only, or all but, the names that match, as in '*.md|*.mdx'
  --prune         leave out directories that end up empty
  -f, -i, -F      full paths; no indentation; mark directories with /
  -s, -h, -D      show sizes; readable sizes; times
  -J              print JSON
Also -gpqrtuvNQU, --charset, --dirsfirst, --du, --filelimit, --gitignore, --ignore-case, --noreport and --sort.
`;

export const tree: Command = async (call) => {
  const given = parseOptions(call.args);
  if (given.has("help")) {
    call.write(HELP);
    return 0;
  }
  const report: Report = { directories: 0, files: 0, size: 0 };
  let failed = false;
  const count = (node: Node): void => {
    for (const child of node.children ?? []) {
      if (child.entry.kind === "file") report.files++;
      else report.directories++;
      report.size += child.size;
      failed ||= child.error !== undefined;
      if (child.children) count(child);
    }
  };
  const tops: Top[] = [];
  for (const typed of given.operands.length > 0 ? given.operands : ["."]) {
    const path = given.has("fullPaths") ? typed.replace(/(?<=[^/])\/+$/, "") : typed;
    const root = await call.files.lookup(path);
    if (typeof root === "string") {
      tops.push({ path, node: undefined });
      call.writeError(hintFor(call, path, root));
      failed = true;
    } else if (root.kind === "file") {
      tops.push({ path, node: { ...nodeOf(root), size: Math.max(0, root.size), error: "error opening dir" } });
      report.files++;
    } else {
      const node = await buildNodes(call, root, given);
      tops.push({ path, node });
      if (node.error || node.children?.length) report.directories++;
      else report.size += node.size;
      count(node);
    }
    await call.deadline.pause();
  }
  const print = given.has("json") ? printJson : printText;
  print(tops, given.has("noReport") ? undefined : report, given, call);
  return failed ? 2 : 0;
};

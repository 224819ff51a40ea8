import { toBytes } from "../../bytes.js";
import { invalid } from "../../errors.js";
import { snippet } from "../../search/snippet.js";
import type { FileEntry } from "../../tree/entry.js";
import { joinPath } from "../../tree/paths.js";
import { ArgumentParser } from "../arguments.js";
import { pathInMount } from "../documents.js";
import { isDocument } from "../files.js";
import type { Command, Invocation } from "../invocation.js";

const USUAL_COUNT = 10;
const MAX_COUNT = 1000;

const PARSER = new ArgumentParser({ files: "-l --files-with-matches", count: "-n --count=", help: "--help" });

const HELP = `Usage: search [-l] [-n COUNT] QUERY [PATH...]
Rank the documents under each PATH (default: the current directory) for a question or some keywords.
Prints path:line:snippet, best first. Quote a QUERY of several words. For exact text, use grep.
  -l        print only the names of the best files
  -n COUNT  how many results (default ${USUAL_COUNT}, at most ${MAX_COUNT})
Exit code: 0 with results, 1 with none, 2 on an error.
`;

/** Files from one operand. Each is printed as `lead`, then its path from `cut` on, as grep -r prints it. */
interface Operand {
  readonly files: readonly FileEntry[];
  readonly lead: string;
  readonly cut: number;
}

export const search: Command = async (call) => {
  const args = PARSER.parse(call.args);
  if (args.has("help")) {
    call.write(HELP);
    return 0;
  }
  const [text, ...paths] = args.operands;
  const limit = toCount(args.value("count"));
  if (text === undefined) throw invalid("give a query, as in: search 'how do I log in' [PATH...]");
  if (paths.length === 0 && call.plumbing.piped)
    throw invalid("it ranks documents, not its input: name files, or use grep");
  const found = [];
  for (const path of paths.length > 0 ? paths : [undefined]) found.push(await operandOf(call, path));
  const operands = found.filter((operand) => operand !== undefined);
  if (operands.length < found.length && paths.some((path) => !/[./]/.test(path)))
    call.warn("quote a query of several words");

  const files = operands.length === 1 ? operands[0].files : [...new Set(operands.flatMap(({ files }) => files))];
  const { snapshot, cost } = call.files.documents;
  const query = { text, limit, distinctFiles: args.has("files"), timeoutMs: call.deadline.timeoutMs };
  const results = files.length > 0 ? await snapshot.rank(files, query, cost) : [];
  for (const { index, line, text, offset } of results) {
    const file = files[index];
    const { lead, cut } =
      operands.length === 1 ? operands[0] : (operands.find(({ files }) => files.includes(file)) as Operand);
    const name = lead + file.path.slice(cut);
    call.write(toBytes(query.distinctFiles ? `${name}\n` : `${name}:${line}:${snippet(text, offset)}\n`));
  }
  return operands.length < found.length ? 2 : results.length > 0 ? 0 : 1;
};

function toCount(value = `${USUAL_COUNT}`): number {
  if (/^\d+$/.test(value) && Number(value) >= 1 && Number(value) <= MAX_COUNT) return Number(value);
  throw invalid(`-n takes a number of results from 1 to ${MAX_COUNT}, not '${value}'`);
}

async function operandOf(call: Invocation, typed: string | undefined): Promise<Operand | undefined> {
  const { files } = call;
  const path = typed ?? ".";
  const entry = await files.lookup(path);
  if (typeof entry === "string") return void call.warnOfPath(path, entry);
  const lead = typed === undefined ? "" : joinPath(typed.replace(/(?<=.)\/+$/, ""), "");
  if (isDocument(entry) && entry.kind === "file") return { files: [entry], lead: path, cut: Infinity };
  // A directory outside the documents may lie above their mount point, or share its place with one of theirs.
  const absolute = files.resolve(path);
  const isAbove = files.mount.startsWith(joinPath(absolute, "")) && files.mount !== absolute;
  const root = isDocument(entry)
    ? entry
    : files.documents.view.lookup(isAbove ? "/" : (pathInMount(absolute, files.mount) ?? ""));
  if (root?.kind !== "directory") return void call.warn(`${path}: only documents can be ranked: use grep`);
  const between = isAbove ? `${files.mount.slice(joinPath(absolute, "").length)}/` : "";
  return { files: files.documents.view.filesUnder(root), lead: lead + between, cut: joinPath(root.path, "").length };
}

import { invalid } from "../../../../errors.js";
import type { DirectoryEntry, Entry, FileEntry } from "../../../../tree/entry.js";
import { baseName, comparePaths, joinPath } from "../../../../tree/paths.js";
import type { Files } from "../../../files.js";
import { PROBLEMS } from "../../../fs/errno.js";
import { findOperands } from "../../../inputs.js";
import type { Invocation } from "../../../invocation.js";

/** Without an entry it is stdin, or under -N a file that is absent. */
export interface Side<Kind extends Entry = FileEntry> {
  readonly name: string;
  readonly entry: Kind | undefined;
  readonly isAbsent?: boolean;
}

/** Two files to compare, or a line to print in their place. */
type Step =
  | { readonly sides: readonly Side[]; readonly inDirectories: boolean }
  | { readonly note: string; readonly differs: boolean };

interface PairingOptions {
  readonly recursive: boolean;
  readonly absentIsEmpty: boolean;
  isExcluded(name: string): boolean;
}

/** What diff's two operands come to. Undefined once a bad operand has been reported. */
export async function planSteps(
  call: Invocation,
  names: readonly string[],
  options: PairingOptions,
): Promise<Step[] | undefined> {
  const sides = await findSides(call, names, options.absentIsEmpty);
  if (!sides) return undefined;
  const directories = sides.map(({ entry }) => entry?.kind === "directory");
  if (!directories.includes(true)) return [{ sides: sides as Side[], inDirectories: false }];
  const steps: Step[] = [];
  const file = sides.find((side, at) => !directories[at] && !side.isAbsent);
  if (!file) await addChildren(call.files, sides, options, steps);
  else {
    if (!file.entry) throw invalid("cannot compare '-' to a directory");
    const inside = await findSides(
      call,
      names.map((name, at) => (directories[at] ? joinPath(name, baseName(file.name)) : name)),
      false,
    );
    if (!inside) return undefined;
    steps.push(mismatchOf(inside) ?? { sides: inside as Side[], inDirectories: false });
  }
  return steps;
}

async function findSides(
  call: Invocation,
  names: readonly string[],
  mayBeAbsent: boolean,
): Promise<Side<Entry>[] | undefined> {
  const operands = await findOperands(call, names);
  const forgivesAbsence = mayBeAbsent && !operands.every(({ problem }) => problem === PROBLEMS.ENOENT);
  const sides: Side<Entry>[] = [];
  for (const { name, file, problem } of operands) {
    if (!problem) sides.push({ name, entry: file });
    else if (problem === PROBLEMS.EISDIR) sides.push({ name, entry: (await call.files.lookup(name)) as Entry });
    else if (problem === PROBLEMS.ENOENT && forgivesAbsence) sides.push({ name, entry: undefined, isAbsent: true });
    else call.warnOfPath(name, problem);
  }
  return sides.length === names.length ? sides : undefined;
}

async function addChildren(
  files: Files,
  parents: readonly Side<Entry>[],
  options: PairingOptions,
  steps: Step[],
): Promise<void> {
  const listings: Map<string, Entry>[] = [];
  for (const { entry } of parents) {
    const children = entry ? await files.children(entry as DirectoryEntry) : [];
    listings.push(new Map(children.map((child) => [child.name, child])));
  }
  for (const name of [...new Set(listings.flatMap((listing) => [...listing.keys()]))].sort(comparePaths)) {
    if (options.isExcluded(name)) continue;
    const sides = parents.map((parent, at) => ({
      name: joinPath(parent.name, name),
      entry: listings[at].get(name),
      isAbsent: !listings[at].has(name),
    }));
    const mismatch = mismatchOf(sides);
    if (!options.absentIsEmpty && sides.some((side) => side.isAbsent)) {
      steps.push({ note: `Only in ${parents[sides[0].isAbsent ? 1 : 0].name}: ${name}`, differs: true });
    } else if (mismatch) steps.push(mismatch);
    else if (sides.some(({ entry }) => entry?.kind === "file"))
      steps.push({ sides: sides as Side[], inDirectories: true });
    else if (options.recursive) await addChildren(files, sides, options, steps);
    else steps.push({ note: `Common subdirectories: ${sides[0].name} and ${sides[1].name}`, differs: false });
  }
}

function mismatchOf(sides: readonly Side<Entry>[]): Step | undefined {
  const [{ entry: first }, { entry: second }] = sides;
  if (!first || !second || first.kind === second.kind) return undefined;
  const describe = ({ name, entry }: Side<Entry>) =>
    `${name} is a ${entry?.kind === "file" ? `regular ${entry.size === 0 ? "empty " : ""}file` : "directory"}`;
  return { note: `File ${sides.map(describe).join(" while file ")}`, differs: true };
}

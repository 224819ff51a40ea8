import { invalid } from "../../../../errors.js";
import type { Entry } from "../../../../tree/entry.js";
import type { Soon } from "../../../files.js";
import { modeOf } from "../../../fs/document-fs.js";
import { compileGlob } from "../../../glob.js";
import { andThen, inodeNumber, isWritable, linksOf, OWNERS, ownerOf, sizeOf } from "../metadata.js";
import { lastPart } from "../names.js";
import type { PrimaryParser, Search, Words } from "./expression.js";
import { parsePermissions } from "./permissions.js";
import { regexTest } from "./regex.js";

export const FILESYSTEM_TYPE = "grepfs";
const SIZE_UNITS: Record<string, number> = { "": 512, b: 512, c: 1, w: 2, k: 1 << 10, M: 1 << 20, G: 1 << 30 };

/** For `N`, `+N` and `-N`. */
function comparison(sign: string, bound: number): (value: number) => boolean {
  if (sign === "+") return (value) => value > bound;
  return sign === "-" ? (value) => value < bound : (value) => value === bound;
}

function numberTest(numberOf: (entry: Entry, search: Search) => Soon<number>): PrimaryParser {
  return ({ name, take }, search) => {
    const text = take();
    const [, sign, digits] = /^([+-]?)(\d+)$/.exec(text) ?? [];
    if (!digits) throw invalid(`invalid argument \`${text}' to \`${name}'`);
    const holds = comparison(sign, Number(digits));
    return { test: ({ entry }) => andThen(numberOf(entry, search), holds) };
  };
}

/** The entry that a primary's argument names. */
export async function takeEntry({ take }: Words, search: Search): Promise<Entry> {
  search.isRepeatable = false;
  const path = take();
  const found = await search.call.files.lookup(path);
  if (typeof found === "string") throw invalid(`‘${path}’: ${found}`);
  return found;
}

const byName: PrimaryParser = ({ name, take }) => {
  const matches = compileGlob(take(), { ignoreCase: name === "-iname" });
  return { test: ({ entry, path, depth }) => matches(depth === 0 ? lastPart(path) : entry.name) };
};

const byPath: PrimaryParser = ({ name, take }, { call }) => {
  const glob = take();
  if (/.\/$/s.test(glob) && call.args.indexOf(glob) === call.args.lastIndexOf(glob)) {
    call.warn(`warning: ${name} ${glob} will not match anything because it ends with /.`);
  }
  const matches = compileGlob(glob, { ignoreCase: name.startsWith("-i") });
  return { test: ({ path }) => matches(path) };
};

const byRegex: PrimaryParser = async ({ name, take }, search) => ({
  test: await regexTest(take(), name === "-iregex", search),
});

const byType: PrimaryParser = ({ name, take }) => {
  const letters = take().split(",");
  for (const letter of letters) {
    if (letter === "") throw invalid(`Arguments to ${name} should contain at least one letter`);
    if (!"bcdpfls".includes(letter[0])) throw invalid(`Unknown argument to ${name}: ${letter[0]}`);
    if (letter.length > 1) throw invalid(`Must separate multiple arguments to ${name} using: ','`);
  }
  const [files, directories] = [letters.includes("f"), letters.includes("d")];
  return { test: ({ entry }) => (entry.kind === "file" ? files : directories) };
};

/** Sizes are rounded up to the unit first, so `-size -1M` matches only empty files. */
const bySize: PrimaryParser = ({ take }) => {
  const text = take();
  const [, sign, digits, suffix] = /^([+-]?)(.*?)(\D?)$/s.exec(text) as string[];
  const unit = SIZE_UNITS[suffix];
  if (!unit) throw invalid(`invalid -size type \`${suffix}'`);
  if (!/^\d+$/.test(digits)) throw invalid(`Invalid argument \`${text}' to -size`);
  const holds = comparison(sign, Number(digits));
  return { needs: "size", test: ({ entry }) => holds(Math.ceil(sizeOf(entry) / unit)) };
};

const byOwner: PrimaryParser = ({ name, take }) => {
  const text = take();
  const id = /^\d+$/.test(text) ? Number(text) : OWNERS.find((owner) => owner.name === text)?.id;
  if (id === undefined)
    throw invalid(`‘${text}’ is not the name of ${name === "-user" ? "a known user" : "an existing group"}`);
  return { test: ({ entry }) => ownerOf(entry).id === id };
};

const never: PrimaryParser = () => ({ test: () => false });
const always: PrimaryParser = () => ({ test: () => true });
const byLinkTarget: PrimaryParser = (words, search) => {
  words.take();
  return never(words, search);
};

export const TESTS: Record<string, PrimaryParser> = {
  "-name": byName,
  "-iname": byName,
  "-path": byPath,
  "-ipath": byPath,
  "-wholename": byPath,
  "-iwholename": byPath,
  "-regex": byRegex,
  "-iregex": byRegex,
  "-type": byType,
  "-xtype": byType,
  "-size": bySize,
  "-empty": (_, { call }) => ({
    needs: "size",
    test: ({ entry }) =>
      entry.kind === "file" ? entry.size === 0 : andThen(call.files.children(entry), ({ length }) => length === 0),
  }),
  "-perm": ({ take }) => {
    const holds = parsePermissions(take());
    return { test: ({ entry }) => holds(modeOf(entry)) };
  },
  "-readable": always,
  "-writable": () => ({ test: ({ entry }) => isWritable(entry) }),
  "-executable": () => ({ test: ({ entry }) => (modeOf(entry) & 0o111) !== 0 }),
  "-user": byOwner,
  "-group": byOwner,
  "-uid": numberTest((entry) => ownerOf(entry).id),
  "-gid": numberTest((entry) => ownerOf(entry).id),
  "-nouser": never,
  "-nogroup": never,
  "-links": numberTest((entry, { call }) => linksOf(call.files, entry)),
  "-inum": numberTest((entry, { call }) => inodeNumber(call.files, entry)),
  "-samefile": async (words, search) => {
    const { files } = search.call;
    const path = files.pathOf(await takeEntry(words, search));
    return { test: ({ entry }) => files.pathOf(entry) === path };
  },
  "-fstype": ({ take }) => {
    const matches = take() === FILESYSTEM_TYPE;
    return { test: () => matches };
  },
  "-lname": byLinkTarget,
  "-ilname": byLinkTarget,
  "-true": always,
  "-false": never,
};

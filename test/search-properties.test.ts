import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { quote } from "../src/shell/syntax.js";
import { makeFolder } from "./support/folders.js";
import { expectSameAsBash, hasTool } from "./support/gnu.js";
import { run, workspaceOf } from "./support/workspaces.js";

const seed = Number(process.env.GREPFS_SEED ?? 1);
const numRuns = Number(process.env.GREPFS_RUNS ?? 100);

const COMMON = ["the", "and", "of", "a", "x1", "The", "--", "", " ", "\t"];
const RARE = ["alpha", "Alpha", "alphabet", "beta_max", "gamma", "Gamma9", "delta", "été", "ÉTÉ", "域名", "a.b", "404"];

const pick = (...choices) => fc.constantFrom(...choices);
const words = (word, maxLength) => fc.array(word, { maxLength }).map((list) => list.join(" "));
const rareLine = words(pick(...RARE, ...COMMON), 4);

/** Filler that the index rules out, with rare words on the lines around some multiples of 2 KB. */
function content(blocks, variant) {
  const filler = fc.sample(words(pick(...COMMON), 40), { seed: seed + variant, numRuns: 97 });
  const rare = fc.sample(rareLine, { seed: seed + variant, numRuns: 89 });
  let text = "";
  for (let line = 0; text.length < blocks * 2048 + 60; line++) {
    const edge = Math.round(text.length / 2048);
    const isNearEdge = Math.abs(text.length - edge * 2048) < 70 && (edge + variant) % 3 !== 1;
    text += `${isNearEdge ? rare[line % rare.length] : filler[line % filler.length]}\n`;
  }
  return text;
}

const FILES = {
  "a-long": content(12, 0),
  "b-short": content(0, 2),
  "c-empty": "",
  "d-unended": `${content(5, 1)}delta`,
  "e-crlf": content(3, 3).replaceAll("\n", "\r\n"),
  "f-bom": `\ufeffalpha\n${content(3, 5)}`,
  "g-filler": "the and of\n".repeat(900),
  "h-wide": `${"of a ".repeat(1800)}gamma\nbeta_max\n${content(1, 6)}`,
};
const NAMES = Object.keys(FILES).join(" ");

const atom = fc.oneof(
  { weight: 5, arbitrary: pick(...RARE) },
  pick("alp", "amma", "the", "ta", " ", "[A-Z]", "[0-9]{3}", "\\w+", ".", ".*", "x1?", "(alpha|delta)", "\\b"),
);
const branch = fc
  .tuple(pick("", "", "", "^"), fc.array(atom, { minLength: 1, maxLength: 2 }), pick("", "", "", "$"))
  .map((parts) => parts.flat().join(""));
const pattern = fc.array(branch, { minLength: 1, maxLength: 2 }).map((branches) => quote(branches.join("|")));
const flagsFrom = (list, maxLength) =>
  fc.shuffledSubarray(list.split(","), { maxLength }).map((flags) => flags.join(" "));

const SHARED = "-i,-w,-x,-v,-c,-l,-n,-n,-b,-o,-m1,-m3,-A1,-A90,-B2,-B130,-C1,-q,--color=always";
// Given both -w and -x, GNU grep takes the newline for part of the match.
const grepFlags = flagsFrom(`${SHARED},-L,-h,-z,-Z,-T,-C0`, 5).filter((flags) => !/-w.*-x|-x.*-w/.test(flags));
const rgFlags = flagsFrom(
  `${SHARED},--files-without-match,--count-matches,--include-zero,--passthru,--column,--vimgrep,--heading,--trim,` +
    "-S,-I,-0,-M20,--max-columns-preview,-r'<$0>',--crlf,--json,--stats",
  5,
);

let folder;
let workspace;

beforeAll(async () => {
  folder = makeFolder(FILES);
  workspace = await workspaceOf(folder);
});

const check = (arbitraries, predicate) =>
  fc.assert(fc.asyncProperty(...arbitraries, predicate), { seed, numRuns, endOnFailure: true });

test("the index rules out blocks of these files", async () => {
  const [{ cost }] = (await run(workspace, `grep alphabet ${NAMES}`)).searches;
  expect(cost.blocksRead).toBeGreaterThan(0);
  expect(cost.blocksRead).toBeLessThan(cost.blocksConsidered * 0.75);
});

describe("an indexed search equals a full scan of copies in /tmp", () => {
  test.each([
    ["grep -E", grepFlags],
    ["rg", rgFlags],
    ["rg -U", rgFlags],
  ])("%s", async (command, flags) => {
    const scanning = await workspace.session();
    expect((await scanning.exec(`cp ${NAMES} /tmp && cd /tmp`)).exitCode).toBe(0);
    await check([flags, pattern, pattern], async (chosen, first, second) => {
      const source = command === "rg -U" ? `${first}'\\s+'${second}` : first;
      const script = `${command} ${chosen} -e ${source} ${NAMES}`;
      expect({ ...(await run(workspace, script)) }, script).toEqual({ ...(await scanning.exec(script)) });
    });
  });
});

test.skipIf(!hasTool("grep"))("grep equals GNU grep", () =>
  check([grepFlags, pattern], (flags, source) =>
    expectSameAsBash(workspace, folder, `grep -E ${flags} -e ${source} ${NAMES}`),
  ),
);

describe.skipIf(!hasTool("rg", /ripgrep 15/))("rg equals ripgrep", () => {
  // Times differ, and so do the bytes that ripgrep has read when it stops early.
  const exact = rgFlags.filter((flags) => !/--json|--stats/.test(flags));

  test("within lines", () =>
    check([exact, pattern], (flags, source) =>
      expectSameAsBash(workspace, folder, `rg --sort path ${flags} -e ${source}`),
    ));

  test("across lines", () => {
    const flags = flagsFrom("-i,-n,-o,-c,-l,-b,-C1,-m2,--count-matches,--vimgrep,-r'<$0>',--multiline-dotall", 3);
    return check([flags, pick(...RARE), pick("\\n", "\\s+", ".*?\\n"), atom], (chosen, ...parts) =>
      expectSameAsBash(workspace, folder, `rg -U --sort path ${chosen} -e ${quote(parts.join(""))}`),
    );
  });
});

test.runIf(hasTool("grep"))("long words and lines are found at every length, by the index", async () => {
  const filler = "short words\n".repeat(400);
  const lengths = [15, 16, 17, 19, 20, 21, 79, 80, 81, 99, 100, 127, 130, 700];
  const units = { a: "a", wide: "é", han: "中", spaced: "b " };
  const files = Object.entries(units).flatMap(([name, unit]) =>
    lengths.flatMap((length) => [
      [`${name}${length}-first`, `${unit.repeat(length)}\n${filler}`],
      [`${name}${length}-last`, `${filler}${"x".repeat(15)} ${unit.repeat(length)}`],
    ]),
  );
  const stretched = makeFolder(Object.fromEntries(files));
  const indexed = await workspaceOf(stretched);
  for (const length of lengths) {
    for (const pattern of [`\\w{${length}}`, `^.{${length},}$`, `[aé]{${length}}`]) {
      await expectSameAsBash(indexed, stretched, `grep -lE '${pattern}' *`);
    }
  }
  const { cost } = await run(indexed, "grep -rcE '\\w{100}' .");
  expect(cost.blocksRead).toBeLessThan(cost.blocksConsidered / 10);
});

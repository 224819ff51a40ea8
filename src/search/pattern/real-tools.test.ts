import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { hasTool } from "../../../test/support/gnu.js";
import { linesOf, matchesIn, matchingLines, PatternCases, ROUNDS } from "../../../test/support/pattern-cases.js";
import { toBuffer, toBytes } from "../../bytes.js";
import { compilePattern } from "./compile.js";

const SYNTAX_FLAGS = { basic: ["-G"], extended: ["-E"], fixed: ["-F"], perl: ["-P"], rust: [] };
const OPTION_FLAGS = { insensitive: "-i", smart: "-S", word: "-w", line: "-x" };

function runTool(tool, patterns, options, text, flags = []) {
  const { syntax, casing, extent, unicode } = options;
  const modes = [OPTION_FLAGS[casing], OPTION_FLAGS[extent], unicode === false && "--no-unicode"].filter(Boolean);
  const args = [...SYNTAX_FLAGS[syntax], ...modes, ...flags, "-an", ...patterns.flatMap((pattern) => ["-e", pattern])];
  const env = { PATH: process.env.PATH, LC_ALL: "C.UTF-8" };
  const { stdout, stderr, status } = spawnSync(tool, args, { input: toBuffer(text), env });
  const lines = stdout.toString("latin1").split("\n").slice(0, -1);
  return { lines, stderr: stderr.toString(), status, command: `${tool} ${args.join(" ")}` };
}

function compileFor(tool, patterns, options) {
  return compilePattern(patterns, { ...options, dialect: tool === "rg" ? "ripgrep" : "gnu" });
}

/** Returns whether any line matched. */
function expectAgreement(tool, patterns, options, text, { spans = true } = {}) {
  const { lines, stderr, status, command } = runTool(tool, patterns, options, text);
  if (status === 2) {
    const message = stderr.slice(tool.length + 2, -1);
    expect(() => compileFor(tool, patterns, options), command).toThrow(expect.objectContaining({ message }));
    return false;
  }
  const pattern = compileFor(tool, patterns, options);
  expect(pattern.warnings.map((warning) => `${tool}: ${warning}\n`).join(""), command).toBe(stderr);
  expect(matchingLines(pattern, text), command).toEqual(lines.map((line) => Number.parseInt(line, 10)));
  if (!spans) return status === 0;
  const found = linesOf(text).flatMap((line, index) =>
    matchesIn(pattern, line).map(({ start, end }) => `${index + 1}:${line.slice(start, end)}`),
  );
  const printed = runTool(tool, patterns, options, text, ["-o"]).lines.filter((line) => !/^\d+:$/.test(line));
  expect(found, `${command} -o`).toEqual(printed);
  return status === 0;
}

/** Leaves out the corners that docs/patterns.md lists, where the tools' own engines disagree with each other. */
function expectRandomAgreement(tool, syntax, kinds) {
  const cases = new PatternCases();
  let matched = 0;
  for (let round = 0; round < 70 * ROUNDS; round++) {
    const patterns = cases.many(syntax === "perl" || cases.below(5) ? 1 : 12, () => cases.pattern(syntax));
    const casing = cases.pick(["sensitive", "sensitive", "insensitive", syntax === "rust" ? "smart" : "sensitive"]);
    const extent = cases.pick([undefined, undefined, undefined, "word", "line"]);
    const kind = cases.pick(kinds);
    const matchesNothing = compileFor(tool, patterns, { syntax }).find("", 0) !== undefined;
    const hasEdges = extent === "word" || /\\[bB<>]/.test(patterns.join());
    if (matchesNothing && (extent === "word" || kind === "invalid")) continue;
    if (kind === "invalid" && hasEdges && tool === "rg") continue;
    const spans = !(tool === "grep" && extent === "word" && /\\[bB<>]|\$/.test(patterns.join()));
    if (expectAgreement(tool, patterns, { syntax, casing, extent }, cases.text(50, kind), { spans })) matched++;
  }
  expect(matched).toBeGreaterThan(10);
}

const words = (text) => text.trim().split(/\s+/);
const SAMPLE = `${toBytes(
  "a\n*a\n+a\na{1\n{1}a\na)\nb^a$c\na b\nab ab\naa\nabab\nfoo.bar foo_bar\n-\n]\n\nd\né É\nİ\nı\ni\nſ\n\u212a\nß\nẞ\nǅ\n٣\nΣς\na\tb\r\n",
)}x\xffy\n`;

describe.skipIf(!hasTool("grep", /GNU grep\) 3\.8/))("as GNU grep", () => {
  test.each(["basic", "extended", "fixed"])("on random %s patterns", (syntax) => {
    expectRandomAgreement("grep", syntax, ["ascii", "utf8", "invalid"]);
  });

  test("on random perl patterns", () => expectRandomAgreement("grep", "perl", ["ascii"]));

  test.each([
    [
      "basic",
      String.raw`*a \+a \{1\}a ^*a \(*a\) b^a$c a\{1 a\{x\} a\{2,1\} a\) \(a a** a\{,2\} \(ab\)\1 \(a\)\|\1 a\|ab \'`,
    ],
    [
      "extended",
      String.raw`*a +a a|*b a{1 a{,} a{} a{1,2,3} a{99999} a) (a () (*) \d \- [a [ [] []] [:alpha:] [[:foo:]] [z-a] [a-é]
        [[=a=]] [[.-.]] [[.ab.]] [a-c-e] \1 (a\1) (a|ab)(b?)\2 x.y x[^a]y x\b \<y (a|ab)(|ab) [[:punct:]] \w+`,
    ],
    [
      "perl",
      String.raw`( ) * a** a{2,1} a{,2} [z-a] [\d-a] [a \y \1 \p{Foo} (?z) \u0041 (?<=a+)b foo\K\w+ (?<n>a)b\k<n> (a)\g{-1}
        \Q*a\E (?i)A(?-i)B (?x)a#b a++a (?>a|ab)a \h \R \x{e9} \141 \p{Greek}+ (?<![.\w])bar (|a)+ x.y [[:^alpha:]]a`,
    ],
  ])("on the quirks of %s patterns", (syntax, patterns) => {
    for (const pattern of [...words(patterns), "a\\"]) expectAgreement("grep", [pattern], { syntax }, SAMPLE);
  });

  test("in folding case", () => {
    for (const pattern of words(String.raw`i ı İ s k ß ẞ ǆ σ É [h-j] ^[^i]$ ^[[:lower:]]$ [Z-a] (é).\1`)) {
      expectAgreement("grep", [pattern], { syntax: "extended", casing: "insensitive" }, SAMPLE);
    }
  });
});

describe.skipIf(!hasTool("rg", /ripgrep 15[\s\S]*PCRE2 10\.4[5-9]/))("as ripgrep", () => {
  test("on random patterns", () => expectRandomAgreement("rg", "rust", ["ascii", "utf8", "invalid"]));
  test("on random fixed strings", () => expectRandomAgreement("rg", "fixed", ["ascii", "utf8", "invalid"]));
  test("on random perl patterns", () => expectRandomAgreement("rg", "perl", ["ascii", "utf8"]));

  test("on quirks and mistakes", () => {
    const patterns = String.raw`{projectId} a{projectId} a{1 a{,2} a{2,1} (?=a) \1 a\nb [\n] [a (a a) a)(b \y [z-a] [\d-a] [\b]
      \p{Foo} (?z) *a a** \xZ \b{foo} (?-u)\p{L} (?-u)[é] (?-u)x.y (?-u:\xff)\w (?-u)é \b{start}b \pL\p{greek} \p{sc=Greek}
      [[:alpha:]&&[^a]] [\w--\d] [:alpha:] []a] (?P<n>a)b (?x)a#b (?i)ſ (?i)ß (?i)ı (?i)σ \u00e9 \d \Aa\z a|ab`;
    for (const pattern of words(patterns)) expectAgreement("rg", [pattern], { syntax: "rust" }, SAMPLE);
  });

  test("without Unicode", () => {
    for (const pattern of words(String.raw`\w+ ^..$ é [^a]+ \bÉ \xc3 \W`)) {
      expectAgreement("rg", [pattern], { syntax: "rust", unicode: false }, SAMPLE);
    }
  });
});

import { describe, expect, test } from "vitest";
import { linesOf, matchesIn, matchingLines, PatternCases, ROUNDS } from "../../../test/support/pattern-cases.js";
import { toBytes, toText } from "../../bytes.js";
import { Deadline } from "../../deadline.js";
import { GrepfsError } from "../../errors.js";
import { compilePattern } from "./compile.js";

const SYNTAXES = ["basic", "extended", "fixed", "perl", "rust", "ecmascript"];
const withCode = (code) => expect.objectContaining({ code });

function groupsOf(source, options, text, from = 0) {
  const pattern = compilePattern([source].flat(), options);
  const match = pattern.find(text, from);
  return match && pattern.captures(text, match).map((span) => span && text.slice(span.start, span.end));
}

describe("find and captures", () => {
  test.each([
    ["(a|ab)(c|bcd)?", { syntax: "extended" }, "xabcd", ["abcd", "a", "bcd"]],
    ["a|ab", { syntax: "rust" }, "ab", ["a"]],
    ["(a)|(b)", { syntax: "extended" }, "b", ["b", undefined, "b"]],
    ["(a*)(a*)", { syntax: "extended" }, "aa", ["aa", "aa", ""]],
    ["(\\w+)=\\K(\\d+)", { syntax: "perl" }, "n=42", ["42", "n", "42"]],
    [["\\(a\\)\\1", "\\(b\\)\\1"], { syntax: "basic" }, "ab bb", ["bb", undefined, "b"]],
    ["a.b$", { syntax: "extended", subject: "record" }, "a\nb", ["a\nb"]],
    ["^b", { syntax: "extended", subject: "record" }, "a\nb", undefined],
    ["a$\\s^b", { syntax: "rust", subject: "lines" }, "a\nb", ["a\nb"]],
    ["a.b", { syntax: "rust", subject: "lines" }, "a\nb", undefined],
    ["a.b", { syntax: "rust", subject: "lines", dotAll: true }, "a\nb", ["a\nb"]],
    ["a.*$", { syntax: "rust", crlf: true }, "ab\r", ["ab"]],
    ["abc", { syntax: "rust", casing: "smart" }, "ABC", ["ABC"]],
    ["Abc", { syntax: "rust", casing: "smart" }, "ABC", undefined],
  ])("%s with %j", (source, options, text, groups) => {
    expect(groupsOf(source, options, text)).toEqual(groups);
  });

  test("edges and look-behind see the text before the start", () => {
    expect(groupsOf("^a|\\ba", { syntax: "extended" }, "aa", 1)).toBeUndefined();
    expect(groupsOf("(?<=a)b", { syntax: "perl" }, "ab", 1)).toEqual(["b"]);
  });

  test("groups have names, and only a pattern that can cross lines says so", () => {
    const named = compilePattern(["(a)(?P<rest>.*)"], { syntax: "rust", subject: "lines" });
    expect([named.groupCount, [...named.groupNames], named.spansLines]).toEqual([2, [["rest", 2]], false]);
    expect(compilePattern(["a\\sb"], { syntax: "rust", subject: "lines" }).spansLines).toBe(true);
    expect(compilePattern(["a\\sb"], { syntax: "rust" }).spansLines).toBe(false);
  });

  test("ECMAScript patterns match as in V8", () => {
    const cases = new PatternCases();
    for (let round = 0; round < 400 * ROUNDS; round++) {
      const source = cases.pattern("ecmascript");
      const pattern = compilePattern([source], { syntax: "ecmascript" });
      const regex = new RegExp(source, "gu");
      // V8 tries edges between the halves of a surrogate pair.
      const lines = linesOf(cases.text(20, "utf8")).filter((line) => !line.includes("\xf0"));
      expect(
        lines.map((line) => matchesIn(pattern, line).map(({ start, end }) => toText(line.slice(start, end)))),
        source,
      ).toEqual(lines.map((line) => (toText(line).match(regex) ?? []).filter(Boolean)));
    }
  });
});

describe("findLine", () => {
  test("finds no line after the final newline, and none for no patterns", () => {
    expect(matchingLines(compilePattern(["^$"], { syntax: "basic" }), "a\n\nb\n")).toEqual([2]);
    expect(matchingLines(compilePattern([""], { syntax: "basic" }), "a\n\nb")).toEqual([1, 2, 3]);
    expect(matchingLines(compilePattern([""], { syntax: "basic" }), "")).toEqual([]);
    for (const syntax of SYNTAXES) expect(matchingLines(compilePattern([], { syntax }), "a\n\n")).toEqual([]);
  });

  test.each(SYNTAXES)("agrees with find on each line of %s patterns", (syntax) => {
    const cases = new PatternCases();
    const long = { ascii: cases.text(6000, "ascii"), invalid: cases.text(6000, "invalid") };
    for (let round = 0; round < 300 * ROUNDS; round++) {
      const kind = cases.pick(["ascii", "invalid"]);
      const text = (round % 20 === 0 ? long[kind] : cases.text(80, kind)).slice(0, cases.pick([undefined, -1]));
      const sources = cases.many(cases.pick([1, 1, 1, 4, 20]), () => cases.pattern(syntax));
      if (syntax === "perl" && /^\((?!\?)/.test(sources[0])) sources[0] += "\\1";
      const options = {
        syntax,
        casing: cases.pick(["sensitive", "insensitive"]),
        extent: cases.pick([undefined, undefined, undefined, "word", "line"]),
      };
      const pattern = compilePattern(sources, options);
      const expected = linesOf(text).flatMap((line, index) => (pattern.find(line, 0) ? index + 1 : []));
      const label = JSON.stringify([sources, options]);
      expect(matchingLines(pattern, text).join(), label).toBe(expected.join());
      expect(matchingLines(pattern, text, false).join(), label).toBe(expected.join());
    }
  });

  test("does not take a run of ASCII for a run of anything", () => {
    const text = toBytes("aéb\nab\n");
    for (const source of ["^[\\x00-\\x7F]*$", "a[[:ascii:]]*b"]) {
      expect(matchingLines(compilePattern([source], { syntax: "rust" }), text), source).toEqual([2]);
    }
    expect(matchingLines(compilePattern(["^.*b"], { syntax: "basic" }), "\xffb\nab\n")).toEqual([2]);
  });

  test("finds pieces joined by .* in order on one line", () => {
    const cases = new PatternCases();
    const text = cases.text(6000, "ascii");
    const pieces = ["a", "ab", "foo", "[0-9]", "[a-z][A-Z]", "[a-z]{5}", "^b", "c$", "(a|Ab)", ""];
    for (let round = 0; round < 100 * ROUNDS; round++) {
      const source = cases.many(4, () => cases.pick(pieces)).join(".*");
      const regex = new RegExp(source);
      const expected = linesOf(text).flatMap((line, index) => (regex.test(line) ? index + 1 : []));
      expect(matchingLines(compilePattern([source], { syntax: "extended" }), text).join(), source).toBe(
        expected.join(),
      );
    }
  });

  test.each([
    ["[A-Z]{6}", "ABCDEF"],
    ["[a-z][A-Z][a-z]", "aBc"],
    ["elements|entities|instances|sessions|trains", "sessions"],
    ["\\w{40}", "w".repeat(40)],
  ])("finds %s wherever the text is cut for scanning", (source, word) => {
    const pattern = compilePattern([source], { syntax: "extended" });
    for (let at = 32768 - 50; at < 32768 + 10; at++) {
      expect(matchingLines(pattern, `${" ".repeat(at)}${word}\n \n${word}`)).toEqual([1, 3]);
    }
  });

  test("takes ten thousand words", () => {
    const wordOf = (index) => ((index * 2654435761) % 2 ** 32).toString(36);
    const words = Array.from({ length: 10_000 }, (_, index) => wordOf(2 * index + 1));
    const text = Array.from({ length: 20_000 }, (_, index) => `- ${wordOf(index).toUpperCase()} -\n`).join("");
    const pattern = compilePattern(words, { syntax: "fixed", casing: "insensitive", extent: "word" });
    expect(matchingLines(pattern, text)).toEqual(words.map((_, index) => 2 * index + 2));
  });
});

describe("no pattern hangs the process", () => {
  const run = (source, syntax, text, timeoutMs) => {
    const pattern = compilePattern([source], { syntax });
    return pattern.guard(new Deadline(timeoutMs), () => {
      const match = pattern.find(text, 0);
      return [pattern.findLine(text, 0, true) >= 0, match && pattern.captures(text, match)[0].end];
    });
  };

  test.each([
    ["(a+)+b", "extended", undefined],
    ["(a|aa)*c|(a*)*$", "extended", 50_000],
    ["(\\w+\\s?)+_\\w+_", "rust", undefined],
    ["(a*)*(?=b)", "perl", undefined],
  ])("%s ends by itself", (source, syntax, end) => {
    expect(run(source, syntax, "a".repeat(50_000), 60_000)).toEqual([end !== undefined, end]);
  });

  test("a DFA that outgrows its cache is still right", () => {
    const cases = new PatternCases();
    const noise = Array.from({ length: 100_000 }, () => cases.pick(["a", "b"])).join("");
    const text = `${noise}a${"b".repeat(20)}c`;
    expect(run("[ab]*a[ab]{20}c", "extended", text, 60_000)).toEqual([true, text.length]);
  });

  test.each([
    ["^(a*)*(a*)*\\1\\2b", "a".repeat(500)],
    ["(a{1,100}){1,200}.{3000}b", "a".repeat(1 << 22)],
  ])("%s stops at the deadline", (source, text) => {
    expect(() => run(source, "extended", text, 50)).toThrow(withCode("timeout"));
  });

  test.each([
    ["too long", "a".repeat(2 ** 20 + 1)],
    ["nested too deeply", `${"(".repeat(5000)}a${")".repeat(5000)}`],
    ["full of classes", "[ab]".repeat(40_000)],
    ["repeated too often", "((a{1000}){1000}){1000}"],
  ])("a pattern that is %s is refused", (_, source) => {
    for (const syntax of ["extended", "perl", "rust"]) {
      expect(() => compilePattern([source], { syntax })).toThrow(withCode("limit_exceeded"));
    }
  });

  test.each(SYNTAXES)("any %s input compiles and runs, or is refused with a GrepfsError", (syntax) => {
    const cases = new PatternCases();
    const tokens = [
      ..."ab19,-^$.*+?(){}[]|\\\\\\:=<>!#&~' \n\0éxupPQEKkgNcdwiR😀\ud800",
      ...String.raw`(? (?: (?<= (?<n> (?-u) (?x) (?i) \( \) \{ \} {2} {0} [^ [:alpha:] \1 \x{ \p{L} \u{110000} \xff \b`.split(
        " ",
      ),
    ];
    const text = `${toBytes("ab 19 é😀")}\xff`;
    let compiled = 0;
    for (let round = 0; round < 4000 * ROUNDS; round++) {
      const source = cases.many(10, () => cases.pick(tokens)).join("");
      const options = {
        syntax,
        dialect: cases.pick(["gnu", "ripgrep"]),
        casing: cases.pick(["sensitive", "insensitive", "smart"]),
        unicode: cases.below(5) > 0,
      };
      try {
        const pattern = compilePattern([source], options);
        const match = pattern.find(text, 0);
        expect(pattern.findLine(text, 0, false) >= 0).toBe(match !== undefined);
        if (match) expect(pattern.captures(text, match)).toHaveLength(pattern.groupCount + 1);
        if (match) expect(pattern.plan.kind).not.toBe("none");
        compiled++;
      } catch (cause) {
        if (!(cause instanceof GrepfsError)) throw new Error(JSON.stringify([source, options]), { cause });
      }
    }
    expect(compiled).toBeGreaterThan(500);
  });
});

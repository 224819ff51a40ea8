import { describe, expect, test } from "vitest";
import { linesOf, PatternCases, ROUNDS } from "../../../test/support/pattern-cases.js";
import { foldBytes, printPlan, SHAPE_OF_BYTE } from "../../backend/plan.js";
import { compilePattern } from "./compile.js";

const IGNORE_CASE = { casing: "insensitive" };
const PERL = { syntax: "perl" };

describe("the plan of a pattern", () => {
  test.each([
    ["OAuth", '"oauth"'],
    ["session", '"session"', IGNORE_CASE],
    ["the", '"the"'],
    ["a", "ALL"],
    ["", "ALL"],
    ["mutex", '"mutex"', { extent: "word" }],
    ["mutex", '"\\nmutex\\n"', { extent: "line" }],
    ["^import", '"\\nimport"'],
    ["^import$", '"import"', { syntax: "rust", crlf: true }],
    ["^$", "ALL"],
    ["^#", '"\\n#"'],
    ["memory.*device", '"memory" AND "device"'],
    ["mutex|spinlock", '"mutex" OR "spinlock"'],
    ["mutex|.", "ALL"],
    ["lock|locking", '"lock"'],
    ["[gs]etValue", '"getvalue" OR "setvalue"'],
    ["colou?r", '"colour" OR "color"'],
    ["rate.?limit|throttl", '("rate" AND "limit") OR "ratelimit" OR "throttl"', IGNORE_CASE],
    ["(error)+ code", '"error code"'],
    ["(error)* code", '" code"'],
    ["\\w+_lock", '"_lock"'],
    ["café", '"café" OR "cafÉ"', IGNORE_CASE],
    ["(?<=struct )\\w+", '"struct "', PERL],
    ["value(?!s here)", '"value"', PERL],
    ["first\\nsecond", '"first\\n" AND "\\nsecond"', { syntax: "rust", subject: "lines" }],
    ["TODO", '"todo" AND <AAAA>'],
    ["TODO", '"todo"', IGNORE_CASE],
    ["CI", '"ci" AND <AA>'],
    ["0x[0-9a-f]{4}", '"0x" AND <9a[9a][9a][9a][9a]>'],
    ["[0-9]{3}-[0-9]{4}", "<999.9999>"],
    ["\\d{4}", "<9999> OR <é>", { syntax: "rust" }],
    ["\\b[A-Z]{6,}\\b", "<AAAAAA>"],
    ["[a-z]+[A-Z][a-z]+", "<aAa>"],
    ["\\s+$", "< $> OR <é>"],
    ["\\w+_\\w+", "<[9Aa_]_[9Aa_]> OR <é>"],
    ["[^\\x00-\\x7F]", "<é>", PERL],
    ["\\w{25}", "<word of 25>"],
    [".{120,}", "<line of 120>"],
  ])("%s is %s", (pattern, printed, options = {}) => {
    expect(printPlan(compilePattern([pattern], { syntax: "extended", ...options }).plan)).toBe(printed);
  });

  test("is NONE for no patterns, and ALL for more words than are worth looking up", () => {
    const words = Array.from({ length: 1000 }, (_, index) => `word${index}`);
    expect(compilePattern([], { syntax: "fixed" }).plan.kind).toBe("none");
    expect(compilePattern(words, { syntax: "fixed" }).plan.kind).toBe("all");
  });
});

/** Reads a plan as strictly as its contract allows: each leaf within one line. */
function meets(plan, text) {
  if (plan.kind === "and") return plan.parts.every((part) => meets(part, text));
  if (plan.kind === "or") return plan.parts.some((part) => meets(part, text));
  if (plan.kind === "all" || plan.kind === "none") return plan.kind === "all";
  if (plan.kind === "stretch") {
    const unit = plan.of === "line" ? "[^\\n]" : "[\\w\\xc0-\\xff][\\x80-\\xbf]*";
    return new RegExp(`(?:${unit}){${plan.length}}`).test(text);
  }
  return text.split(/[\n\0]/).some((bare) => {
    const line = `\n${bare}\n`;
    if (plan.kind === "text") return foldBytes(line).includes(plan.text);
    const shapes = Array.from(line, (byte) => 1 << SHAPE_OF_BYTE[byte.charCodeAt(0)]);
    return shapes.some((_, at) => plan.masks.every((mask, index) => mask & shapes[at + index]));
  });
}

test.each(["basic", "extended", "fixed", "perl", "rust", "ecmascript"])("no %s match fails its plan", (syntax) => {
  const cases = new PatternCases();
  let narrowed = 0;
  for (let round = 0; round < 500 * ROUNDS; round++) {
    const subject = cases.pick(["line", "line", "lines", "record"]);
    const options = {
      syntax,
      subject,
      dialect: cases.pick(["gnu", "ripgrep"]),
      casing: cases.pick(["sensitive", "sensitive", "insensitive"]),
      extent: cases.pick([undefined, undefined, undefined, "word", "line"]),
      crlf: cases.below(5) === 0,
    };
    const source = cases.pattern(syntax);
    const pattern = compilePattern([source], options);
    const lines = linesOf(cases.text(60, "invalid").replace(/[,:]/g, (sign) => cases.pick([sign, "\r", "\0"])));
    const texts = subject === "line" ? lines : lines.map((line) => `${line}\n${cases.pick(lines)}`);
    const matching = texts.filter((text) => pattern.find(text, 0));
    const lost = matching.filter((text) => !meets(pattern.plan, text));
    expect(lost, `${source} ${JSON.stringify(options)} ${printPlan(pattern.plan)}`).toEqual([]);
    if (matching.length > 0 && pattern.plan.kind !== "all") narrowed++;
  }
  expect(narrowed).toBeGreaterThan(20);
});

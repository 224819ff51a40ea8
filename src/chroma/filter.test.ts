import fc from "fast-check";
import { expect, test } from "vitest";
import { foldBytes } from "../backend/plan.js";
import { toBytes } from "../bytes.js";
import { filtersOf } from "./filter.js";

const leaf = (text) => ({ kind: "text", text: foldBytes(toBytes(text)) });
const regexesOf = (filters) => filters.flatMap((filter) => filter.$or.flatMap((part) => part.$regex ?? []));

test("some chunk meets the filter, wherever the text is cut", () => {
  const characters = fc.array(fc.constantFrom(..."abKiIİıſ\u212aé😀.(^$]\\"), { maxLength: 40 });
  const cuts = fc.array(fc.nat(100), { maxLength: 40 });
  fc.assert(
    fc.property(characters, characters, characters, cuts, (before, needle, after, cuts) => {
      fc.pre(needle.length > 1);
      const text = [...before, ...needle, ...after];
      const edges = [0, ...cuts.sort((a, b) => a - b), Infinity];
      const chunks = edges.slice(1).map((end, at) => text.slice(edges[at], end).join(""));
      const [{ $regex }, { $not_regex }] = filtersOf(leaf(needle.join("")), true)[0].$or;
      const [wanted, usual] = [$regex, $not_regex].map((regex) => new RegExp(regex.slice("(?i)".length), "iu"));
      expect(Buffer.byteLength($regex)).toBeLessThanOrEqual(256);
      expect(chunks.some((chunk) => chunk !== "" && (wanted.test(chunk) || !usual.test(chunk)))).toBe(true);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test.each([
  [leaf("\n  OAuth\n"), ["(?i)oauth"]],
  [{ kind: "and", parts: [leaf("ab"), leaf("token"), { kind: "shape", masks: [1] }] }, ["(?i)token"]],
  [{ kind: "or", parts: [leaf("a.b"), leaf("xy")] }, ["(?i)a\\.b|xy"]],
  [{ kind: "none" }, []],
])("%j becomes %j", (plan, regexes) => {
  expect(regexesOf(filtersOf(plan, false))).toEqual(regexes);
});

test.each([
  [{ kind: "all" }],
  [leaf("a")],
  [{ kind: "or", parts: [leaf("token"), { kind: "shape", masks: [1] }] }],
  [{ kind: "or", parts: Array.from({ length: 500 }, (_, at) => leaf(`word${at}`)) }],
])("plan %# is scanned", (plan) => {
  expect(filtersOf(plan, true)).toBeUndefined();
});

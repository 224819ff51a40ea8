import fc from "fast-check";
import { expect, test } from "vitest";
import { toBytes } from "../bytes.js";
import { formatOf, Outline } from "./passages.js";

function textsOf(path, text) {
  const outline = new Outline(toBytes(text), formatOf(path));
  return Array.from(outline.passages(), (passage) => outline.textOf(passage));
}

const PAGE = `---
title: "Keys"
description: >
  All about
  keys
---

Intro.

## Making
### By hand

See [the form](https://example.com/form).

\`\`\`sh
# not a heading
\`\`\`

## Revoking

Gone.
`;

test.each([
  ["as written", PAGE],
  ["with a BOM and CRLF", `\ufeff${PAGE.replaceAll("\n", "\r\n")}`],
])("passages follow headings, and carry the title and description, %s", (_, page) => {
  expect(textsOf("/a.MDX", page)).toEqual([
    "Keys All about keys",
    "Keys All about keys Intro.",
    "Keys > Making > By hand All about keys Making By hand See the form . sh not a heading",
    "Keys > Revoking All about keys Revoking Gone.",
  ]);
});

test("underlined headings count in prose, and # does not in code", () => {
  expect(textsOf("/a.rst", "=====\nTitle\n=====\n\nOne.\n\nPart\n----\nTwo.\n")).toEqual([
    "Title Title One.",
    "Title > Part Part Two.",
  ]);
  expect(textsOf("/a.py", "# one\nx = 1\n# two\ny = 2\n")).toEqual(["# one x = 1 # two y = 2"]);
});

test("a binary file has none", () => {
  expect(textsOf("/a.md", "text\0more")).toEqual([]);
});

test("passages are short, in order, cut between characters, and leave out only blanks", () => {
  const piece = fc.constantFrom("word ", "\n", "\n\n", "# h\n", "```\n", "===\n", "漢".repeat(300), "😀".repeat(200));
  const property = fc.property(
    fc.array(piece, { size: "large" }),
    fc.constantFrom("markdown", "code"),
    (pieces, format) => {
      const text = toBytes(pieces.join(""));
      let covered = 0;
      for (const { start, end } of new Outline(text, format).passages()) {
        expect(start).toBeGreaterThanOrEqual(covered);
        expect(text.slice(covered, start).trim()).toBe("");
        expect(end - start).toBeLessThan(1500);
        expect(text[start]).not.toMatch(/[\x80-\xbf]/);
        covered = end;
      }
      expect(text.slice(covered).trim()).toBe("");
    },
  );
  fc.assert(property, { seed: 1, numRuns: 40 });
});

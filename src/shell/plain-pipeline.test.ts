import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parsePlainList } from "./plain-pipeline.js";

const wordsOf = ({ name, args }) =>
  [name, ...args].map(({ parts }) => parts.map((part) => part.value ?? part.pattern).join(""));

test.each([
  "a;; b",
  "; a",
  "a && || b",
  "a |& b",
  "a &",
  "a $x",
  'a "$x"',
  "a `b`",
  "a {b,c}",
  "a ~",
  "a #b",
  "a >b",
  "a 2>b",
  "a 12>&1",
  "a 'b",
  "(a)",
  "a \\\nb",
  "a 2>&12",
])("leaves %j to the interpreter", (script) => expect(parsePlainList(script)).toBeUndefined());

test("reads stages and redirections", () => {
  const [
    {
      pipeline: { commands },
    },
  ] = parsePlainList(String.raw`grep -r "a\|b$" *.md 2>/dev/null|head -3 2>&1`);
  expect(commands.map(wordsOf)).toEqual([
    ["grep", "-r", "a\\|b$", "*.md"],
    ["head", "-3"],
  ]);
  expect(commands.map(({ redirections }) => redirections.map(({ operator }) => operator))).toEqual([[">"], [">&"]]);
});

test("reads a list", () => {
  const items = parsePlainList("\na && b |\n c ||\n d 2>&1; e\n\nf;\n");
  expect(items.map(({ operator, pipeline }) => operator + pipeline.commands.map(wordsOf)).join(" ")).toBe(
    ";a &&b,c ||d ;e ;f",
  );
});

test("splits and unquotes words as bash does", () => {
  const piece = fc.constantFrom(
    ..."ab é=!-,/ \t'\"\\$*?",
    "{}",
    "[a]",
    '"a b"',
    "'$a'",
    '"\\$\\a\\\\"',
    '"$"',
    "\u00a0",
    "\r",
  );
  const lines = fc
    .sample(fc.array(piece, { maxLength: 10 }), { seed: 1, numRuns: 3000 })
    .map((pieces) => `show ${pieces.join("")}`);
  const plain = lines.filter(parsePlainList);
  const input = `set -f; show() { printf '%s\\1' show "$@"; printf '\\2'; }\n${plain.join("\n")}\n`;
  const real = execFileSync("bash", { input, encoding: "utf8" }).split("\x02").slice(0, -1);
  expect(plain.length).toBeGreaterThan(1000);
  expect(plain.map((line) => wordsOf(parsePlainList(line)[0].pipeline.commands[0]))).toEqual(
    real.map((words) => words.split("\x01").slice(0, -1)),
  );
});

import { expect, test } from "vitest";
import { compileGlob } from "./glob.js";

test.each([
  ["*.md", "a/.b.md", true],
  ["*.md", "a.mdx", false],
  ["a?c", "a/c", true],
  ["a?c", "a😀c", true],
  ["a*b*c", "abcbc", true],
  ["a*ab", "ab", false],
  ["[a-c]x", "bx", true],
  ["[!a-c]x", "bx", false],
  ["[^a-c]x", "dx", true],
  ["[]a]", "]", true],
  ["[!]]", "a", true],
  ["[!]", "[!]", true],
  ["[a-]", "-", true],
  ["[z-a]", "b", false],
  ["[[:digit:]x]*", "1st", true],
  ["[id", "[id", true],
  ["\\[id\\]", "[id]", true],
  ["\\*", "a", false],
  ["{a,b}", "a", false],
  ["**", "", true],
])("%s against %s is %s", (glob, text, expected) => {
  expect(compileGlob(glob)(text)).toBe(expected);
});

test("can ignore case", () => {
  expect(compileGlob("*RÉAD[a-z]e*", { ignoreCase: true })("réadME.md")).toBe(true);
});

test("does not backtrack over stars", () => {
  expect(compileGlob(`${"*a".repeat(200)}b`)("a".repeat(4000))).toBe(false);
});

import { type Bytes, toText } from "../bytes.js";

/**
 * A condition that every match of a pattern meets, for an index to test. It may let through text that does not match,
 * and never rules out text that does.
 *
 * Leaves are read against lines with a newline before and after each. So a leaf may start or end with a newline to mean
 * the edge of a line, but no leaf reaches across one.
 */
export type Plan =
  | { readonly kind: "all" }
  | { readonly kind: "none" }
  | { readonly kind: "and" | "or"; readonly parts: readonly Plan[] }
  /** The line holds these bytes, once both are folded by `foldBytes`. Whole UTF-8 characters only. */
  | { readonly kind: "text"; readonly text: Bytes }
  /** The line holds a run of bytes whose shapes are in these sets. Bit `1 << shape` of a mask admits that shape. */
  | { readonly kind: "shape"; readonly masks: readonly number[] }
  /** The line has this many bytes, or this many characters in a row that are letters, digits, `_` or not ASCII. */
  | { readonly kind: "stretch"; readonly of: "line" | "word"; readonly length: number };

/** Nearly every block has shorter ones. */
export const MIN_STRETCH = { line: 80, word: 16 } as const;

export const ALL: Plan = { kind: "all" };
export const NONE: Plan = { kind: "none" };

/** The only characters beyond ASCII that some tool treats as another case of an ASCII letter: İ, ı, ſ and Kelvin. */
export const ASCII_LOOKALIKES: ReadonlyMap<Bytes, Bytes> = new Map([
  ["\xc4\xb0", "i"],
  ["\xc4\xb1", "i"],
  ["\xc5\xbf", "s"],
  ["\xe2\x84\xaa", "k"],
]);

const FOLDABLE = new RegExp(`[A-Z\\0]|${[...ASCII_LOOKALIKES.keys()].join("|")}`, "g");

/**
 * Lower-cases ASCII letters and their lookalikes, and makes NUL a newline, as grep does in binary files and under -z.
 * Other letters keep their case, so that a stored index does not depend on a Unicode version.
 */
export function foldBytes(bytes: Bytes): Bytes {
  return bytes.replace(
    FOLDABLE,
    (found) => ASCII_LOOKALIKES.get(found) ?? (found === "\0" ? "\n" : found.toLowerCase()),
  );
}

/** Coarse classes of bytes. They let an index narrow a pattern with no literal, such as `[0-9]{3}-[A-Z]{2}`. */
export const Shape = { digit: 0, upper: 1, lower: 2, blank: 3, underscore: 4, edge: 5, other: 6, nonAscii: 7 } as const;

const SHAPE_TESTS = [/[0-9]/, /[A-Z]/, /[a-z]/, /[ \t\v\f\r]/, /_/, /[\n\0]/, /[\0-\x7f]/, /./s];
const SHAPE_SIGNS = ["9", "A", "a", " ", "_", "$", ".", "é"];

export const SHAPE_OF_BYTE = Uint8Array.from({ length: 256 }, (_, byte) =>
  SHAPE_TESTS.findIndex((test) => test.test(String.fromCharCode(byte))),
);

export function printPlan(plan: Plan): string {
  switch (plan.kind) {
    case "all":
    case "none":
      return plan.kind.toUpperCase();
    case "text":
      return JSON.stringify(toText(plan.text));
    case "stretch":
      return `<${plan.of} of ${plan.length}>`;
    case "shape":
      return `<${plan.masks.map(printMask).join("")}>`;
    default:
      return plan.parts
        .map((part) => ("parts" in part ? `(${printPlan(part)})` : printPlan(part)))
        .join(` ${plan.kind.toUpperCase()} `);
  }
}

function printMask(mask: number): string {
  const signs = SHAPE_SIGNS.filter((_, shape) => mask & (1 << shape)).join("");
  return signs.length === 1 ? signs : `[${signs}]`;
}

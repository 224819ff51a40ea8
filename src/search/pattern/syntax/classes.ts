import { CharSet, RAW } from "../char-set.js";
import { lazy } from "../lazy.js";

type Class = () => CharSet;

function wideTest(source: string): (code: number) => boolean {
  const regex = lazy(() => new RegExp(source, "u"));
  return (code) => code < RAW && regex().test(String.fromCodePoint(code));
}

/** V8 is slow to compile a Unicode property, so `wide` stays text until a character beyond ASCII turns up. */
function define(ascii: RegExp, wide?: string): Class {
  return lazy(() => CharSet.matching(ascii, wide === undefined ? [] : wideTest(wide)));
}

const GLIBC_BLANK = "\\u1680\\u2000-\\u2006\\u2008-\\u200a\\u205f\\u3000";
const GLIBC_ALPHA = "\\p{Alphabetic}\\p{Nd}";
const GLIBC_CONTROL = "\\p{Cc}\\u2028\\u2029";

/** Each POSIX class: its ASCII members, and the others in glibc's C.UTF-8 and in PCRE2's Unicode mode. */
const POSIX: Record<string, readonly [RegExp, string?, string?]> = {
  alpha: [/[A-Za-z]/, `[${GLIBC_ALPHA}]`, "\\p{L}"],
  alnum: [/[A-Za-z0-9]/, `[${GLIBC_ALPHA}]`, "[\\p{L}\\p{N}]"],
  upper: [/[A-Z]/, "[\\p{Uppercase}\\p{Lt}]", "\\p{Lu}"],
  lower: [/[a-z]/, "[\\p{Lowercase}\\u01c5\\u01c8\\u01cb\\u01f2]", "\\p{Ll}"],
  digit: [/[0-9]/, undefined, "\\p{Nd}"],
  xdigit: [/[0-9A-Fa-f]/],
  space: [/[\t-\r ]/, `[${GLIBC_BLANK}\\u2028\\u2029]`, "[\\p{White_Space}\\u180e]"],
  blank: [/[\t ]/, `[${GLIBC_BLANK}]`, "[\\p{Zs}\\u180e]"],
  cntrl: [/[^ -~]/, `[${GLIBC_CONTROL}]`, "\\p{Cc}"],
  print: [/[ -~]/, `[^${GLIBC_CONTROL}\\p{Cn}]`, `[^${GLIBC_CONTROL}\\p{Cn}\\p{Co}]`],
  graph: [/[!-~]/, `[^${GLIBC_CONTROL}${GLIBC_BLANK}\\p{Cn}]`, "[^\\p{Z}\\p{Cc}\\p{Cn}\\p{Co}]"],
  punct: [/[!-/:-@[-`{-~]/, `[^${GLIBC_CONTROL}${GLIBC_BLANK}${GLIBC_ALPHA}\\p{Cn}]`, "\\p{P}"],
  word: [/\w/, `[${GLIBC_ALPHA}]`, "[\\p{L}\\p{N}\\p{Mn}\\p{Pc}]"],
  ascii: [/[\0-\x7f]/],
};

export type Classes = ReadonlyMap<string, Class>;

function posixClasses(column?: 1 | 2): Classes {
  return new Map(Object.entries(POSIX).map(([name, row]) => [name, define(row[0], column && row[column])]));
}

export const ASCII_CLASSES = posixClasses();
export const GLIBC_CLASSES = posixClasses(1);
export const PCRE_CLASSES = posixClasses(2);
export const RUST_CLASSES: Classes = new Map([
  ["digit", define(/\d/, "\\p{Nd}")],
  ["space", define(/\s/, "\\p{White_Space}")],
  ["word", define(/\w/, "[\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}]")],
]);
export const ECMASCRIPT_CLASSES: Classes = new Map([...ASCII_CLASSES, ["space", define(/\s/, "\\s")]]);

export const verticalSpace = define(/[\n-\r]/, "[\\x85\\u2028\\u2029]");

/** A class that the table is known to have. */
export function classOf(classes: Classes, name: string): CharSet {
  return (classes.get(name) as Class)();
}

const properties = new Map<string, CharSet>();

/** The set for `\p{name}`. The tools ignore case and spaces in a name and V8 does not, so try its spellings. */
export function unicodeProperty(name: string): CharSet | undefined {
  const [, key = "", value] = /^(?:([\w -]+)[=:])?([\w &-]+)$/.exec(name) ?? [];
  if (value === undefined) return undefined;
  const words = value === "L&" ? ["LC"] : value.trim().split(/[ _-]+|(?<=[a-z])(?=[A-Z])/);
  const titled = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase()).join("_");
  const prefixes = PROPERTY_PREFIXES.get(key.toLowerCase().replace(/[ _-]/g, "")) ?? [];
  const sources = prefixes.flatMap((prefix) => [value, titled, value.toUpperCase()].map((it) => `\\p{${prefix}${it}}`));
  const source = sources.find((it) => properties.has(it)) ?? sources.find((it) => tryRegExp(it, "u") instanceof RegExp);
  if (source === undefined) return undefined;
  const set = properties.get(source) ?? CharSet.matching(new RegExp(source, "u"), wideTest(source));
  properties.set(source, set);
  return set;
}

const PROPERTY_PREFIXES = new Map([
  ["", ["", "sc="]],
  ["gc", ["gc="]],
  ["generalcategory", ["gc="]],
  ["sc", ["sc="]],
  ["script", ["sc="]],
  ["scx", ["scx="]],
  ["scriptextensions", ["scx="]],
]);

export function tryRegExp(source: string, flags: string): RegExp | Error {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    return error as Error;
  }
}

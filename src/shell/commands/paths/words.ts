import { invalid } from "../../../errors.js";

/** The value of an option that takes one of a few words, which may be abbreviated. */
export function chooseWord<Value>(typed: string, option: string, choices: Record<string, Value>): Value {
  if (Object.hasOwn(choices, typed)) return choices[typed];
  const words = Object.keys(choices);
  const values = new Set(words.filter((word) => word.startsWith(typed)).map((word) => choices[word]));
  if (values.size === 1) return [...values][0];
  const valid = words.map((word) => `\n  - ‘${word}’`).join("");
  throw invalid(
    `${values.size > 1 ? "ambiguous" : "invalid"} argument ‘${typed}’ for ‘${option}’\nValid arguments are:${valid}`,
  );
}

/** For `--time`. A document has one time, which stands for them all. */
export function checkTimeWord(typed: string): void {
  const words = "atime access use ctime status birth creation mtime modification".split(" ");
  chooseWord(typed, "--time", Object.fromEntries(words.map((word) => [word, true])));
}

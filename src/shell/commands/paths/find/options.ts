import { invalid } from "../../../../errors.js";
import type { Primary, PrimaryParser, Search, Words } from "./expression.js";
import { checkRegexType } from "./regex.js";

const ALWAYS: Primary = { test: () => true };

function option(apply: (search: Search, words: Words) => void): PrimaryParser {
  return (words, search) => {
    apply(search, words);
    return ALWAYS;
  };
}

function takeDepth({ name, take }: Words): number {
  const text = take();
  if (!/^\d+$/.test(text)) throw invalid(`Expected a positive decimal integer argument to ${name}, but got ‘${text}’`);
  return Number(text);
}

const contentsFirst = option((search) => {
  search.contentsFirst = true;
});

/** There are no links, no other filesystems and no races, so these have nothing to change. */
const WITHOUT_EFFECT = "-follow -mount -xdev -noleaf -ignore_readdir_race -noignore_readdir_race -warn -nowarn";

export const OPTIONS: Record<string, PrimaryParser> = {
  ...Object.fromEntries(WITHOUT_EFFECT.split(" ").map((name) => [name, () => ALWAYS])),
  "-d": contentsFirst,
  "-depth": contentsFirst,
  "-daystart": option((search) => {
    search.countsFromMidnight = true;
  }),
  "-maxdepth": option((search, words) => {
    search.maxDepth = takeDepth(words);
  }),
  "-mindepth": option((search, words) => {
    search.minDepth = takeDepth(words);
  }),
  "-regextype": option((search, words) => {
    search.regexType = checkRegexType(words.take());
  }),
};

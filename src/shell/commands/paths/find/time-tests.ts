import { invalid } from "../../../../errors.js";
import { DAY_MS } from "../times.js";
import { parseDate } from "./dates.js";
import type { Primary, PrimaryParser, Search } from "./expression.js";
import { takeEntry } from "./tests.js";

/*
 * A document has one time, which stands for its access, change and birth times too.
 */

const MINUTE_MS = 60_000;

function timeTest(search: Search, holds: (time: number) => boolean): Primary {
  search.isRepeatable = false;
  return { test: ({ entry }) => holds(search.call.files.mtime(entry)) };
}

/** An age in days is rounded down, and one in minutes up. */
const byAge: PrimaryParser = ({ name, take }, search) => {
  const text = take();
  const [, sign, number] = /^([+-]?)(\d+(?:\.\d*)?|\.\d+)$/.exec(text) ?? [];
  if (!number) throw invalid(`invalid argument \`${text}' to \`${name}'`);
  const unit = name.endsWith("min") ? MINUTE_MS : DAY_MS;
  const now = search.countsFromMidnight ? (Math.floor(search.now / DAY_MS) + 1) * DAY_MS : search.now;
  const limit = now - Number(number) * unit;
  if (sign === "-") return timeTest(search, (time) => time > limit);
  const oldest = unit === DAY_MS ? limit - unit : limit;
  return timeTest(search, sign === "+" ? (time) => time < oldest : (time) => time > oldest && time <= oldest + unit);
};

const newerThanFile: PrimaryParser = async (words, search) => {
  const reference = search.call.files.mtime(await takeEntry(words, search));
  return timeTest(search, (time) => time > reference);
};

const newerThanDate: PrimaryParser = ({ take }, search) => {
  const text = take();
  const reference = parseDate(text, search.now);
  if (Number.isNaN(reference)) throw invalid(`I cannot figure out how to interpret ‘${text}’ as a date or time`);
  return timeTest(search, (time) => time > reference);
};

export const TIME_TESTS: Record<string, PrimaryParser> = {
  "-newer": newerThanFile,
  "-anewer": newerThanFile,
  "-cnewer": newerThanFile,
};
for (const kind of "acm") TIME_TESTS[`-${kind}time`] = TIME_TESTS[`-${kind}min`] = byAge;
for (const kind of "aBcm") {
  TIME_TESTS[`-newer${kind}t`] = newerThanDate;
  for (const reference of "aBcm") TIME_TESTS[`-newer${kind}${reference}`] = newerThanFile;
}

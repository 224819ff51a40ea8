import { invalid } from "../../../errors.js";

export const DAY_MS = 86_400_000;
const HALF_YEAR_MS = (365.2425 * DAY_MS) / 2;
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");

const COMPOSITES: Record<string, string> = {
  c: "%a %b %e %H:%M:%S %Y",
  D: "%m/%d/%y",
  F: "%Y-%m-%d",
  r: "%I:%M:%S %p",
  R: "%H:%M",
  T: "%H:%M:%S",
  x: "%m/%d/%y",
  X: "%H:%M:%S",
};

const WORDS: Record<string, (date: Date) => string> = {
  a: (date) => WEEKDAYS[date.getUTCDay()].slice(0, 3),
  A: (date) => WEEKDAYS[date.getUTCDay()],
  b: (date) => MONTHS[date.getUTCMonth()].slice(0, 3),
  h: (date) => MONTHS[date.getUTCMonth()].slice(0, 3),
  B: (date) => MONTHS[date.getUTCMonth()],
  N: (date) => `${String(date.getUTCMilliseconds()).padStart(3, "0")}000000`,
  p: (date) => (date.getUTCHours() < 12 ? "AM" : "PM"),
  P: (date) => (date.getUTCHours() < 12 ? "am" : "pm"),
  z: () => "+0000",
  Z: () => "UTC",
  n: () => "\n",
  t: () => "\t",
  "%": () => "%",
};

const daysIntoYear = (date: Date) => Math.floor((date.getTime() - Date.UTC(date.getUTCFullYear(), 0)) / DAY_MS);
const daysIntoWeek = (date: Date) => (date.getUTCDay() + 6) % 7;
/** An ISO week belongs to the year of its Thursday. */
const thursdayOf = (date: Date) => new Date(date.getTime() + (3 - daysIntoWeek(date)) * DAY_MS);

const NUMBERS: Record<string, [value: (date: Date) => number, width: number, fill?: string]> = {
  C: [(date) => Math.floor(date.getUTCFullYear() / 100), 2],
  d: [(date) => date.getUTCDate(), 2],
  e: [(date) => date.getUTCDate(), 2, " "],
  G: [(date) => thursdayOf(date).getUTCFullYear(), 1],
  H: [(date) => date.getUTCHours(), 2],
  I: [(date) => date.getUTCHours() % 12 || 12, 2],
  j: [(date) => daysIntoYear(date) + 1, 3],
  k: [(date) => date.getUTCHours(), 2, " "],
  l: [(date) => date.getUTCHours() % 12 || 12, 2, " "],
  m: [(date) => date.getUTCMonth() + 1, 2],
  M: [(date) => date.getUTCMinutes(), 2],
  s: [(date) => Math.floor(date.getTime() / 1000), 1],
  S: [(date) => date.getUTCSeconds(), 2],
  u: [(date) => daysIntoWeek(date) + 1, 1],
  U: [(date) => Math.floor((daysIntoYear(date) + 7 - date.getUTCDay()) / 7), 2],
  V: [(date) => Math.floor(daysIntoYear(thursdayOf(date)) / 7) + 1, 2],
  w: [(date) => date.getUTCDay(), 1],
  W: [(date) => Math.floor((daysIntoYear(date) + 7 - daysIntoWeek(date)) / 7), 2],
  y: [(date) => date.getUTCFullYear() % 100, 2],
  Y: [(date) => date.getUTCFullYear(), 1],
};

/** Prints milliseconds since the epoch. */
type TimeFormat = (time: number) => string;

/** As strftime, in UTC. */
export function timeFormat(format: string): TimeFormat {
  const parts = format
    .replace(/%(.)/gs, (directive, letter) => COMPOSITES[letter] ?? directive)
    .split(/(%[-_0^]?.)/s)
    .map(compileDirective);
  return (time) => {
    const date = new Date(time);
    return parts.reduce((text, part) => text + part(date), "");
  };
}

function compileDirective(text: string): (date: Date) => string {
  const [, flag, letter] = /^%([-_0^]?)(.)$/s.exec(text) ?? [];
  const word = WORDS[letter];
  if (word) return flag === "^" ? (date) => word(date).toUpperCase() : word;
  if (!NUMBERS[letter]) return () => text;
  const [value, width, usualFill = "0"] = NUMBERS[letter];
  const fill = { "-": "", _: " ", "0": "0" }[flag] ?? usualFill;
  return (date) => String(value(date)).padStart(width, fill);
}

export const FULL_ISO = "%F %T.%N %z";

/** Each has a format for old times and, after a newline, one for the last six months. */
const STYLES = new Map([
  ["full-iso", FULL_ISO],
  ["long-iso", "%F %R"],
  ["iso", "%F \n%m-%d %R"],
  ["locale", "%b %e  %Y\n%b %e %R"],
]);

/** For `--time-style`. */
export function timeStyle(style: string): TimeFormat {
  const formats = style.startsWith("+") ? style.slice(1) : STYLES.get(style);
  if (formats === undefined) {
    throw invalid(
      `invalid argument ‘${style}’ for ‘time style’\nValid arguments are: ${[...STYLES.keys(), "+FORMAT"].join(", ")}`,
    );
  }
  const [old, recent = old] = formats.split("\n").map(timeFormat);
  const now = Date.now();
  return (time) => (time <= now && time > now - HALF_YEAR_MS ? recent : old)(time);
}

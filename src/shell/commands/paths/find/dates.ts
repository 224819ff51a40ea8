import { DAY_MS } from "../times.js";

const UNIT_MS: Record<string, number> = {
  sec: 1000,
  second: 1000,
  min: 60_000,
  minute: 60_000,
  hour: 3_600_000,
  day: DAY_MS,
  week: 7 * DAY_MS,
  fortnight: 14 * DAY_MS,
};
const UNIT_MONTHS: Record<string, number> = { month: 1, year: 12 };
const SYNONYMS: Record<string, string> = {
  yesterday: "-1 day",
  tomorrow: "1 day",
  last: "-1",
  next: "1",
  now: "",
  today: "",
};
const SYNONYM = new RegExp(`\\b(?:${Object.keys(SYNONYMS).join("|")})\\b`, "g");
const RELATIVE = new RegExp(
  `([+-]? ?\\d+)? ?(${Object.keys({ ...UNIT_MS, ...UNIT_MONTHS }).join("|")})s?\\b( ago)?`,
  "g",
);
const MONTH_NAME = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/;
const MAX_LENGTH = 200;

/** The common forms of `date -d`, in UTC: `2024-03-01 12:00`, `1 Mar 2024`, `@SECONDS`, `2 days ago`. Otherwise NaN. */
export function parseDate(text: string, now: number): number {
  if (text.length > MAX_LENGTH) return Number.NaN;
  if (/^@-?\d+(?:\.\d+)?$/.test(text)) return Number(text.slice(1)) * 1000;
  let shiftMs = 0;
  let shiftMonths = 0;
  const absolute = text
    .toLowerCase()
    .replace(SYNONYM, (word) => SYNONYMS[word])
    .replace(RELATIVE, (_, number: string | undefined, unit: string, ago: string | undefined) => {
      const count = Number(number?.replace(" ", "") ?? 1) * (ago ? -1 : 1);
      shiftMs += count * (UNIT_MS[unit] ?? 0);
      shiftMonths += count * (UNIT_MONTHS[unit] ?? 0);
      return "";
    })
    .trim();
  const date = new Date(absolute === "" ? now : parseAbsolute(absolute, new Date(now)));
  return date.setUTCMonth(date.getUTCMonth() + shiftMonths) + shiftMs;
}

function parseAbsolute(text: string, now: Date): number {
  const dated = text
    .replace(/^(\d{4})(\d\d)(\d\d)\b/, "$1-$2-$3")
    .replace(/^(?=\d\d?:)/, `${now.toISOString().slice(0, 10)} `)
    .replace(/(?<=\d)t(?=\d)/, " ");
  const isNamed = MONTH_NAME.test(dated);
  if (!isNamed && !/^\d+[-/]\d+[-/]\d+\b/.test(dated)) return Number.NaN;
  const withYear = isNamed && !/\d{4}/.test(dated) ? `${dated} ${now.getUTCFullYear()}` : dated;
  const hasZone = /(?:z|utc|gmt|:\d\d ?[+-]\d\d:?\d\d)$/.test(withYear);
  return Date.parse(hasZone ? withYear : `${withYear} UTC`);
}

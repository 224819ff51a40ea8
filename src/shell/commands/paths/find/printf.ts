import { type Bytes, toBytes } from "../../../../bytes.js";
import { invalid } from "../../../../errors.js";
import type { Files, Soon } from "../../../files.js";
import { modeOf } from "../../../fs/document-fs.js";
import type { Invocation } from "../../../invocation.js";
import { escapeCharacter, layOutNumber, layOutText, layoutOf, unescapeByte } from "../directives.js";
import { andThen, DEVICE, inodeNumber, linksOf, modeText, ownerOf, sizeOf, usageOf } from "../metadata.js";
import { timeFormat, timeStyle } from "../times.js";
import type { Visit } from "./expression.js";
import { FILESYSTEM_TYPE } from "./tests.js";

type Field = (visit: Visit, files: Files) => Soon<string | number>;
type Piece = (visit: Visit) => Soon<Bytes>;

export interface Format {
  readonly render: Piece;
  readonly usesSize?: boolean;
}

/** The last part keeps the slashes after it. */
export const LAST_PART = /[^/]+\/*$|^\/+$/;
const FRACTION = ".%N0";
const TIME_FORMATS: Record<string, string> = {
  "@": `%s${FRACTION}`,
  "+": `%F+%T${FRACTION}`,
  S: `%S${FRACTION}`,
  T: `%T${FRACTION}`,
  X: `%T${FRACTION}`,
};

function timeField(format: string): Field {
  const show = timeFormat(format);
  return ({ entry }, files) => show(files.mtime(entry));
}

const fullTime = timeField(`%a %b %e %T${FRACTION} %Y`);
const typeLetter: Field = ({ entry }) => entry.kind[0];

const FIELDS: Record<string, Field> = {
  a: fullTime,
  c: fullTime,
  t: fullTime,
  b: ({ entry }) => usageOf(entry) / 512,
  k: ({ entry }) => usageOf(entry) / 1024,
  s: ({ entry }) => sizeOf(entry),
  S: ({ entry }) => Number((usageOf(entry) / sizeOf(entry) || 1).toPrecision(6)),
  D: () => DEVICE,
  F: () => FILESYSTEM_TYPE,
  f: ({ entry, path, depth }) => (depth > 0 ? entry.name : (LAST_PART.exec(path)?.[0] ?? path)),
  h: ({ path }) => {
    const trimmed = path.endsWith("/") ? path.replace(/(?<=.[^/])\/+$/s, "") : path;
    return trimmed.includes("/") ? trimmed.slice(0, trimmed.lastIndexOf("/")) : ".";
  },
  H: ({ start }) => start,
  p: ({ path }) => path,
  P: ({ path, start }) => path.slice(start.length).replace(/^\//, ""),
  g: ({ entry }) => ownerOf(entry).name,
  u: ({ entry }) => ownerOf(entry).name,
  G: ({ entry }) => ownerOf(entry).id,
  U: ({ entry }) => ownerOf(entry).id,
  i: ({ entry }, files) => inodeNumber(files, entry),
  l: () => "",
  M: ({ entry }) => modeText(entry),
  n: ({ entry }, files) => linksOf(files, entry),
  y: typeLetter,
  Y: typeLetter,
};

const TOKEN = /\\([0-7]{1,3}|.?)|%([-+ #]*)(0?)(\d*)(?:\.(\d*))?([ABCT].|.?)|[^\\%]+/gs;

export function compileFormat(format: string, call: Invocation): Format {
  const pieces: Piece[] = [];
  let usesSize = false;
  for (const [token, code, flags, zero, width, precision, letters] of toBytes(format).matchAll(TOKEN)) {
    if (code === "c") break;
    if (letters === "") throw invalid("error: % at end of format string");
    const piece = letters && compileDirective(letters, layoutOf(flags + zero, width, precision), call.files);
    const text = code === undefined ? (letters === "%" ? "%" : undefined) : unescapeByte(code);
    if (code !== undefined && text === undefined) call.warn(`warning: unrecognized escape \`${token}'`);
    else if (letters && !piece && !text) call.warn(`warning: unrecognized format directive \`%${letters}'`);
    pieces.push(piece || (() => text ?? token));
    usesSize ||= /^[bksS]$/.test(letters);
  }
  const render: Piece = (visit) => {
    const parts = pieces.map((piece) => piece(visit));
    return parts.every((part) => typeof part === "string")
      ? parts.join("")
      : Promise.all(parts).then((all) => all.join(""));
  };
  return { render, usesSize };
}

function compileDirective(letters: string, layout: ReturnType<typeof layoutOf>, files: Files): Piece | undefined {
  if (letters === "d") return ({ depth }) => layOutNumber(depth, 10, layout);
  if (letters === "m") return ({ entry }) => layOutNumber(modeOf(entry), 8, layout);
  const field = letters.length === 2 ? timeField(TIME_FORMATS[letters[1]] ?? `%${letters[1]}`) : FIELDS[letters];
  const show = (value: string | number) => layOutText(toBytes(String(value)), layout);
  return field && ((visit) => andThen(field(visit, files), show));
}

/** The lines of -ls. */
export function listingFormat(call: Invocation): Format {
  const columns = compileFormat("%9i %6k %M %3n %-8u %-8g %8s ", call);
  const showTime = timeStyle("locale");
  const render: Piece = (visit) => {
    const path = toBytes(visit.path).replace(/[^!-~]|["\\]/g, escapeCharacter);
    return andThen(columns.render(visit), (text) => `${text}${showTime(call.files.mtime(visit.entry))} ${path}\n`);
  };
  return { render, usesSize: true };
}

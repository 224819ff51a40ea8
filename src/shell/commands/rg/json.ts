import { isUtf8 } from "node:buffer";
import { type Bytes, isAscii, toBuffer } from "../../../bytes.js";
import type { Lines } from "../../../search/lines.js";
import { NO_NUL } from "../../../tree/entry.js";
import type { Hit } from "./hits.js";
import type { Stats } from "./stats.js";

/* The messages of --json, with keys in ripgrep's order. JSON leaves bytes over 127 alone, so UTF-8 needs no decoding. */

export function beginMessage(name: Bytes): Bytes {
  return message("begin", { path: data(name) });
}

export function lineMessage(
  name: Bytes,
  lines: Lines,
  { row, rows, selected, numbered }: { row: number; rows: number; selected: boolean; numbered: boolean },
  hits: readonly Hit[],
): Bytes {
  const text = lines.raw(row, rows);
  return message(selected ? "match" : "context", {
    path: data(name),
    lines: data(text),
    line_number: numbered ? lines.numberOf(row) : null,
    absolute_offset: lines.offsetOf(row),
    submatches: hits.map(({ start, end, replacement }) => ({
      match: data(text.slice(start, end)),
      replacement: replacement === undefined ? undefined : data(replacement),
      start,
      end,
    })),
  });
}

export function endMessage(name: Bytes, nulAt: number, stats: Stats): Bytes {
  const elapsed = { secs: 0, nanos: 0, human: "0.000000s" };
  const binary = nulAt === NO_NUL ? null : nulAt;
  return message("end", { path: data(name), binary_offset: binary, stats: { elapsed, ...figures(stats) } });
}

export function summaryMessage(stats: Stats): Bytes {
  const elapsed = { human: "0.000000s", nanos: 0, secs: 0 };
  const sorted = Object.entries({ elapsed, ...figures(stats) }).sort(([a], [b]) => (a < b ? -1 : 1));
  return `${JSON.stringify({ data: { elapsed_total: elapsed, stats: Object.fromEntries(sorted) }, type: "summary" })}\n`;
}

function figures(stats: Stats): object {
  return {
    searches: stats.searches,
    searches_with_match: stats.searchesWithMatch,
    bytes_searched: stats.bytesSearched,
    bytes_printed: stats.bytesPrinted,
    matched_lines: stats.matchedLines,
    matches: stats.matches,
  };
}

function message(type: string, content: object): Bytes {
  return `${JSON.stringify({ type, data: content })}\n`;
}

function data(bytes: Bytes): object {
  return isAscii(bytes) || isUtf8(toBuffer(bytes)) ? { text: bytes } : { bytes: toBuffer(bytes).toString("base64") };
}

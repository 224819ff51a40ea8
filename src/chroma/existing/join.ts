import { GrepfsError } from "../../errors.js";
import { MAX_FILE_BYTES } from "../../limits.js";
import type { ChromaOptions } from "../options.js";
import type { Row } from "../records.js";

type Fields = Pick<ChromaOptions, "indexField" | "offsetField">;

interface Placed {
  readonly place: number;
  readonly text: string;
}

/** A page's text from its chunks. Where their order cannot be known, or some are missing, it throws. */
export function joinChunks(slug: string, rows: readonly Row[], fields: Fields): string {
  const refuse = (problem: string) => new GrepfsError("corrupt_store", `the chunks of ${slug} ${problem}`);
  const { indexField = "chunk_index", offsetField = "start_index" } = fields;
  const byIndex = placed(rows, indexField);
  // A field that the operator names wins over one that we only look for.
  const prefersIndex = byIndex && fields.indexField !== undefined && fields.offsetField === undefined;
  if (!prefersIndex && placed(rows, offsetField)) {
    const texts = sections(rows).map((section) => joinByOffset(placed(section, offsetField) as Placed[], refuse));
    return texts.join("\n");
  }
  if (byIndex) return joinByIndex(byIndex, refuse);
  if (rows.length === 1) return rows[0].document;
  throw refuse(`have no ${indexField} or ${offsetField} to order them by: set the option indexField or offsetField`);
}

function placed(rows: readonly Row[], field: string): Placed[] | undefined {
  const chunks = rows.map(({ metadata, document }) => {
    const value = metadata[field];
    const isWhole = (typeof value === "number" || typeof value === "string") && /^\d+$/.test(String(value));
    return { place: isWhole ? Number(value) : Number.NaN, text: document };
  });
  return chunks.some(({ place }) => Number.isNaN(place)) ? undefined : chunks.sort((a, b) => a.place - b.place);
}

/** LangChain's PDF loaders number a source's sheets in `page`, and count offsets from the start of each. */
function sections(rows: readonly Row[]): Row[][] {
  const bySheet = new Map<number, Row[]>();
  for (const row of rows) {
    const sheet = typeof row.metadata.page === "number" ? row.metadata.page : 0;
    const section = bySheet.get(sheet) ?? [];
    bySheet.set(sheet, section);
    section.push(row);
  }
  return [...bySheet].sort(([a], [b]) => a - b).map(([, section]) => section);
}

function joinByIndex(chunks: readonly Placed[], refuse: (problem: string) => Error): string {
  let text = "";
  for (const [at, chunk] of chunks.entries()) {
    const previous = chunks[at - 1] ?? { place: chunk.place - 1 };
    if (chunk.place === previous.place + 1) text += chunk.text;
    else if (chunk.place !== previous.place) throw refuse(`lack number ${previous.place + 1}: write the page again`);
    else if (chunk.text !== previous.text)
      throw refuse(`have two texts as number ${chunk.place}: write the page again`);
  }
  return text;
}

/** Offsets count code points, as Python does. */
function joinByOffset(chunks: readonly Placed[], refuse: (problem: string) => Error): string {
  const parts: string[] = [];
  /** The chunk that reaches furthest, and where it starts. */
  let last = { place: 0, characters: [] as string[] };
  for (const { place, text } of chunks) {
    if (place > MAX_FILE_BYTES) throw refuse(`start past the limit of one file, at ${place}: write the page again`);
    const characters = [...text];
    const overlap = last.place + last.characters.length - place;
    for (let at = 0; at < Math.min(overlap, characters.length); at++) {
      if (characters[at] === last.characters[place - last.place + at]) continue;
      throw refuse(`disagree where they overlap, at ${place}: write the page again, or set the option indexField`);
    }
    if (overlap >= characters.length) continue;
    parts.push(overlap > 0 ? characters.slice(overlap).join("") : whitespace(-overlap) + text);
    last = { place, characters };
  }
  return parts.join("");
}

/** Splitters drop the whitespace between chunks, and offsets tell only how much. Most often it is line ends and indentation. */
function whitespace(length: number): string {
  return length === 0 ? "" : "\n".repeat(2 - (length % 2)).padEnd(length);
}

import { type Bytes, toText } from "../bytes.js";

/* Stored vectors follow these rules, so changing them changes the storage format. */

/** A passage ends at the next blank line once it is this long, which suits models that read 256 tokens. */
const FULL_BYTES = 700;
const MAX_BYTES = 1400;
const MAX_HEADING_BYTES = 200;
const MAX_DESCRIPTION_BYTES = 300;
const MAX_FRONT_MATTER_BYTES = 16 * 1024;

const FRONT_MATTER = /^(?:\xef\xbb\xbf)?(---|\+\+\+)[ \t]*\r?\n(.*?\n)\1[ \t]*(?:\r?\n|$)/s;
const FENCE = /^[ \t]*(`{3,}(?!.*`)|~{3,})/;
const HASH_HEADING = /^(?:\xef\xbb\xbf)? {0,3}(#{1,6})[ \t]+(.+)/;
const UNDERLINE = /^([=\-~^*#])\1{2,}[ \t]*\r?$/;
const BLANK = /^[ \t\r]*$/;

/** Prose has underlined headings, and Markdown also those that start with #. */
type Format = "markdown" | "prose" | "code";

export function formatOf(path: string): Format {
  if (/\.(?:mdx?|markdown|mdoc|[qr]md)$|\/llms(?:-full)?\.txt$/i.test(path)) return "markdown";
  return /\.(?:rst|te?xt)$|\/[^./]*$/i.test(path) ? "prose" : "code";
}

/** Bytes of a file, with `end` left out. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

interface Passage extends Range {
  /** The headings that it is under, outermost first. */
  readonly headings: readonly Bytes[];
}

/** A file as ranking sees it. A binary file has no passages. */
export class Outline {
  readonly description: Bytes;
  /** From the front matter, or else the first heading, once `passages` has reached it. */
  title: Bytes;
  private readonly bodyStart: number;

  constructor(
    private readonly text: Bytes,
    private readonly format: Format,
  ) {
    const [whole = "", , fields = ""] =
      (format !== "code" && FRONT_MATTER.exec(text.slice(0, MAX_FRONT_MATTER_BYTES))) || [];
    this.bodyStart = whole.length;
    this.title = fieldOf(fields, "title").slice(0, MAX_HEADING_BYTES);
    this.description = fieldOf(fields, "description").slice(0, MAX_DESCRIPTION_BYTES);
  }

  /** In file order. Cuts depend only on the section that they are in, so an edit leaves other sections' passages alone. */
  *passages(): Generator<Passage> {
    const { text, format, bodyStart } = this;
    if (text.includes("\0")) return;
    if (bodyStart > 0) yield { start: 0, end: bodyStart, headings: [] };
    let trail: Heading[] = [];
    let fence: Bytes | undefined;
    let start = bodyStart;
    let hasBody = false;
    const cut = (end: number): Passage => {
      const passage = { start, end, headings: trail.map(({ name }) => name) };
      [start, hasBody] = [end, false];
      return passage;
    };
    for (let at = start, next = at; at < text.length; at = next) {
      next = endOfLine(text, at);
      const line = text.slice(at, text[next - 1] === "\n" ? next - 1 : next);
      if (BLANK.test(line)) {
        if (at === start) start = next;
        else if (at - start >= FULL_BYTES) yield cut(next);
        continue;
      }
      const heading = fence || format === "code" ? undefined : this.headingOf(line, next);
      if (at > start && ((heading && hasBody) || next - start > MAX_BYTES)) yield cut(at);
      if (heading) {
        trail = [...trail.filter(({ level }) => level < heading.level), heading];
        this.title ||= heading.name;
      } else hasBody ||= !UNDERLINE.test(line);
      const mark = format === "markdown" ? FENCE.exec(line)?.[1] : undefined;
      if (mark) fence = !fence ? mark : line.trim().startsWith(fence) && line.trim() === mark ? undefined : fence;
    }
    if (start < text.length) yield cut(text.length);
  }

  /** What a model reads of a passage: where it stands, then its text without the markup that says nothing. */
  textOf({ start, end, headings }: Passage): string {
    const { title, description } = this;
    const body =
      start < this.bodyStart && title
        ? ""
        : this.text.slice(start, start < this.bodyStart ? Math.min(end, MAX_BYTES) : end);
    const place = [title, ...headings.filter((heading) => heading !== title)].filter(Boolean).join(" > ");
    const text = toText([place, description, body].filter(Boolean).join("\n"));
    const plain = this.format === "code" ? text : text.replace(MARKUP, " ");
    return plain.replace(/\s+/g, " ").trim() || ".";
  }

  private headingOf(line: Bytes, next: number): Heading | undefined {
    if (line.length > MAX_HEADING_BYTES) return undefined;
    const hashes = this.format === "markdown" && HASH_HEADING.exec(line);
    if (hashes) return { level: hashes[1].length, name: hashes[2] };
    const sign = this.text[next];
    const level = (this.format === "markdown" ? "=-" : "=-~^*#").indexOf(sign) + 1;
    if (level === 0 || this.text[next + 1] !== sign || !/^[\w\x80-\xff]/.test(line)) return undefined;
    const below = this.text.slice(next, endOfLine(this.text, next)).trimEnd();
    return UNDERLINE.test(below) ? { level, name: line.replace(/\r$/, "") } : undefined;
  }
}

interface Heading {
  readonly level: number;
  readonly name: Bytes;
}

const MARKUP = /\]\([^()\s]*\)|<\/\w+>|\b(?:className|class|src|href|icon|style)="[^"]*"|[-=~^]{3,}|[[\]`*#|<]|\/>/g;

/** After the newline. A line too long for a passage counts as several, cut between words or else characters. */
function endOfLine(text: Bytes, start: number): number {
  const window = text.slice(start, start + MAX_BYTES);
  const newline = window.indexOf("\n");
  if (newline >= 0 || window.length < MAX_BYTES) return start + (newline + 1 || window.length);
  const space = window.lastIndexOf(" ");
  if (space > FULL_BYTES) return start + space + 1;
  return start + MAX_BYTES - (/[\xc0-\xff][\x80-\xbf]{0,3}$/.exec(window.slice(-4))?.[0].length ?? 0);
}

/** A YAML or TOML field, with its indented lines. A full parser would take longer than all the rest of ranking. */
function fieldOf(fields: Bytes, name: string): Bytes {
  const value = new RegExp(`^${name} *[:=] *(?:[>|][-+]?)?(.*(?:\\r?\\n[ \\t]+.*)*)`, "im").exec(fields)?.[1] ?? "";
  return value.replace(/[ \t\r\n]+/g, " ").replace(/^ ?["']?|["']? ?$/g, "");
}

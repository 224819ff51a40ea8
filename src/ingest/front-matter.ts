import { messageOf } from "../errors.js";
import type { Access } from "../tree/access.js";
import { factsOf } from "../tree/entry.js";
import { accessOfFields } from "./access-fields.js";
import { type Fields, invalidSource, isFields } from "./checks.js";
import { originalOf } from "./glob.js";

/** Editors' backups, such as page.md~ and page.md.orig, hold the same text and so get the same care. */
const MARKDOWN = /\.(?:mdx?|markdown|mdo?wn|mkdn?|m(?:ark)?doc|[qr]md)(?:[.~#\s][^/]*)?$/i;
/** Other pages that site generators give front matter, and names with no extension, such as a CMS's slugs. */
const OTHER_PAGE = /\.(?:te?xt|html?|rst|a(?:scii)?doc)$|\/[^./]+$/i;
const PREAMBLE = /^(?:\s+|<!--.*?-->|\{\/\*.*?\*\/\})*/s;
const OPENING = /^(-{3,}|\+{3})(?: ?(?:ya?ml|json|toml))?[^\S\r\n]*(?:#.*)?(?:\r\n?|\n)/i;
const CLOSING = /^(?:-{3,}|\+{3}|\.{3})[^\S\r\n]*$/m;
const ACCESS_WORD = /\b(?:groups|public)\b/i;
const ACCESS_KEY = /^[^\S\r\n]*["']?(?:groups|public)["']?[^\S\r\n]*[:=：]/im;
/** Stricter than `ACCESS_KEY`, so that a sentence such as "Groups: how they work" passes. */
const ACCESS_LINE = /^(?:groups: *(?:\[[^\]\n]*\]|[\w"'-]+|\s+- .*)|public: *(?:true|false))(?: +#.*| *)$/m;
const FENCE = /^-{3,} *$/m;
const LOOKALIKE_KEY =
  /^(group|(?:is_?)?private|is_?public|visibility|access|roles?|allowed_?(?:groups|roles)|internal|confidential|restricted):\s/im;
/** Most front matter ends well within this, and then the rest of the file is never decoded. */
const HEAD_BYTES = 2048;
/** The YAML parser takes quadratic time in the number of keys. */
const MAX_HEADER_LENGTH = 256 * 1024;

export function isPage(path: string): boolean {
  return MARKDOWN.test(path) || OTHER_PAGE.test(originalOf(path));
}

/** Markdown is searched for misplaced front matter too. Other pages count only if they open with a whole one. */
export function mayDeclareAccess(names: readonly string[], content: Buffer): boolean {
  if (names.some((name) => MARKDOWN.test(name))) return true;
  return (
    names.some(isPage) && /^\s*---/.test(content.toString("utf8", 0, 32)) && frontMatterOf(content).form === "yaml"
  );
}

interface FrontMatter {
  /** The text between the fences. */
  readonly header: string;
  /** The start of what follows. */
  readonly body: string;
  readonly form: "yaml" | "toml" | "unclosed" | "none";
}

export function frontMatterOf(content: Buffer): FrontMatter {
  const found = split(content.toString("utf8", 0, HEAD_BYTES));
  const needsMore = found.form === "unclosed" || found.body.length < 256 || /^(?:<!--|\{\/\*)/.test(found.body);
  return needsMore && content.length > HEAD_BYTES ? split(content.toString()) : found;
}

function split(whole: string): FrontMatter {
  const text = whole.replace(PREAMBLE, "");
  const opening = OPENING.exec(text);
  if (!opening) return { header: "", body: text, form: "none" };
  const rest = text.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) return { header: rest, body: "", form: "unclosed" };
  const form = opening[1] === "+++" || /toml/i.test(opening[0]) ? "toml" : "yaml";
  return { header: rest.slice(0, closing.index), body: rest.slice(closing.index + closing[0].length), form };
}

/** Undefined if the header is YAML but not a set of fields, as when a page opens with a horizontal rule. */
export async function fieldsOf({ header }: FrontMatter): Promise<Fields | undefined> {
  if (header.length > MAX_HEADER_LENGTH) throw new Error(`over ${MAX_HEADER_LENGTH} characters long`);
  const { parseYaml } = await import("./yaml.js");
  // The newline stands for the opening fence, so that an error's line number is the file's.
  const parsed = parseYaml(`\n${header}`);
  return isFields(parsed) ? parsed : undefined;
}

interface DeclaredAccess {
  readonly access?: Access;
  /** A key that reads like a restriction and is none. */
  readonly lookalike?: string;
}

/** What a page says of its own access. Throws whenever it may say something that cannot be read. */
export async function declaredAccess(path: string, content: Buffer): Promise<DeclaredAccess> {
  const unreadable = (why: string) => invalidSource(`cannot tell who may see ${path}: ${why}`);
  if (isWide(content)) throw unreadable("it is UTF-16 or UTF-32. Save it as UTF-8");
  const frontMatter = frontMatterOf(content);
  const { header, body, form } = frontMatter;
  if (strayHeaders(body).some((text) => ACCESS_LINE.test(text))) {
    throw unreadable('"groups" or "public" is outside the front matter. Put it between two "---" lines at the top');
  }
  if (form !== "yaml") {
    if (!ACCESS_KEY.test(header)) return {};
    throw unreadable(
      form === "toml" ? "its front matter is TOML. Write it as YAML" : 'its front matter has no closing "---" line',
    );
  }
  const lookalike = LOOKALIKE_KEY.exec(header)?.[1];
  if (!ACCESS_WORD.test(header)) return { lookalike };
  const fields = await fieldsOf(frontMatter).catch((error) => {
    throw unreadable(`its front matter is ${messageOf(error)}`);
  });
  if (!fields && ACCESS_KEY.test(header)) throw unreadable('its front matter is not "key: value" lines');
  try {
    const access = accessOfFields(accessFields(fields ?? {}), "in its front matter");
    return access ? { access } : { lookalike };
  } catch (error) {
    throw unreadable(messageOf(error));
  }
}

function isWide(content: Buffer): boolean {
  const head = content.subarray(0, 32);
  if (factsOf(head).utf16) return true;
  return head.includes(0) && /^[\0\xfe\xff\s]*-\0+-\0+-/.test(head.toString("latin1"));
}

/** What may be meant as front matter: the first paragraph, and any with a fence before the first code sample. */
function strayHeaders(body: string): string[] {
  const [top] = body
    .slice(0, HEAD_BYTES)
    .replace(/\r\n?/g, "\n")
    .trimStart()
    .split(/```|~~~/, 1);
  return top.split("\n\n").filter((paragraph, at) => at === 0 || FENCE.test(paragraph));
}

/** Finds the two keys in any letter case, and through invisible characters. */
function accessFields(fields: Fields): Fields {
  const found: Record<string, unknown> = {};
  for (const [written, value] of Object.entries(fields)) {
    const key = written.toLowerCase().replace(/[\s\p{Cf}]/gu, "");
    if (/^(?:groups|public)[:=：]/.test(key)) throw new Error(`write "${written}" as "key: value", with a space`);
    if (key !== "groups" && key !== "public") continue;
    if (key in found) throw new Error(`"${key}" appears twice in its front matter. Keep one`);
    found[key] = value;
  }
  return found;
}

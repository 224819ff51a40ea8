import { posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { GrepfsError } from "../../errors.js";
import { MAX_FILE_BYTES } from "../../limits.js";
import { type Access, ANYONE, allOf } from "../../tree/access.js";
import type { Metadata } from "../collection.js";
import type { ChromaSettings } from "../options.js";
import { type Row, TREE_ID } from "../records.js";
import { AccessReader, isAccessField } from "./access.js";

export const PATH_FIELDS = ["page", "page_slug", "source"];

/** A page as the collection names it. */
export interface Page {
  readonly slug: string;
  readonly access: Access;
  readonly size?: number;
  readonly mtime?: number;
}

export interface Listing {
  readonly pathField: string;
  readonly pages: readonly Page[];
}

/** Any caller may see the message, so it names no page. `detail` is for the operator, as the error's cause. */
export function unreadable(problem: string, detail?: unknown): GrepfsError {
  return new GrepfsError("unsupported_format", `the Chroma collection cannot be read: ${problem}`, { cause: detail });
}

export function pagesOfTree(document: string, { ignoreFields }: ChromaSettings): Page[] {
  const reader = new AccessReader(ignoreFields);
  return Object.entries(parseTree(document)).map(([slug, entry]) => {
    const fields = (typeof entry === "object" && entry) || {};
    refuseUnknownRules(reader, fields as Metadata);
    const { size, updated_at } = fields as Metadata;
    return {
      slug,
      access: reader.read(entry),
      size: Number.isSafeInteger(size) && Number(size) >= 0 ? Number(size) : undefined,
      mtime: Date.parse(String(updated_at)) || undefined,
    };
  });
}

function parseTree(document: string): Metadata {
  let tree: unknown;
  try {
    const isJson = /^\s*[{[]/.test(document);
    const bytes = () => gunzipSync(Buffer.from(document, "base64"), { maxOutputLength: MAX_FILE_BYTES });
    tree = JSON.parse((isJson ? document : bytes().toString()).trim());
  } catch (cause) {
    throw unreadable(`its ${TREE_ID} is neither JSON nor gzip and base64 of JSON`, cause);
  }
  if (typeof tree === "object" && tree !== null && !Array.isArray(tree)) return tree as Metadata;
  throw unreadable(`its ${TREE_ID} is not an object whose keys are slugs`);
}

/** For a collection with no tree. If any chunk says who may see it, a chunk that does not is not public. */
export function derivePages(rows: readonly Row[], settings: ChromaSettings): Listing {
  const has = (field: string) => (row: Row) => typeof row.metadata[field] === "string";
  const pathField = settings.pathField ?? PATH_FIELDS.find((field) => rows.every(has(field)));
  if (!pathField || !rows.some(has(pathField))) {
    throw unreadable(
      `it has no ${TREE_ID}, and no field among ${settings.pathField ?? PATH_FIELDS.join(", ")} names the page of every chunk: set the option pathField`,
    );
  }
  const reader = new AccessReader(settings.ignoreFields);
  const hasRules = rows.some((row) => Object.keys(row.metadata).some(isAccessField));
  const rules = new Map<string, Set<Access>>();
  for (const { metadata } of rows.filter(has(pathField))) {
    refuseUnknownRules(reader, metadata);
    const slug = metadata[pathField] as string;
    rules.set(slug, (rules.get(slug) ?? new Set()).add(hasRules ? reader.shared(reader.read(metadata)) : ANYONE));
  }
  return { pathField, pages: [...rules].map(([slug, parts]) => ({ slug, access: allOf([...parts]) })) };
}

function refuseUnknownRules(reader: AccessReader, fields: Metadata): void {
  const name = reader.unknownRule(fields);
  if (name === undefined) return;
  throw unreadable(
    `its field "${name}" looks like an access rule, and only isPublic and groups are understood: if it restricts nothing, list it in the option ignoreFields`,
  );
}

/** A URL gives its host and path. A slug cannot leave the root. */
export function pathOf(slug: string, extension: string): string {
  const isUrl = /^[a-z][a-z0-9+.-]*:\/\//i.test(slug);
  const bare = isUrl ? slug.slice(slug.indexOf("//") + 2) : slug.replaceAll("\\", "/");
  const isFolder = bare === "" || (isUrl ? !/\/.*[^/]$/.test(bare) : bare === "/");
  const path = posix.resolve("/", bare.replaceAll("\0", "").toWellFormed(), isFolder ? "index" : "");
  return /[^/]\.[a-z][a-z0-9]*$/i.test(path) ? path : path + extension;
}

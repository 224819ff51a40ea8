import { messageOf } from "../../errors.js";
import { ANYONE } from "../../tree/access.js";
import { invalidSource } from "../checks.js";
import { fieldsOf, frontMatterOf } from "../front-matter.js";
import { DocsJson, pageId } from "./docs-json.js";
import type { Item, OpenSource, SourceContext } from "./source.js";

const PAGE = /\.mdx?$/i;
const UNPUBLISHED_FOLDER = /\/(?:\.github|\.claude|\.agents|\.idea|\.vscode|\.cache|build|dist|coverage|te?mp)\//;
const UNPUBLISHED_FILE = /\/(?:README|LICENSE|CHANGELOG|CONTRIBUTING)\.md$/;
const PUBLIC_LINE = /^["']?public["']? *: *true\b/im;
const HIDING_KEY = /^\s*["']?(?:hidden|noindex|searchable)["']?\s*:/m;

/** Narrows a folder to what Mintlify gives its own assistant, and opens the pages of public groups. */
export async function readAsMintlify(root: string, folder: OpenSource, context: SourceContext): Promise<OpenSource> {
  const docs = new DocsJson(root);
  const files: Item[] = [];
  let signInReason = docs.hasLogin ? "docs.json says which groups are public" : undefined;
  for await (const item of folder.items) {
    files.push(item);
    if (!signInReason && context.options.defaultAccess === undefined && isPublicPage(docs, item)) {
      signInReason = `${item.path} says that it is public`;
    }
    await context.pause();
  }
  const included = (path: string) => context.include.some((glob) => glob.matches(path));

  function* items(): Generator<Item> {
    for (const item of files) {
      const reason = included(item.path) ? undefined : reasonToLeaveOut(docs, item.path);
      // A link opens no page that is closed under its own name.
      const open = [item.path, item.target ?? item.path].every((path) => placementOf(docs, path)?.public);
      if (reason) context.skip(item.path, `Mintlify: ${reason}`);
      else yield open ? { ...item, access: ANYONE } : item;
    }
  }

  return {
    ...folder,
    items: items(),
    fingerprint: [[...docs.pages], docs.indexesAll, context.options.include],
    signInReason,
    screen: async (path, content) => (PAGE.test(path) && !included(path) ? hiddenBy(docs, path, content) : undefined),
  };
}

function placementOf(docs: DocsJson, path: string) {
  return PAGE.test(path) ? docs.pages.get(pageId(path)) : undefined;
}

/** Only a site with a login has such a page, and there every other page needs the login. */
function isPublicPage(docs: DocsJson, { path, read }: Item): boolean {
  const content = placementOf(docs, path) && read?.();
  const frontMatter = content && frontMatterOf(content);
  return frontMatter?.form === "yaml" && PUBLIC_LINE.test(frontMatter.header);
}

function reasonToLeaveOut(docs: DocsJson, path: string): string | undefined {
  if (docs.files.has(path) || path === "/.mintignore") return "site configuration";
  const placement = placementOf(docs, path);
  if (placement) return placement.hidden && !docs.indexesAll ? "in a hidden group" : undefined;
  if (UNPUBLISHED_FOLDER.test(path) || UNPUBLISHED_FILE.test(path)) return "never published";
  if (path.startsWith("/snippets/")) return "snippet";
  return PAGE.test(path) && !docs.indexesAll ? "not in the navigation" : undefined;
}

async function hiddenBy(docs: DocsJson, path: string, content: Buffer): Promise<string | undefined> {
  const frontMatter = frontMatterOf(content);
  if (frontMatter.form !== "yaml" || !HIDING_KEY.test(frontMatter.header)) return undefined;
  const fields = await fieldsOf(frontMatter).catch((error) => {
    throw invalidSource(`cannot tell whether ${path} is hidden: its front matter is ${messageOf(error)}`);
  });
  const says = (key: string, value: boolean) => String(fields?.[key]) === String(value);
  if (says("searchable", false)) return "Mintlify: searchable: false";
  if (says("noindex", true)) return "Mintlify: noindex: true";
  return says("hidden", true) && !docs.indexesAll ? "Mintlify: hidden: true" : undefined;
}

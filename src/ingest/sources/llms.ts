import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { fromBuffer, toBuffer } from "../../bytes.js";
import { GrepfsError, invalid } from "../../errors.js";
import { MAX_FILE_BYTES } from "../../limits.js";
import { checkPath, checkWebUrl, invalidSource, settingsText } from "../checks.js";
import { withoutCredentials } from "../page-url.js";
import { linksOf, pathOf, sectionsOf } from "./llms-text.js";
import { type Fetched, nameOf, Site, tooLarge } from "./site.js";
import type { Item, OpenSource, SourceContext } from "./source.js";

const MAX_PAGES = 50_000;
const MAX_PAGE_BYTES = 32 * 2 ** 20;
const PARALLEL_REQUESTS = 8;
/** Stands in for the site of a file whose addresses are bare paths. It is never fetched or shown. */
const NO_SITE = "https://no-site.invalid";

interface Listing {
  readonly name: string;
  readonly fileName: string;
  readonly content: Buffer;
  /** What its addresses are relative to. */
  readonly url: URL | undefined;
}

/** An llms-full.txt holds its pages; an llms.txt links to them. */
export async function openLlms(source: string, context: SourceContext): Promise<OpenSource> {
  const { baseUrl, signal } = context.options;
  const remote = /^https?:/i.test(source);
  const address = remote ? checkWebUrl(source, "the source") : baseUrl?.replace(/\/?(?:\{page\}.*)?$/, "/");
  const home = address === undefined ? undefined : new URL(address);
  const site = home && new Site(home, signal);
  const close = async () => site?.close();
  try {
    const listing = remote && site ? await fetchListing(site, home) : await readListing(source, home);
    if (listing.content.subarray(0, 256).includes(0)) settingsText(listing.content, listing.name);
    const pages = pagesWithin(listing, context);
    const { name } = listing;
    if (pages) return { name, items: pages, total: pages.length, close };
    if (!site) throw invalid(`${name} links to its pages: give the site's address as baseUrl (--base-url)`);
    const links = pagesLinked(listing, site, context);
    return { name, items: fetchPages(links, site, context), total: links.length, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function fetchListing(site: Site, url: URL): Promise<Listing> {
  const name = nameOf(url);
  const fetched = await site.get(url, MAX_FILE_BYTES);
  if ("absent" in fetched) throw invalidSource(`cannot fetch ${name} (${fetched.absent}): check the URL`);
  if (fetched.html) throw invalidSource(`${name} is a web page, not an llms.txt: check the URL`);
  return { name, fileName: basename(url.pathname), content: fetched.content, url: new URL(nameOf(fetched.url)) };
}

async function readListing(file: string, url: URL | undefined): Promise<Listing> {
  if ((await stat(file)).size > MAX_FILE_BYTES) throw tooLarge(file, MAX_FILE_BYTES);
  return { name: file, fileName: basename(file), content: await readFile(file), url };
}

/** Undefined if the listing only links to its pages. */
function pagesWithin({ name, fileName, content, url: base }: Listing, context: SourceContext): Item[] | undefined {
  const pages = new Map<string, { url?: string; text: string }>();
  let preamble = "";
  let host: string | undefined;
  for (const { address, text } of sectionsOf(fromBuffer(content))) {
    const place = address === undefined ? undefined : locate(address, base, context);
    if (address === undefined) preamble = text;
    if (!place) continue;
    host ??= place.url.host;
    const path = place.url.host === host ? place.path : `/${place.url.host}${place.path}`;
    const url = place.url.origin === NO_SITE ? undefined : withoutCredentials(place.url.href);
    // Sections of one page, told apart only by a fragment, make one file.
    const earlier = pages.get(path);
    pages.set(path, earlier ? { ...earlier, text: earlier.text + text } : { url, text });
    checkCount(name, pages.size);
  }
  // An llms.txt may open with a title and its own address.
  if (pages.size < 2 && !/full/i.test(fileName)) return undefined;
  if (preamble.trim() !== "") {
    if (pages.size === 0) context.warn(`${name} has no "# Title" line followed by "Source: URL", so it is one file`);
    pages.set(`/${fileName}`, { url: base && nameOf(base), text: preamble });
  }
  return [...pages].map(([path, { url, text }]) => ({ path, url, read: () => toBuffer(text) }));
}

function pagesLinked({ name, content, url: base }: Listing, site: Site, context: SourceContext): URL[] {
  const pages = new Map<string, URL>();
  const links = new Set<string>();
  for (const link of linksOf(content.toString())) {
    if (!link.startsWith("#")) checkCount(name, links.add(link.replace(/#.*/, "")).size);
  }
  for (const link of links) {
    const place = locate(link, base, context);
    if (!place || pages.has(place.path)) continue;
    if (!site.owns(place.url)) context.skip(withoutCredentials(link), "another origin");
    else if (place.path.endsWith("/llms-full.txt")) context.skip(place.path, "a copy of the other pages");
    else if (context.exclude.some((glob) => glob.mayMean(place.path))) context.skip(place.path, "excluded");
    else pages.set(place.path, place.url);
  }
  if (links.size === 0)
    throw invalidSource(`${name} has no links such as "- [Title](URL)": check that it is an llms.txt`);
  return [...pages.values()];
}

function locate(address: string, base: URL | undefined, context: SourceContext) {
  try {
    const url = new URL(address, base ?? NO_SITE);
    url.hash = "";
    return { url, path: checkPath(pathOf(url, ".md")) };
  } catch {
    context.skip(withoutCredentials(address), "not a usable URL");
    return undefined;
  }
}

async function* fetchPages(urls: readonly URL[], site: Site, context: SourceContext): AsyncGenerator<Item> {
  const running: Promise<Fetched>[] = [];
  const paths = new Set<string>();
  for (const [index, url] of urls.entries()) {
    for (const ahead of urls.slice(index + running.length, index + PARALLEL_REQUESTS)) {
      const request = site.get(ahead, MAX_PAGE_BYTES);
      // Its failure is raised in its turn, and must not count as unhandled until then.
      request.catch(() => {});
      running.push(request);
    }
    const page = await (running.shift() as Promise<Fetched>);
    const path = checkPath(pathOf(url, "html" in page && page.html ? ".html" : ".md"));
    if ("absent" in page) context.skip(path, page.absent);
    else if (page.html && /\.mdx?$/i.test(path)) context.skip(path, "a web page where Markdown was expected");
    else if (!paths.has(path)) yield { path, url: nameOf(url), read: () => page.content };
    paths.add(path);
  }
}

function checkCount(name: string, pages: number): void {
  if (pages <= MAX_PAGES) return;
  throw new GrepfsError("limit_exceeded", `${name} has over ${MAX_PAGES} pages: split it, or index a folder`);
}

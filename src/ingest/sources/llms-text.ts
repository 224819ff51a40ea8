import { type Bytes, toText } from "../../bytes.js";

/** A fence line, or a page's title with its address on the next line or after one blank line. */
const LANDMARK =
  /^ {0,3}(`{3,}|~{3,})|^(?:\xef\xbb\xbf)?# [^\r\n]*\r?\n(?:\r?\n)?(?:Source|URL): *<?((?:https?:\/)?\/[^ \t\r\n>]*)/gm;
const LINK = /\]\( *(?:<([^<>\n]+)>|((?:[^\s()]|\([^\s()]*\)){1,4096}))(?: +"[^"\n]*")? *\)/g;
const FILE_EXTENSION = /\.(?:mdx?|markdown|txt|rst|json|ya?ml|xml|csv|html?|pdf|[cm]?[jt]sx?|py|ipynb)$/i;

interface Section {
  /** As written. The text before the first page has none. */
  readonly address?: string;
  readonly text: Bytes;
}

/** Splits an llms-full.txt. Bodies hold titles too, so a page starts only at a title with an address. */
export function* sectionsOf(text: Bytes): Generator<Section> {
  let [start, fence] = [0, ""];
  let address: string | undefined;
  for (const { 1: marks, 2: next, index } of text.matchAll(LANDMARK)) {
    if (marks) {
      if (fence === "") fence = marks;
      else if (marks.startsWith(fence)) fence = "";
      // In a code block it is an example, unless it names this site: then the block was never closed.
    } else if (fence === "" || (address !== undefined && hostOf(toText(next)) === hostOf(address))) {
      yield { address, text: text.slice(start, index) };
      [start, fence, address] = [index, "", toText(next)];
    }
  }
  yield { address, text: text.slice(start) };
}

function hostOf(address: string): string {
  return address.startsWith("/") ? "" : address.split("/")[2];
}

/** The targets of an llms.txt's Markdown links, as written. */
export function* linksOf(text: string): Generator<string> {
  for (const [, angled, bare] of text.matchAll(LINK)) yield angled ?? bare;
}

/** Where a page goes in the tree. Throws if its URL holds a bad escape. */
export function pathOf(url: URL, extension: string): string {
  const path = decodeURIComponent(url.pathname).replace(/\/$/, "/index");
  return FILE_EXTENSION.test(path) ? path : path + extension;
}

import { readFileSync, realpathSync } from "node:fs";
import { dirname, join, posix, sep } from "node:path";
import { messageOf } from "../../errors.js";
import { invalidSource, isFields, settingsText, show } from "../checks.js";

/** Bounds the work when files refer to each other many times over. */
const MAX_REFERENCES = 10_000;
const PAGE_KEYS = ["pages", "root", "page"];

interface Placement {
  readonly public: boolean;
  readonly hidden: boolean;
}

/** What a Mintlify project's docs.json says about its pages. */
export class DocsJson {
  /** By `pageId`. */
  readonly pages = new Map<string, Placement>();
  /** The paths of docs.json and the files that it refers to. */
  readonly files = new Set<string>();
  readonly indexesAll: boolean;
  /** Whether any group says `public`, true or false, which only a site with a login does. */
  hasLogin = false;
  private references = 0;

  constructor(private readonly root: string) {
    const config = this.load(join(root, "docs.json"), []);
    if (!isFields(config) || typeof config.navigation !== "object")
      throw invalidSource('docs.json has no "navigation"');
    this.indexesAll = isFields(config.seo) && config.seo.indexing === "all";
    this.place(config.navigation, { public: false, hidden: false }, false);
  }

  private load(file: string, including: readonly string[]): unknown {
    let [real, parsed]: [string, unknown] = [file, undefined];
    try {
      real = realpathSync.native(file);
      if (!real.startsWith(join(this.root, sep))) throw new Error("it is outside the project");
      if (including.includes(real)) throw new Error('its "$ref" leads back to itself');
      if (++this.references > MAX_REFERENCES) throw new Error(`there are over ${MAX_REFERENCES} references`);
      parsed = JSON.parse(settingsText(readFileSync(real), "it"));
    } catch (error) {
      throw invalidSource(`cannot read ${file} as part of a Mintlify project: ${messageOf(error)}`, error);
    }
    this.files.add(real.slice(this.root.length).replaceAll(sep, "/"));
    return this.expand(parsed, [...including, real]);
  }

  private expand(value: unknown, including: readonly string[]): unknown {
    if (Array.isArray(value)) return value.map((item) => this.expand(item, including));
    if (!isFields(value)) return value;
    const { $ref, ...rest } = value;
    const own = Object.fromEntries(Object.entries(rest).map(([key, item]) => [key, this.expand(item, including)]));
    if (typeof $ref !== "string") return own;
    const referenced = this.load(join(dirname(including[including.length - 1]), $ref), including);
    return isFields(referenced) ? { ...referenced, ...own } : referenced;
  }

  /** Tabs, anchors, versions, languages and groups nest freely, and all pass their settings down. */
  private place(node: unknown, outer: Placement, isPage: boolean): void {
    if (Array.isArray(node)) for (const item of node) this.place(item, outer, isPage);
    else if (typeof node === "string" && isPage) {
      // A page listed twice is reachable through the more open of its places.
      const earlier = this.pages.get(pageId(node)) ?? outer;
      this.pages.set(pageId(node), { public: earlier.public || outer.public, hidden: earlier.hidden && outer.hidden });
    } else if (isFields(node)) {
      const [open, hidden, searchable] = ["public", "hidden", "searchable"].map((key) => {
        if (node[key] === undefined || typeof node[key] === "boolean") return node[key];
        throw invalidSource(`in docs.json, "${key}" must be true or false, not ${show(node[key])}`);
      });
      this.hasLogin ||= open !== undefined;
      const inner = { public: open ?? outer.public, hidden: hidden ? !searchable : outer.hidden };
      for (const [key, child] of Object.entries(node)) this.place(child, inner, PAGE_KEYS.includes(key));
    }
  }
}

/** The same for a file's path and for its entry in the navigation. */
export function pageId(path: string): string {
  return posix.join("/", path.normalize()).replace(/\.mdx?$/i, "");
}

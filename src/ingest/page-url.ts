const PAGE = "{page}";

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

/** The address of the file at `path` on a site. `{page}` stands for the path as site generators publish it. */
export function pageUrl(baseUrl: string, path: string): string {
  if (!baseUrl.includes(PAGE)) return baseUrl.replace(/\/$/, "") + encodePath(path);
  const page = path.replace(/(?:\/index)?\.mdx?$/i, "").slice(1);
  return baseUrl.replace(PAGE, () => encodePath(page));
}

/** Makes `baseUrl` leave Markdown extensions out. */
export function withPages(baseUrl: string): string {
  return baseUrl.includes(PAGE) ? baseUrl : `${baseUrl.replace(/\/$/, "")}/${PAGE}`;
}

/** Takes user names and passwords out of the URLs in a text. */
export function withoutCredentials(text: string): string {
  return text.replace(/(:\/\/)[^/\s]*@/g, "$1");
}

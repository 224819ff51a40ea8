import { expect } from "vitest";
import { bearer } from "./doors.js";

/* Clients of AFI's bindings, with the methods of `session.afi`. Each throws the provider's error object. */

const STATUS = {
  not_found: 404,
  invalid_path: 404,
  unauthorized: 401,
  unsupported: 405,
  rate_limited: 429,
  internal: 500,
};

export function inProcessClient({ afi }) {
  const overWire = (error) => Promise.reject(JSON.parse(JSON.stringify(error)));
  const names = ["manifest", "stat", "list", "read", "search"];
  return Object.fromEntries(names.map((name) => [name, (...args) => afi[name](...args).catch(overWire)]));
}

export function httpClient(url, token) {
  const send = async (route, init) => {
    const response = await fetch(url + route, { ...init, headers: bearer(token) });
    if (response.ok) return response;
    const error = await response.json();
    expect(response.headers.get("content-type")).toBe("application/json");
    expect(response.status).toBe(STATUS[error.code]);
    expect(response.headers.get("retry-after")).toBe(error.retry_after?.toString() ?? null);
    throw error;
  };
  const get = (operation, given) => {
    const parameters = new URLSearchParams(Object.entries(given).filter(([, value]) => value !== undefined));
    return send(`/afi/${operation}?${parameters}`);
  };
  return {
    manifest: async () => (await send("/.afi/manifest.json")).json(),
    stat: async (path) => (await get("stat", { path })).json(),
    list: async (path, options) => (await get("list", { path, ...options })).json(),
    search: async (query, options) =>
      (await send("/afi/search", { method: "POST", body: JSON.stringify({ query, ...options }) })).json(),
    async read(path, options) {
      const response = await get("read", { path, ...options });
      const { headers, status } = response;
      expect([status, headers.has("content-range")]).toEqual(options ? [206, true] : [200, false]);
      const bytes = Buffer.from(await response.arrayBuffer());
      return { bytes, content_type: headers.get("content-type"), eof: headers.get("x-afi-eof") === "true" };
    },
  };
}

export function mcpClient(client, prefix = "afi_") {
  const call = async (operation, args) => {
    const { content, structuredContent, isError } = await client.callTool({
      name: prefix + operation,
      arguments: args,
    });
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    if (isError) throw structuredContent;
    return structuredContent;
  };
  return {
    manifest: () => call("manifest", {}),
    stat: (path) => call("stat", { path }),
    list: (path, options) => call("list", { path, ...options }),
    search: (query, options) => call("search", { query, ...options }),
    async read(path, options) {
      const result = await call("read", { path, ...options });
      return { ...result, bytes: Buffer.from(result.bytes, "base64") };
    },
  };
}

/** The items of every page. */
export async function allPages(pageAt) {
  const items = [];
  for (let page = await pageAt(undefined); ; page = await pageAt(page.next_cursor)) {
    expect((page.entries ?? page.matches).length > 0 || items.length === 0).toBe(true);
    items.push(...(page.entries ?? page.matches));
    if (page.next_cursor === undefined) return items;
  }
}

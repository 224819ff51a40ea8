import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { allPages, httpClient, inProcessClient, mcpClient } from "./support/afi-clients.js";
import { mcpOverHttp, mcpOverStdio, serve, tokenFor } from "./support/doors.js";
import { makeFolder } from "./support/folders.js";
import { workspaceOf } from "./support/workspaces.js";

/* The scenarios of the specification's test-kit plan, and the rules of its operations, through each binding. */

const LONG = Array.from({ length: 1500 }, (_, i) => `line ${i} é\n`).join("");
const BINARY = Buffer.from([0x89, 0, 0xff, 13, 10, ...Buffer.from("Retry-After")]);
const store = `sqlite:${join(makeFolder(), "store.db")}`;
const workspace = await workspaceOf(
  [
    { path: "api.md", content: "# API\nSend Retry-After.\n", url: "https://example.com/api", mtime: 1e12 },
    { path: "api/limits.md", content: "# Limits\n\nThe Retry-After header\nretry-after again\n" },
    { path: "api/a b&c+é.json", content: "{}" },
    { path: "api/long.txt", content: LONG },
    { path: "api/pay.md", content: "Retry-After for staff\n", groups: ["staff"] },
    { path: "empty", content: "" },
    { path: "logo.png", content: BINARY },
    { path: "staff/plan.md", content: "Retry-After in secret\n", groups: ["staff"] },
  ],
  {},
  { store },
);
const server = await serve(workspace);
const strict = await serve(workspace, { limits: { burst: 5, requestsPerSecond: 1 } });

const overMcp =
  (era) =>
  async (caller, url = server.url) =>
    mcpClient(await mcpOverHttp(url, await tokenFor(caller), era));
const BINDINGS = {
  "in process": async (caller) => inProcessClient(await workspace.session(caller)),
  HTTP: async (caller, url = server.url) => httpClient(url, await tokenFor(caller)),
  "MCP 2025 over HTTP": overMcp(2025),
  "MCP 2026 over HTTP": overMcp(2026),
  "MCP on stdio": async ({ groups }) =>
    mcpClient(await mcpOverStdio(["--store", store, "--groups", groups.join(), "--dotted-names"]), "afi."),
};

const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );
const codeOf = async (promise) => (await failure(promise)).code;
const pathsOf = (items) => items.map(({ path }) => path);
const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/);

describe.each(Object.keys(BINDINGS))("%s", (binding) => {
  const connect = BINDINGS[binding];
  const takesTokens = binding.includes("HTTP");
  let afi;
  beforeAll(async () => {
    afi = await connect({ groups: ["readers"] });
  });

  describe("discovery", () => {
    it("serves a manifest that fits the schema and its profile", async () => {
      expect(await afi.manifest()).toMatchObject({
        afi_version: "0.1",
        provider: "grepfs",
        provider_version: expect.stringMatching(/^\d+\.\d+\.\d+/),
        profile: 2,
        capabilities: ["stat", "list", "read", "search"],
        search: { modes: ["exact", "regex"], max_results: 1000 },
        path: { case_sensitive: true, max_length: 4096 },
        auth: { required: takesTokens, methods: takesTokens ? ["bearer"] : [] },
      });
    });

    it("prefixes any field of its own with x-", async () => {
      const standard = /^(afi_version|provider(_version)?|profile|capabilities|search|path|auth|x-.+)$/;
      expect(Object.keys(await afi.manifest()).filter((key) => !standard.test(key))).toEqual([]);
    });

    it("has the manifest as a file that is not listed", async () => {
      const { bytes } = await afi.read("/.afi/manifest.json");
      expect(JSON.parse(bytes)).toEqual(await afi.manifest());
      expect((await afi.list("/.afi")).entries).toMatchObject([
        { size: bytes.length, content_type: "application/json" },
      ]);
      expect(pathsOf((await afi.list("/")).entries)).toEqual(["/api", "/api.md", "/empty", "/logo.png"]);
    });
  });

  describe("paths", () => {
    it("stats the root", async () => {
      expect(await afi.stat("/")).toMatchObject({
        path: "/",
        type: "directory",
        size: 0,
        content_type: "inode/directory",
      });
    });

    it.each(["/..", "/api/../../api.md", "/a\0b", "api.md", "", `/${"a".repeat(4096)}`])(
      "refuses %.20s",
      async (path) => {
        for (const operation of ["stat", "list", "read"])
          expect(await codeOf(afi[operation](path))).toBe("invalid_path");
        expect(await codeOf(afi.search("x", { path }))).toBe("invalid_path");
      },
    );

    it.each(["/api/", "//api", "/./api/.", "/staff/../api", "/api//"])("normalises %s", async (path) => {
      expect((await afi.stat(path)).path).toBe("/api");
    });

    it("tells letter cases apart, and takes any other character", async () => {
      expect(await codeOf(afi.stat("/API.md"))).toBe("not_found");
      expect((await afi.stat("/api/a b&c+é.json")).size).toBe(2);
    });
  });

  describe("stat and list", () => {
    it("gives whole entries", async () => {
      const time = "2001-09-09T01:46:40.000Z";
      const entry = {
        path: "/api.md",
        type: "file",
        size: 24,
        mtime: time,
        ctime: time,
        content_type: "text/markdown",
      };
      expect(await afi.stat("/api.md")).toEqual({ ...entry, attributes: { provenance: "https://example.com/api" } });
      for (const listed of (await afi.list("/")).entries) {
        expect(listed).toMatchObject({ mtime: TIME, ctime: TIME, size: expect.any(Number) });
        expect(listed).toEqual(await afi.stat(listed.path));
      }
    });

    it("refuses what is missing, a file, and bad options", async () => {
      expect(await failure(afi.stat("/none"))).toEqual({
        code: "not_found",
        message: expect.any(String),
        path: "/none",
      });
      expect(await codeOf(afi.list("/none"))).toBe("not_found");
      expect(await codeOf(afi.list("/api.md"))).toBe("invalid_path");
      for (const options of [{ limit: 0 }, { limit: 1.5 }, { limit: "many" }, { cursor: "junk" }]) {
        expect(await codeOf(afi.list("/", options))).toBe("invalid_path");
      }
    });

    it.each([1, 2, 3])("pages by %i", async (limit) => {
      const entries = await allPages((cursor) => afi.list("/api", { limit, cursor }));
      expect(pathsOf(entries)).toEqual(["/api/a b&c+é.json", "/api/limits.md", "/api/long.txt"]);
    });

    it("applies a glob to names, before paging", async () => {
      expect(await afi.list("/api", { glob: "*.md", limit: 1 })).toEqual({
        entries: [await afi.stat("/api/limits.md")],
      });
      expect((await afi.list("/api", { glob: "l[io]*.???" })).entries).toMatchObject([{ path: "/api/long.txt" }]);
      expect((await afi.list("/api", { glob: "*api*" })).entries).toEqual([]);
    });
  });

  describe("read", () => {
    it.each([
      ["/api/long.txt", LONG, "text/plain"],
      ["/logo.png", BINARY, "image/png"],
      ["/empty", "", "text/plain"],
    ])("gives all of %s, with the type that stat gives", async (path, content, content_type) => {
      expect(await afi.read(path)).toMatchObject({ bytes: Buffer.from(content), content_type, eof: true });
      expect((await afi.stat(path)).content_type).toBe(content_type);
    });

    const size = Buffer.byteLength(LONG);
    it.each([
      [0, 8, false],
      [4000, 9000, false],
      [size - 5, 5, true],
      [size - 5, 4, false],
      [size - 5, undefined, true],
      [size + 9, 5, true],
      [3, 0, false],
      [size, 0, true],
    ])("gives the range at %i of length %s", async (offset, length, eof) => {
      const bytes = Buffer.from(LONG).subarray(offset, offset + (length ?? size));
      expect(await afi.read("/api/long.txt", { offset, length })).toMatchObject({ bytes, eof });
    });

    it("refuses a directory and a negative offset", async () => {
      expect(await codeOf(afi.read("/api"))).toBe("invalid_path");
      expect(await codeOf(afi.read("/api.md", { offset: -1 }))).toBe("invalid_path");
    });
  });

  describe("search", () => {
    it("finds a substring, in order of path and line, with no score", async () => {
      expect(await afi.search("Retry-After")).toEqual({
        matches: [
          { path: "/api.md", line: 2, column: 6, text: "Send Retry-After." },
          { path: "/api/limits.md", line: 3, column: 5, text: "The Retry-After header" },
        ],
      });
      expect(await afi.search("Retry.After")).toEqual({ matches: [] });
    });

    it("keeps to a directory or a file", async () => {
      expect(pathsOf((await afi.search("Retry", { path: "/api/" })).matches)).toEqual(["/api/limits.md"]);
      expect(pathsOf((await afi.search("Retry", { path: "/api.md" })).matches)).toEqual(["/api.md"]);
    });

    it("takes a regex with flags, and gives context", async () => {
      const { matches } = await afi.search({ regex: "^retry-\\w+", flags: "i" }, { context: 2 });
      expect(matches).toMatchObject([{ line: 4, context: { before: ["", "The Retry-After header"], after: [] } }]);
    });

    it("pages", async () => {
      const matches = await allPages((cursor) => afi.search("line", { limit: 400, cursor }));
      expect(matches.map(({ text }) => `${text}\n`).join("")).toBe(LONG);
      expect((await afi.search("line")).matches).toHaveLength(100);
    });

    it.each([[{ regex: "(" }], [{ regex: "a", flags: "g" }], [{}], [7], [""]])(
      "refuses the query %j",
      async (query) => {
        expect(await codeOf(afi.search(query))).toBe("invalid_path");
      },
    );

    it("refuses a mode that it does not declare", async () => {
      expect(await codeOf(afi.search({ semantic: "limits" }))).toBe("unsupported");
    });
  });

  describe("access", () => {
    it.each(["/staff", "/staff/plan.md", "/api/pay.md"])("treats %s as missing", async (path) => {
      const missing = { ...(await failure(afi.stat("/none"))), path };
      for (const operation of ["stat", "list", "read"]) expect(await failure(afi[operation](path))).toEqual(missing);
      expect(await failure(afi.search("Retry", { path }))).toEqual(missing);
    });

    it("shows a member what it leaves out for others", async () => {
      const staff = await connect({ groups: ["staff"] });
      expect(pathsOf((await staff.list("/")).entries)).toContain("/staff");
      expect(pathsOf((await staff.search("Retry")).matches)).toEqual([
        "/api.md",
        "/api/limits.md",
        "/api/pay.md",
        "/staff/plan.md",
      ]);
    });

    // The stdio server has one caller, with no token and no rate limit.
    it.runIf(binding !== "MCP on stdio")("keeps a caller within its paths", async () => {
      const scoped = await connect({ groups: ["staff"], paths: ["/staff"] });
      expect(await codeOf(scoped.read("/api.md"))).toBe("not_found");
      expect(pathsOf((await scoped.search("Retry")).matches)).toEqual(["/staff/plan.md"]);
      expect(await (await connect({ paths: ["/none"] })).list("/")).toEqual({ entries: [] });
    });

    it.runIf(takesTokens)("says when to retry", async () => {
      const hasty = await connect({}, strict.url);
      const error = await failure(Promise.all(Array.from({ length: 12 }, () => hasty.stat("/"))));
      expect(error).toEqual({ code: "rate_limited", message: expect.any(String), retry_after: 1 });
    });
  });
});

it("over HTTP, only the manifest needs no token, and writes are unsupported", async () => {
  const stranger = httpClient(server.url, undefined);
  expect((await stranger.manifest()).auth.required).toBe(true);
  expect(await codeOf(stranger.list("/"))).toBe("unauthorized");
  for (const operation of ["write", "mkdir", "move"]) {
    expect(await server.post(`/afi/${operation}`, {}, await tokenFor())).toMatchObject({
      status: 405,
      code: "unsupported",
    });
  }
});

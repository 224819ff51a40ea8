import { once } from "node:events";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { createHandler } from "../src/http/index.js";
import { bearer, serve, tokenFor } from "./support/doors.js";
import { open, workspaceOf } from "./support/workspaces.js";

const workspace = await workspaceOf([
  { path: "docs/a.md", content: "oauth é\n" },
  { path: "page.html", content: "<script>alert(1)</script>" },
  { path: "slow.txt", content: `${"a".repeat(60)}!\n` },
  { path: "staff.md", content: "secret\n", groups: ["staff"] },
]);
const events = [];
const server = await serve(workspace, { audit: (event) => events.push(event) });
const token = await tokenFor({ subject: "ann" });
const metricsOf = async ({ url }) => (await fetch(`${url}/metrics`)).text();
const untilRunning = (count, on = server) =>
  vi.waitFor(async () => expect(await metricsOf(on)).toContain(`\ngrepfs_requests_in_progress ${count}\n`), 10_000);

describe("POST /exec", () => {
  it("gives a script's output and nothing else, and keeps no state", async () => {
    const answer = await server.post(
      "/exec",
      { command: "cd docs; grep -n oauth - a.md; exit 3", stdin: "oauth" },
      token,
    );
    expect(answer).toEqual({
      status: 200,
      stdout: "(standard input):1:oauth\na.md:1:oauth é\n",
      stderr: "",
      exitCode: 3,
    });
    expect((await server.post("/exec", { command: "pwd; jq .auth.required /.afi/manifest.json" }, token)).stdout).toBe(
      "/\ntrue\n",
    );
  });

  it("gives long output whole", async () => {
    const long = `"${"😀".repeat(300_000)}\n`;
    const answer = await (await serve(await workspaceOf({ long }))).post("/exec", { command: "cat long" }, token);
    expect(answer).toEqual({ status: 200, stdout: long, stderr: "", exitCode: 0 });
  });

  it("has a lower output limit than the library", async () => {
    const small = await serve(workspace, { limits: { outputBytes: 1000 } });
    const answer = await small.post("/exec", { command: `cat ${"slow.txt ".repeat(20)}` }, token);
    expect(answer).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("limit") });
  });
});

describe("a kept session", () => {
  const start = async (command, as = token, on = server) =>
    (await on.post("/exec", { command, session: true }, as)).session;

  it("lasts across its owner's tokens, and does not exist for anyone else", async () => {
    const session = await start("cd docs; x=1; echo 2 > /tmp/y");
    const ask = (as, id = session) => server.post("/exec", { command: "echo $PWD $x $(cat /tmp/y)", session: id }, as);
    expect(await ask(await tokenFor({ subject: "ann" }))).toMatchObject({ stdout: "/docs 1 2\n", session });
    const missing = await ask(token, "none");
    expect(missing).toMatchObject({ status: 404, code: "not_found" });
    for (const subject of ["bob", undefined]) expect(await ask(await tokenFor({ subject }))).toEqual(missing);
  });

  it("keeps nothing that earlier rights could read", async () => {
    const session = await start(
      "cp staff.md /tmp/copy; x=$(cat staff.md)",
      await tokenFor({ subject: "ann", groups: ["staff"] }),
    );
    const answer = await server.post("/exec", { command: "echo $x; cat /tmp/copy staff.md", session }, token);
    expect(answer).toMatchObject({ stdout: "\n", stderr: expect.stringContaining("started afresh"), exitCode: 1 });
  });

  it.each([
    [{ sessionsPerCaller: 2 }, [200, 404, 200, 200]],
    [{ sessionBytesPerCaller: 250_000 }, [200, 404, 200, 200]],
    [{ sessions: 2 }, [404, 404, 200, 200]],
    [{ sessionBytes: 250_000 }, [404, 404, 200, 200]],
    [{ sessionIdleMs: 1 }, [404, 404, 404, 404]],
  ])("is bounded by %j", async (limits, statuses) => {
    const small = await serve(workspace, { limits });
    const owners = [await tokenFor(), token, token, token];
    const sessions = [];
    for (const owner of owners) sessions.push(await start("printf '%0100000d' 0 > /tmp/x", owner, small));
    await sleep(20);
    const answers = sessions.map((session, at) => small.post("/exec", { command: "ls", session }, owners[at]));
    expect((await Promise.all(answers)).map(({ status }) => status)).toEqual(statuses);
  });
});

describe("a bad request", () => {
  const huge = JSON.stringify({ command: "x".repeat(3 << 20) });
  it.each([
    ["/exec", "{", 400, "invalid_input"],
    ["/exec", "null", 400, "invalid_input"],
    ["/exec", '{"command": 1}', 400, "invalid_input"],
    ["/exec", '{"command": "ls", "groups": ["staff"]}', 400, "invalid_input"],
    ["/exec", '{"command": "ls", "session": 1}', 400, "invalid_input"],
    ["/afi/search", "{", 404, "invalid_path"],
    ["/mcp", "[]", 400, "invalid_input"],
    ["/none", "{}", 404, "not_found"],
  ])("to %s with %s gets %i", async (path, body, status, code) => {
    expect(await server.post(path, undefined, token, { body })).toEqual({ status, code, message: expect.any(String) });
  });

  it.each(["/exec", "/afi/search", "/mcp"])(
    "to %s that is too large is refused, with or without a length",
    async (path) => {
      for (const body of [huge, new Blob([huge]).stream()]) {
        const answer = await server.post(path, undefined, token, { body, duplex: "half" });
        expect(answer).toMatchObject({ status: 413, code: "limit_exceeded" });
      }
    },
  );
});

describe("browsers", async () => {
  const options = { public: true, allowedHosts: ["Docs.example"], allowedOrigins: ["https://app.example/"] };
  const handler = await createHandler(workspace, options);
  const get = (host, headers = {}, method = "GET") =>
    handler.fetch(new Request(`http://${host}/afi/read?path=/page.html`, { headers, method }));

  it.each([
    ["localhost:8080", undefined, 200],
    ["[::1]:8080", "http://[::1]:8080", 200],
    ["docs.example", "https://docs.example", 200],
    ["docs.example", "https://app.example", 200],
    ["other.example", undefined, 403],
    ["localhost.other.example", undefined, 403],
    ["localhost:8080", "http://localhost:3000", 403],
    ["localhost:8080", "null", 403],
  ])("the host %s with the origin %s gets %i", async (host, origin, status) => {
    expect((await get(host, origin && { origin })).status).toBe(status);
  });

  it("an allowed site may send a token", async () => {
    const asked = { origin: "https://app.example", "access-control-request-headers": "authorization" };
    expect((await get("localhost", asked, "OPTIONS")).headers.get("access-control-allow-headers")).toBe(
      "authorization",
    );
    expect((await get("localhost", asked)).headers.get("access-control-allow-origin")).toBe("*");
  });

  it("a stored page is sandboxed, and never cached", async () => {
    expect(Object.fromEntries((await get("localhost")).headers)).toMatchObject({
      "content-type": "text/html",
      "content-security-policy": "sandbox; default-src 'none'",
      "x-content-type-options": "nosniff",
      "cache-control": "no-store",
    });
  });
});

describe("sharing a server", () => {
  it("lets an agent's burst through", async () => {
    const answers = await Promise.all(
      Array.from({ length: 200 }, () => server.post("/exec", { command: "ls" }, token)),
    );
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200]));
  });

  it("serves others while one caller runs away, bounds its queue, and stops when it leaves", async () => {
    const small = await serve(workspace, { limits: { running: 2, waiting: 2 } });
    const leave = new AbortController();
    const send = (path, body) => small.post(path, body, token, { signal: leave.signal }).catch(() => "left");
    const runaways = [1, 2].flatMap(() => [
      send("/exec", { command: "while :; do awk 'BEGIN { for (;;) n++ }'; done" }),
      send("/afi/search", { query: { regex: "^(a+)+\\1$" } }),
    ]);
    await untilRunning(4, small);
    expect(await send("/exec", { command: "ls" })).toMatchObject({ status: 429, retry_after: 1 });
    expect((await small.post("/exec", { command: "echo a; echo b" }, await tokenFor())).stdout).toBe("a\nb\n");
    leave.abort();
    expect(await Promise.all(runaways)).toEqual(Array(4).fill("left"));
    await untilRunning(0, small);
    expect((await small.post("/exec", { command: "ls" }, token)).status).toBe(200);
  });

  it.each(["/exec", "/mcp"])("frees the turn of a client that leaves %s in mid-request", async (path) => {
    const headers = { ...bearer(token), "content-length": 100_000 };
    const sent = request(server.url + path, { method: "POST", headers }).on("error", () => {});
    sent.write("{");
    await untilRunning(1);
    sent.destroy();
    await untilRunning(0);
  });

  it("counts a large answer as running until it is read", async () => {
    const large = await serve(await workspaceOf({ big: "0123456789abcde\n".repeat(1 << 20) }));
    const [response] = await once(
      request(`${large.url}/afi/read?path=/big`, { headers: bearer(token) }).end(),
      "response",
    );
    await untilRunning(1, large);
    expect(Buffer.concat(await response.toArray()).length).toBe(16 << 20);
    await untilRunning(0, large);
  });

  it.each([
    [0, [200, 429, 429, 200]],
    [1, [200, 200, 429, 429]],
  ])("with %i proxies, tells anonymous callers apart by address", async (trustedProxies, statuses) => {
    const handler = await createHandler(workspace, {
      public: true,
      trustedProxies,
      limits: { burst: 1, requestsPerSecond: 1 },
    });
    const ask = ([address, forwarded]) =>
      handler.fetch(new Request("http://localhost/afi/stat?path=/", { headers: { "x-forwarded-for": forwarded } }), {
        address,
      });
    const callers = [
      ["192.0.2.1", "198.51.100.1"],
      ["192.0.2.1", "198.51.100.2"],
      ["192.0.2.1", "made-up, 198.51.100.2:99"],
      ["192.0.2.2", "198.51.100.1"],
    ];
    expect((await Promise.all(callers.map(ask))).map(({ status }) => status)).toEqual(statuses);
  });
});

describe("operating", () => {
  it("audits who asked for what, without scripts, queries or tokens", async () => {
    events.length = 0;
    await fetch(`${server.url}/afi/read?path=/docs/a.md`, { headers: bearer(token) });
    await server.post("/afi/search", { query: "private words", path: "/staff.md" }, token);
    await server.post("/exec", { command: "grep 'private words' docs/a.md" }, token);
    await server.post("/exec", {}, `${token}x`);
    expect(events).toMatchObject([
      {
        caller: "sub:ann",
        workspace: "default",
        door: "http",
        operation: "read",
        path: "/docs/a.md",
        result: "ok",
        bytes: 9,
      },
      { operation: "search", path: "/staff.md", result: "not_found" },
      { operation: "exec", exitCode: 1 },
      { caller: "address:127.0.0.1", result: "unauthorized" },
    ]);
    expect(JSON.stringify(events)).not.toMatch(/private|eyJ/);
  });

  it("counts a missing path like one that was found", async () => {
    const fresh = await serve(workspace);
    const headers = bearer(await tokenFor({ groups: ["staff"] }));
    for (const path of ["/staff.md", "/none"]) await fetch(`${fresh.url}/afi/stat?path=${path}`, { headers });
    expect((await metricsOf(fresh)).match(/^grepfs_requests_total.*/gm)).toEqual([
      'grepfs_requests_total{door="http",operation="stat",outcome="answered"} 2',
    ]);
  });

  it("is healthy only with a snapshot", async () => {
    const healthOf = ({ url }) => fetch(`${url}/health`).then(async (answer) => [answer.status, await answer.json()]);
    expect(await healthOf(server)).toEqual([200, { status: "ok" }]);
    expect(await healthOf(await serve(await open()))).toEqual([503, { status: "unavailable" }]);
  });

  it("on closing, finishes what it can in the time given, and cancels the rest", async () => {
    const closing = await serve(workspace);
    const ask = (command) => closing.post("/exec", { command }, token).catch(() => "cut off");
    const answers = Promise.all([ask("sleep 0.5; echo done"), ask("sleep 25")]);
    await untilRunning(2, closing);
    await closing.close(3000);
    expect(await answers).toMatchObject([{ stdout: "done\n" }, "cut off"]);
  });
});

import { once } from "node:events";
import { createServer } from "node:http";
import { decodeJwt, exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { afterAll, afterEach, describe, expect, it, vi } from "vitest";
import { networkOf } from "../src/auth/address.js";
import { createHandler } from "../src/http/index.js";
import { bearer, mcpOverHttp, SECRET, serve, tokenFor } from "./support/doors.js";
import { workspaceOf } from "./support/workspaces.js";

const workspace = await workspaceOf([
  { path: "open", content: "" },
  { path: "members", content: "", public: false },
  { path: "staff", content: "", groups: ["staff"] },
]);
const server = await serve(workspace);
const claims = { workspace: "default", groups: ["staff"], exp: Math.floor(Date.now() / 1000) + 600 };
const sign = (payload, alg = "HS256", key = Buffer.from(SECRET)) =>
  new SignJWT(payload).setProtectedHeader({ alg }).sign(key);
const seenWith = async (token, { post } = server) => {
  const { stdout, status } = await post("/exec", { command: "echo *" }, token);
  return stdout?.trim() ?? status;
};

afterEach(() => vi.useRealTimers());

const [header, , signature] = (await tokenFor()).split(".");
const BAD = {
  missing: undefined,
  expired: await sign({ ...claims, exp: 1 }),
  "not yet valid": await sign({ ...claims, nbf: claims.exp - 1 }),
  "without an expiry": await sign({ ...claims, exp: undefined }),
  altered: [header, Buffer.from(JSON.stringify(claims)).toString("base64url"), signature].join("."),
  unsigned: new UnsecuredJWT(claims).encode(),
  "signed with another secret": await tokenFor({ secret: `${SECRET}0` }),
  "signed with another algorithm": await sign(claims, "HS512"),
  "for another workspace": await tokenFor({ workspace: "other" }),
  "for no workspace": await sign({ ...claims, workspace: undefined }),
  "with paths that are no list": await sign({ ...claims, paths: "/open" }),
  "not a JWT": "junk",
};

it.each(Object.keys(BAD))("a token that is %s is refused at every door", async (kind) => {
  const routes = ["GET /afi/stat", "GET /afi/list", "GET /afi/read", "POST /afi/search", "POST /exec", "POST /mcp"];
  for (const [method, path] of routes.map((route) => route.split(" "))) {
    const response = await fetch(`${server.url}${path}?path=/open`, { method, headers: bearer(BAD[kind]) });
    expect([response.status, response.headers.get("www-authenticate")]).toEqual([401, 'Bearer realm="grepfs"']);
    expect(await response.json()).toEqual({ code: "unauthorized", message: expect.any(String) });
  }
  await expect(mcpOverHttp(server.url, BAD[kind])).rejects.toThrow(/unauthorized|401/i);
});

it("a token carries its holder's rights", async () => {
  expect(await seenWith(await sign(claims))).toBe("members open staff");
  expect(await seenWith(await tokenFor())).toBe("members open");
  expect(await seenWith(await tokenFor({ signedIn: false }))).toBe("open");
  expect(await seenWith(await tokenFor({ groups: ["staff"], paths: ["staff"] }))).toBe("staff");
});

it("a token that was accepted is refused once it expires", async () => {
  const token = await tokenFor({ expiresIn: 20 });
  expect(await seenWith(token)).toBe("members open");
  vi.useFakeTimers({ toFake: ["Date"], now: decodeJwt(token).exp * 1000 });
  expect(await seenWith(token)).toBe(401);
});

it("a public server shows public files only, and one that allows anonymous callers shows each their own", async () => {
  const [open, mixed] = [await serve(workspace, { public: true }), await serve(workspace, { allowAnonymous: true })];
  const tokens = [undefined, await sign(claims), BAD.expired];
  expect(await Promise.all(tokens.map((token) => seenWith(token, open)))).toEqual(["open", 401, 401]);
  expect(await Promise.all(tokens.map((token) => seenWith(token, mixed)))).toEqual(["open", "members open staff", 401]);
});

it.each([
  [{ secret: "" }, "no key"],
  [{ secret: "hunter2" }, "weak"],
  [{ secret: "a".repeat(64) }, "weak"],
  [{ public: "false" }, "true or false"],
  [{ public: true, secret: SECRET }, "takes no key"],
  [{ jwks: { url: "https://id.example/keys", issuer: "i" } }, "audience"],
  [{ jwks: { url: "http://id.example/keys", issuer: "i", audience: "a" } }, "https"],
  [{ jwks: { url: "https://me:hunter2@id.example/keys", issuer: "i", audience: "a" } }, "no user or password"],
])("a server does not start with %j", async (options, message) => {
  await expect(createHandler(workspace, options)).rejects.toThrow(message);
});

it("a misspelt option does not mint a wider token", async () => {
  await expect(tokenFor({ path: ["/open"] })).rejects.toThrow('"path" is not known');
});

it.each([
  ["::ffff:192.0.2.1", "192.0.2.1"],
  ["2001:db8::1", "2001:db8:0:0::/64"],
  ["2001:0DB8:0:7:a:b:c:d", "2001:db8:0:7::/64"],
])("the address %s is the caller %s", (address, network) => expect(networkOf(address)).toBe(network));

describe("a JWKS", async () => {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  const keys = JSON.stringify({ keys: [await exportJWK(publicKey)] });
  const provider = createServer(({ url }, response) => response.writeHead(url === "/keys" ? 200 : 503).end(keys));
  await once(provider.listen(0, "127.0.0.1"), "listening");
  afterAll(() => provider.close());
  const jwks = { url: `http://127.0.0.1:${provider.address().port}/keys`, issuer: "idp", audience: "docs" };
  const theirs = { ...claims, iss: "idp", aud: "docs", realm: { roles: ["staff"] }, groups: undefined };
  const trusting = await serve(workspace, { jwks, groupsClaim: "realm.roles" });
  const seen = async (changes, key = privateKey) =>
    seenWith(await sign({ ...theirs, ...changes }, "ES256", key), trusting);

  it("reads groups from the named claim alone", async () => {
    expect(await seen({})).toBe("members open staff");
    expect(await seen({ realm: undefined, groups: ["staff"] })).toBe("members open");
  });

  it("checks the issuer, audience, workspace, key and algorithm", async () => {
    for (const claim of ["iss", "aud", "workspace"]) expect(await seen({ [claim]: "other" })).toBe(401);
    expect(await seen({}, (await generateKeyPair("ES256")).privateKey)).toBe(401);
    expect(await seenWith(await sign(theirs, "HS256", Buffer.from(keys)), trusting)).toBe(401);
  });

  it("does not call a token bad when the provider is down", async () => {
    const cutOff = await serve(workspace, { jwks: { ...jwks, url: `${jwks.url}-down` } });
    expect(await seenWith(await sign(theirs, "ES256", privateKey), cutOff)).toBe(500);
  });
});

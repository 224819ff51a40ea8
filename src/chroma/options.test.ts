import { expect, test } from "vitest";
import { addressOf, parseUrl, settingsOf } from "./options.js";

const ENVIRONMENT = { CHROMA_API_KEY: "key", CHROMA_TENANT: "t", CHROMA_DATABASE: "d" };
const LOCAL = { tenant: "default_tenant", database: "default_database", token: undefined };

function address(text, environment = ENVIRONMENT) {
  const url = parseUrl(text);
  return addressOf(url, settingsOf(url), "acme", environment);
}

test.each([
  ["chroma://localhost", { ...LOCAL, origin: "http://localhost:8000", collection: "acme" }],
  ["chroma://[::1]:443/docs/", { ...LOCAL, origin: "https://[::1]:443", collection: "docs" }],
  [
    "chroma://db:9000/docs?tls=true&tenant=a&database=b&token=c",
    { origin: "https://db:9000", collection: "docs", tenant: "a", database: "b", token: "c" },
  ],
  [
    "chroma://api.trychroma.com/docs",
    { origin: "https://api.trychroma.com:443", collection: "docs", tenant: "t", database: "d", token: "key" },
  ],
])("%s", (url, expected) => {
  expect(address(url)).toEqual(expected);
});

test.each([
  ["chroma:docs", /has the form/],
  ["chroma://host/a/b", /has the form/],
  ["chroma://user:hunter2@host/docs", /no user or password/],
  ["chroma://host/docs?tokn=hunter2", /"tokn" is not a Chroma option/],
  ["chroma://host/docs?token=hunter2%0A", /token must be/],
  ["chroma://host/docs?refreshMs=soon", /refreshMs must be/],
  ["chroma://api.trychroma.com/docs", /needs an API key/],
  ["chroma://api.trychroma.com/docs?token=hunter2&tls=false", /needs TLS/],
])("%s is refused", (url, message) => {
  expect(() => address(url, {})).toThrow(message);
  expect(() => address(url, {})).not.toThrow(/hunter2/);
});

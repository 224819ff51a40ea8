import { expect, test } from "vitest";
import { printPlan } from "../backend/plan.js";
import { planOf, queryTermsOf, termsOf } from "./terms.js";

test.each([
  "page pages paging",
  "policy policies",
  "run runs running",
  "deploy deploys deployed deployment deployments",
  "configure configured configuring configuration",
  "authenticate authenticated authentication",
  "connect connected connection",
  "class classes",
  "status statuses",
  "need needs needed",
  "embed embeds embedded embedding",
  "cache caches cached caching",
])("%s share a stem that starts each of them", (words) => {
  const [stem, ...others] = termsOf(words);
  expect(others).toEqual(others.map(() => stem));
  expect(words.split(" ").filter((word) => !word.startsWith(stem))).toEqual([]);
});

test("short words and lookalikes stay apart", () => {
  expect(termsOf("string strip thing this red bus")).toEqual(["string", "strip", "thing", "thi", "red", "bus"]);
});

test("an identifier counts whole and by its parts", () => {
  expect(termsOf("getHTTPToken max_depth")).toEqual([
    "gethttptoken",
    "get",
    "http",
    "token",
    "max_depth",
    "max",
    "depth",
  ]);
});

test("Chinese counts by pairs, and by characters for a query of one", () => {
  expect(termsOf("用API域名")).toEqual(["用", "api", "域", "名", "域名"]);
  expect(queryTermsOf("自定义 域").map(({ text }) => text)).toEqual(["自定", "定义", "域"]);
});

test("common words count only alone", () => {
  expect(queryTermsOf("how do I log in").map(({ text }) => text)).toEqual(["log"]);
  expect(queryTermsOf("for if").map(({ text }) => text)).toEqual(["for", "if"]);
});

test("a plan leaves out letters whose case the index keeps", () => {
  expect(printPlan(planOf(queryTermsOf("Élection tokens 域名")))).toBe('"lection" OR "token" OR "域名"');
  expect(printPlan(planOf(queryTermsOf("token привет")))).toBe("ALL");
});

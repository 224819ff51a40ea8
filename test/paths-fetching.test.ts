import { expect, test } from "vitest";
import { setCacheBytes } from "../src/backend/cache.js";
import { run, workspaceOf } from "./support/workspaces.js";

const FILES = 150;
// Large enough that the files do not share what is fetched.
const contentOf = (number) => `title ${number}\n${`line of page ${number}\n`.repeat(2000)}`;
const workspace = await workspaceOf(
  Object.fromEntries(Array.from({ length: FILES }, (_, number) => [`docs/${number}.md`, contentOf(number)])),
);

function runCold(script) {
  setCacheBytes(256 << 20);
  return run(workspace, script);
}

test.each([
  "find docs -type f -exec head -1 {} \\;",
  "find docs -type f -execdir head -1 {} \\;",
  "find docs -type f -exec grep -h title {} \\;",
  "find docs -type f | xargs -n1 head -1",
  "ls docs | xargs -I{} head -1 docs/{}",
  "find docs -type f | xargs -I{} sh -c 'head -1 {}'",
])("%s fetches in batches", async (script) => {
  const { stdout, cost } = await runCold(script);
  expect(stdout.match(/^title/gm)).toHaveLength(FILES);
  expect(cost.roundTrips).toBeLessThan(10);
});

test.each([
  "find docs -type f -exec basename {} \\;",
  "find docs -type f | xargs -n1 stat -c %s",
  "find docs -type f -exec sh -c 'echo $(basename {})' \\;",
])("%s fetches no content", async (script) => {
  const { stdout, cost } = await runCold(script);
  expect(stdout.match(/\n/g)).toHaveLength(FILES);
  expect(cost.blocksRead).toBe(0);
});

test("find prefetches only what reaches -exec, and little before -quit", async () => {
  const { bytesFetched: all } = (await runCold("find docs -type f -exec wc -w {} \\;")).cost;
  expect((await runCold("find docs -name '7?.md' -exec wc -w {} \\;")).cost.bytesFetched).toBeLessThan(all / 3);
  expect((await runCold("find docs -type f -exec wc -w {} \\; -quit")).cost.bytesFetched).toBeLessThan(all / 3);
});

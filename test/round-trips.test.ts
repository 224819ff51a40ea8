import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { createProxy, routeThrough, storeAt } from "./support/proxy.js";
import { describeStores, pages, prose, REMOTE_STORES } from "./support/stores.js";
import { open, run } from "./support/workspaces.js";

const MB = 1_000_000;
/** Requests count as one round trip only if all leave before the first reply, also on a busy machine. */
const DELAY_MS = 100;

const PAGES = pages(400).map(([path, text], page) => [path, page % 150 === 7 ? `${text}a quixotic word\n` : text]);
const BIG = prose(MB).repeat(50);
const BIG_LINES = BIG.slice(0, MB).split(/(?<=\n)/);

// The head is read again as it ages, which would add round trips to a slow run.
beforeAll(() => void vi.useFakeTimers({ toFake: ["performance"] }));
afterAll(() => void vi.useRealTimers());

describeStores(REMOTE_STORES, (server) => {
  beforeAll(async () => {
    await (await open({ store: server.url })).index(PAGES);
    // Search has no part in reading a file, and its model would be slow on this one.
    await (await open({ store: server.url, name: "big", storeOptions: { search: false } })).index([["big.log", BIG]]);
  });

  /** Connects with nothing cached, and gives a function that runs scripts at once and counts what crosses the wire. */
  async function connectCold(name) {
    const proxy = createProxy();
    const { store, release } = await storeAt(await routeThrough(proxy, server.url));
    const workspace = await open({ store, name });
    onTestFinished(async () => {
      await workspace.close();
      release();
      await proxy.close();
    });
    proxy.delayMs = DELAY_MS;
    return async (...scripts) => {
      proxy.reset();
      const results = await Promise.all(scripts.map((script) => run(workspace, script)));
      for (const result of results) expect(result).toMatchObject({ stderr: "", exitCode: 0 });
      return { stdout: results[0].stdout, roundTrips: proxy.roundTrips, bytes: proxy.bytesReceived };
    };
  }

  test("ls takes two round trips, a rare word two more, and fifty files one", async () => {
    const measure = await connectCold();
    expect(await measure("ls")).toMatchObject({ stdout: "pages\n", roundTrips: 2 });
    expect(await measure("ls pages")).toMatchObject({ roundTrips: 0 });
    const search = await measure("grep -rh quixotic .");
    expect(search).toMatchObject({ stdout: "a quixotic word\n".repeat(3), roundTrips: 2 });
    expect(search.bytes).toBeLessThan(MB / 5);
    const fifty = PAGES.filter((_, page) => page % 8 === 0);
    const cat = await measure(`cat ${fifty.map(([path]) => path).join(" ")}`);
    expect(cat).toMatchObject({ stdout: fifty.map(([, text]) => text).join(""), roundTrips: 1 });
  });

  test("the ends of a 50 MB file cost under 1 MB in all", async () => {
    const measure = await connectCold("big");
    let { bytes } = await measure("ls");
    for (const [script, stdout] of [
      ["head big.log", BIG_LINES.slice(0, 10).join("")],
      [
        "tail big.log",
        BIG.slice(-2000)
          .split(/(?<=\n)/)
          .slice(-10)
          .join(""),
      ],
      ["sed -n '1,240p' big.log", BIG_LINES.slice(0, 240).join("")],
    ]) {
      const result = await measure(script);
      expect(result.stdout).toBe(stdout);
      bytes += result.bytes;
    }
    expect(bytes).toBeLessThan(MB);
  });

  test("concurrent sessions share one fetch", async () => {
    const script = "grep -rh quixotic .";
    const alone = await (await connectCold())(script);
    expect(await (await connectCold())(...Array(20).fill(script))).toEqual(alone);
  });
});

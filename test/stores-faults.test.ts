import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { createProxy, routeThrough } from "./support/proxy.js";
import { CLUSTER, describeStores, POSTGRES, pages, REDIS, UPSTASH } from "./support/stores.js";
import { open, run } from "./support/workspaces.js";

const SEARCH = "grep -rh needle . 2>/dev/null | head -1";
const FOUND = { stdout: "a needle\n", stderr: "", exitCode: 0 };
const failure = (reason) => ({ stdout: "", stderr: expect.stringMatching(reason), exitCode: 2 });

describeStores([REDIS, CLUSTER, UPSTASH, POSTGRES], (server, kind) => {
  beforeAll(async () => {
    await (await open({ store: server.url })).index([...pages(30), ["a.md", "a needle\n"]]);
  });

  /** A workspace that has its tree and nothing else. */
  async function openCold(store = server.url, storeOptions = {}) {
    const workspace = await open({ store, storeOptions });
    expect((await run(workspace, "ls")).stdout).toBe("a.md\npages\n");
    return workspace;
  }

  /** A store that can be made to hang. A proxy cannot stand before a cluster, so its nodes are frozen instead. */
  async function withHang() {
    if (kind === CLUSTER) {
      const hang = (isHung) => server.nodes.map((node) => (isHung ? node.freeze() : node.thaw()));
      onTestFinished(() => void hang(false));
      return { url: server.url, hang };
    }
    const proxy = createProxy();
    onTestFinished(() => proxy.close());
    return { ...(await routeThrough(proxy, server.url)), hang: (isSilent) => Object.assign(proxy, { isSilent }) };
  }

  test("a dead server is an error, and service returns with it", async () => {
    const [workspace, idle] = [await openCold(), await openCold()];
    await server.kill();
    expect(await run(workspace, SEARCH)).toMatchObject(failure(/the store .*127\.0\.0\.1.* failed/));
    expect(await run(workspace, SEARCH)).toMatchObject(failure(/ECONNREFUSED/));
    await expect(workspace.index(pages(1))).rejects.toMatchObject({ code: "store_failed" });
    await server.start();
    expect(await run(workspace, SEARCH)).toMatchObject(FOUND);
    expect(await run(idle, SEARCH)).toMatchObject(FOUND);
  });

  test("a server that hangs is an error at the time limit, also while connecting", async () => {
    const { url, hang } = await withHang();
    const workspace = await openCold(`${url}?timeoutMs=700`);
    hang(true);
    expect(await run(workspace, SEARCH)).toMatchObject(failure(/no answer within 0.7 s/));
    expect(await run(workspace, SEARCH)).toMatchObject(failure(/no answer within 0.7 s/));
    hang(false);
    expect(await run(workspace, SEARCH)).toMatchObject(FOUND);
  });

  test("a server killed in the middle of a command is an error", async () => {
    const { url, hang } = await withHang();
    const workspace = await openCold(url);
    hang(true);
    const result = run(workspace, SEARCH);
    await sleep(100);
    await server.kill();
    hang(false);
    expect(await result).toMatchObject(failure(/the store .* failed: (?!no answer)/));
    await server.start();
    expect(await run(workspace, SEARCH)).toMatchObject(FOUND);
  });

  // The REST front runs in this process, so it could not answer meanwhile.
  if (kind !== UPSTASH)
    test("a busy process does not blame the server", async () => {
      const workspace = await openCold(server.url, { timeoutMs: 700 });
      const result = workspace.siblings();
      await sleep(0);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 900);
      expect(await result).toEqual(["default"]);
    });

  test("no message holds the password", async () => {
    const url = server.url.replace(/\/\/(.*@)?/, "//someone:hunter2%2F@");
    const error = await open({ store: url })
      .then((workspace) => workspace.status())
      .catch((error) => error);
    expect(error.code).toBe("store_failed");
    expect(inspect(error)).not.toContain("hunter2");
  });

  if (kind !== CLUSTER) return;

  test("one dead node is an error until it is back", async () => {
    const workspace = await openCold();
    await server.nodes[1].kill();
    expect(await run(workspace, "grep -rc '' .")).toMatchObject(failure(/failed/));
    await server.nodes[1].start();
    await expect.poll(() => run(workspace, SEARCH), { timeout: 30_000 }).toMatchObject(FOUND);
  });
});

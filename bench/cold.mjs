// Counts what a new process costs on a remote store, through a proxy that delays each round trip.
// Usage: node bench/cold.mjs FOLDER STORE_URL [--word WORD] [--delay MS]
// The URL needs its port and no TLS, and a cluster's must list every node. Two workspaces are written, then removed.
import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { openWorkspace } from "../dist/index.js";
import { createProxy, routeThrough, storeAt } from "../test/support/proxy.js";

const BIG_FILE_BYTES = 50_000_000;

/** The cold process. Each message is one step: to connect, or to run a script in some sessions at once. */
function serveSteps() {
  let workspace;
  process.on("message", async ({ route, name, script, sessions = 1 }) => {
    const start = performance.now();
    if (route) workspace = await openWorkspace({ store: (await storeAt(route)).store, name });
    else await Promise.all(Array.from({ length: sessions }, () => exec(workspace, script)));
    process.send(performance.now() - start);
  });
}

async function exec(workspace, script) {
  const { stdout, stderr, exitCode } = await (await workspace.session()).exec(script);
  if (exitCode !== 0) throw new Error(`${script} exited with ${exitCode}: ${stderr}`);
  return stdout;
}

/** Connects a new process and lists the root. Gives a row for each of those two, then for each of `steps`. */
async function measureCold(url, delayMs, name, steps) {
  const proxy = createProxy(delayMs);
  const route = await routeThrough(proxy, url);
  const child = fork(new URL(import.meta.url));
  const rows = [];
  try {
    for (const step of [{ label: "connect", route, name }, { script: "ls" }, ...steps]) {
      proxy.reset();
      child.send(step);
      const ended = once(child, "exit").then(() => []);
      const [ms] = await Promise.race([once(child, "message"), ended]);
      if (ms === undefined) throw new Error("the cold process failed");
      rows.push([step.label ?? step.script, proxy.roundTrips, (proxy.bytesReceived / 1000).toFixed(1), ms.toFixed(0)]);
    }
  } finally {
    child.kill();
    await proxy.close();
  }
  return rows;
}

async function main() {
  const options = { word: { type: "string", default: "Hellwig" }, delay: { type: "string", default: "50" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length !== 2)
    throw new Error("usage: node bench/cold.mjs FOLDER STORE_URL [--word WORD] [--delay MS]");
  const [folder, store] = positionals;
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const [docs, big] = await Promise.all([0, 1].map(() => openWorkspace({ store, name: `bench-${randomUUID()}` })));
  try {
    await docs.index(folder);
    const paths = (await exec(docs, "grep -rIl . .")).trimEnd().split("\n");
    const step = Math.max(1, Math.floor(paths.length / 50));
    const cat = `cat ${paths
      .filter((_, at) => at % step === 0)
      .slice(0, 50)
      .map(quote)
      .join(" ")}`;
    await big.index([["big.txt", Buffer.alloc(BIG_FILE_BYTES, await exec(docs, cat))]]);
    const grep = `grep -rn ${quote(values.word)} .`;
    const cases = [
      [docs, { script: grep }],
      [docs, { script: grep, sessions: 20, label: "the same, in 20 sessions at once" }],
      [docs, { script: cat, label: "cat of 50 files" }],
      ...["head", "tail", "sed -n '1,240p'"].map((command) => [big, { script: `${command} big.txt` }]),
    ];
    console.log(`| Step, ${values.delay} ms a round trip | Round trips | KB received | ms |\n|---|--:|--:|--:|`);
    for (const [at, [{ name }, step]] of cases.entries()) {
      const rows = await measureCold(store, Number(values.delay), name, [step]);
      for (const row of at === 0 ? rows : rows.slice(-1)) console.log(`| ${row.join(" | ")} |`);
    }
  } finally {
    await Promise.allSettled([docs, big].map((workspace) => workspace.remove().finally(() => workspace.close())));
  }
}

if (process.send) serveSteps();
else await main();

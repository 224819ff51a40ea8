// The steps of the scale suite: node --expose-gc scale-steps.mjs STEP JSON. Each prints its figures as JSON.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { cachedBytes, openWorkspace, setCacheBytes } from "../dist/index.js";
import { INDEX_EVERYTHING } from "./corpus.mjs";
import { timed } from "./figures.mjs";

const FILES_PER_WORKSPACE = 300;

async function exec(session, script) {
  const { stdout, stderr, exitCode } = await session.exec(script);
  if (exitCode > 1 || stderr) throw new Error(`${script}: ${stderr}`);
  return stdout;
}

/** Buffers are freed a turn after they are collected. */
async function bytesInUse() {
  for (let pass = 0; pass < 3; pass++) await setImmediate(globalThis.gc());
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

const STEPS = {
  async index({ store, folder }) {
    const workspace = await openWorkspace({ store });
    const { ms, value } = await timed(() => workspace.index(folder, INDEX_EVERYTHING));
    return { ms, bytes: value.bytes };
  },

  coldList: ({ store }) => timed(async () => exec(await (await openWorkspace({ store })).session(), "ls")),

  async search({ store, cacheBytes, scripts, scratch }) {
    setCacheBytes(cacheBytes);
    const session = await (await openWorkspace({ store, limits: { timeoutMs: 600_000 } })).session();
    const before = await bytesInUse();
    let mostCached = 0;
    const note = () => {
      mostCached = Math.max(mostCached, cachedBytes());
    };
    setInterval(note, 5).unref();
    for (const [at, script] of scripts.entries())
      writeFileSync(join(scratch, `answer${at}`), await exec(session, script));
    note();
    return { mostCached, heldBytes: (await bytesInUse()) - before };
  },

  /** Each has run a script, and keeps a variable and a function from it. */
  async idleSessions({ store, count }) {
    const workspace = await openWorkspace({ store });
    const start = async (number) => {
      const session = await workspace.session({ groups: [`group${number}`] });
      await exec(session, `n=${number}; f() { ls; }; f`);
      return session;
    };
    await start(0);
    const before = await bytesInUse();
    const sessions = [];
    while (sessions.length < count) sessions.push(await start(sessions.length));
    return { bytesEach: ((await bytesInUse()) - before) / sessions.length };
  },

  /** All stay open, and each is searched twice over, so that those dropped from the cache must come back. */
  async manyWorkspaces({ store, count, cacheBytes }) {
    setCacheBytes(cacheBytes);
    const page = (name, at) => [`part${at % 10}/page${at}.md`, `page ${at} of ${name}\n`.repeat(10)];
    const workspaces = [];
    let before;
    for (let number = 0; number < count; number++) {
      const workspace = await openWorkspace({ store, name: `tenant${number}` });
      await workspace.index(Array.from({ length: FILES_PER_WORKSPACE }, (_, at) => page(workspace.name, at)));
      workspaces.push(workspace);
      before ??= await bytesInUse();
    }
    for (const workspace of [...workspaces, ...workspaces]) {
      const found = await exec(await workspace.session(), `grep -rl 'of ${workspace.name}$' . | wc -l`);
      if (Number(found) !== FILES_PER_WORKSPACE) throw new Error(`${workspace.name} found ${found}`);
    }
    const heldBytes = (await bytesInUse()) - before;
    await Promise.all(workspaces.map((workspace) => workspace.close()));
    return { heldBytes };
  },
};

const figures = await STEPS[process.argv[2]](JSON.parse(process.argv[3]));
console.log(JSON.stringify({ ...figures, peakBytes: process.resourceUsage().maxRSS * 1024 }));

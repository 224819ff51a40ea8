import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { openWorkspace } from "../dist/index.js";
import { benchCommands } from "./commands.mjs";
import { INDEX_EVERYTHING, listFiles } from "./corpus.mjs";
import { benchDoors } from "./doors.mjs";
import { median, printTable, timed } from "./figures.mjs";
import { benchIsolation } from "./isolation.mjs";
import { nativeShell } from "./native.mjs";
import { benchPeers } from "./peers.mjs";
import { benchRankingSpeed } from "./ranking-speed.mjs";
import { benchScale } from "./scale.mjs";
import { benchSearch } from "./search.mjs";
import { benchSessions } from "./sessions.mjs";
import { benchThroughput } from "./throughput.mjs";

const SUITES = {
  search: benchSearch,
  ranking: benchRankingSpeed,
  commands: benchCommands,
  sessions: benchSessions,
  doors: benchDoors,
  throughput: benchThroughput,
  isolation: benchIsolation,
  scale: benchScale,
  peers: benchPeers,
};
const USUAL_SUITES = "search,commands,sessions,doors";
const USAGE = `Usage: npm run bench -- FOLDER [options]
  --only a,b   suites to run: ${Object.keys(SUITES).join(", ")}
               (default: ${USUAL_SUITES}). peers needs "npm ci --prefix bench/peers" and Postgres 16+
               (the newest installed, or POSTGRES_BIN)
  --seconds N  length of each case of throughput and isolation (default 3)
  --store URL  default: a new SQLite file
  --rounds N   queries of each kind (default 8)
  --seed N     another seed gives other queries
  --rg         time our rg instead of our grep
  --no-stock   leave out stock just-bash, which is slow
  --verbose    print each query on stderr`;

const text = (fallback) => ({ type: "string", default: fallback });
const flag = { type: "boolean" };
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: text(USUAL_SUITES),
    store: text(""),
    rounds: text("8"),
    seed: text("1"),
    seconds: text("3"),
    rg: flag,
    "no-stock": flag,
    verbose: flag,
  },
});
if (positionals.length !== 1 || !options.only.split(",").every((name) => name in SUITES)) {
  console.error(USAGE);
  process.exit(2);
}

const folder = resolve(process.env.INIT_CWD ?? ".", positionals[0]);
const scratch = mkdtempSync(join(tmpdir(), "grepfs-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
const paths = listFiles(folder);
const native = nativeShell(folder, join(scratch, "output"));
const store = options.store || `sqlite:${join(scratch, "store.db")}`;
const workspace = await openWorkspace({ store, name: `bench-${process.pid}` });

console.log(
  `${cpus().length} x ${cpus()[0].model}, Node ${process.versions.node}, ${(await native.run("rg -V")).stdout.trim()}`,
);
// The scale suite indexes in a process of its own.
if (options.only !== "scale") await benchIndexing();
for (const name of options.only.split(","))
  await SUITES[name]({ folder, paths, workspace, store, scratch, native, options });
await workspace.remove();
await workspace.close();
native.close();

async function benchIndexing() {
  const { ms, value: full } = await timed(() => workspace.index(folder, INDEX_EVERYTHING));
  const peakBytes = process.resourceUsage().maxRSS * 1024;
  const [updates, rereads] = [[], []];
  for (let run = 0; run < 5; run++) {
    updates.push((await timed(() => workspace.update({ upsert: [[paths[run * 7], `changed ${run}\n`]] }))).ms);
    // This finds the one file that differs from the folder's, and puts it back.
    rereads.push((await timed(() => workspace.index(folder, INDEX_EVERYTHING))).ms);
  }
  const megabytes = full.bytes / 1e6;
  printTable(
    "Indexing",
    ["files", "MB", "seconds", "MB/s", "stored MB", "peak memory MB", "update 1 file, ms", "re-index 1 change, ms"],
    [
      [
        full.files,
        megabytes,
        ms / 1000,
        megabytes / (ms / 1000),
        full.bytesWritten / 1e6,
        peakBytes / 1e6,
        median(updates),
        median(rereads),
      ],
    ],
  );
}

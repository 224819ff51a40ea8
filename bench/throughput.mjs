import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { seededRandom } from "./corpus.mjs";
import { median, percentile, printTable, timed } from "./figures.mjs";
import { makeQueries } from "./queries.mjs";
import { clientOf, headersFor, startServe } from "./server.mjs";

const CALLERS = 8;
/** Each worker thread compiles its own copy of the code. */
const WARM_UP_MS = 15_000;
/** Linux counts a process's CPU time in hundredths of a second. */
const TICKS_PER_SECOND = 100;

/** Agents' commands through `POST /exec`, for each second of the server's CPU time, all its threads counted. Linux only. */
export async function benchThroughput({ folder, paths, workspace, store, options }) {
  const { pick } = seededRandom(Number(options.seed));
  const plain = paths.filter((path) => /^[\w./-]+$/.test(path));
  const searches = makeQueries(folder, paths, 100, Number(options.seed)).flat();
  const kinds = {
    search: () => `${pick(searches)[pick(["grep", "rg"])]} | head -50`,
    read: () => `${pick(["cat", "head -100", "sed -n 1,240p"])} ${pick(plain)}`,
    list: () =>
      pick([`ls ${dirname(pick(plain))}`, `find . -name '*${pick(plain).split("/").at(-1).slice(0, 5)}*' | head -50`]),
    script: () =>
      pick([
        `${pick(searches).grep} | cut -d: -f1 | sort -u | head -20`,
        `for f in ${pick(plain)} ${pick(plain)}; do echo "== $f"; head -40 $f; done`,
        `cd ${dirname(pick(plain))} && ls -la`,
      ]),
  };
  const shares = [kinds.search, kinds.search, kinds.read, kinds.read, kinds.list, kinds.script];
  const mixed = () => pick(shares)();

  const server = await startServe({ store, name: workspace.name });
  const clients = await Promise.all(
    Array.from({ length: CALLERS }, async () => clientOf(server.url, await headersFor(workspace.name))),
  );
  const drive = async (make, ms) => {
    const [times, before, endsAt] = [[], cpuSeconds(server.pid), performance.now() + ms];
    const call = async ({ exec }) => {
      while (performance.now() < endsAt) times.push((await timed(() => exec(make()))).ms);
    };
    await Promise.all(clients.map(call));
    return [
      times.length / (cpuSeconds(server.pid) - before),
      times.length / (ms / 1000),
      median(times),
      percentile(times, 0.95),
    ];
  };
  await drive(mixed, WARM_UP_MS);
  const rows = [];
  for (const [name, make] of Object.entries({ ...kinds, "mixed, 2:2:1:1": mixed })) {
    rows.push([name, ...(await drive(make, options.seconds * 1000))]);
  }
  await server.stop();
  const header = ["commands", "a second a core", "a second", "median ms", "p95 ms"];
  printTable(`Throughput of POST /exec, with ${CALLERS} callers at once`, header, rows);
}

function cpuSeconds(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { percentile, printTable, timed } from "./figures.mjs";
import { HOGS, hogFiles } from "./hogs.mjs";
import { makeQueries } from "./queries.mjs";
import { clientOf, headersFor, startServe } from "./server.mjs";

const TARGET_RISE_MS = 50;
/** Requests go out on this beat whether or not the last was answered, so a stall counts for as long as it lasts. */
const BEAT_MS = 25;

/** One caller's p95 through `grepfs serve`, alone and while another caller repeats each of the hogs. */
export async function benchIsolation({ folder, paths, workspace, store, options }) {
  await workspace.update({ upsert: hogFiles() });
  const { name } = workspace;
  const server = await startServe({ store, name });
  const [victim, hog] = [clientOf(server.url, await headersFor(name)), clientOf(server.url, await headersFor(name))];
  const searches = makeQueries(folder, paths, 8, Number(options.seed)).map(([rareWord]) => rareWord.grep);
  const scripts = searches.map((search) => `for n in 3; do ${search} | head -$n; done`);

  const measure = async () => {
    const replies = [[], []];
    for (let beat = 0; beat < (options.seconds * 1000) / BEAT_MS; beat++, await sleep(BEAT_MS)) {
      const script = [searches, scripts][beat % 2][(beat >> 1) % searches.length];
      replies[beat % 2].push(timed(() => victim.exec(script)).then(({ ms }) => ms));
    }
    return Promise.all(replies.map(async (times) => percentile(await Promise.all(times), 0.95)));
  };

  await measure();
  const alone = await measure();
  const rows = [["nothing", ...alone, "", ""]];
  for (const [label, [route, body]] of Object.entries(HOGS)) {
    // Once, since this process also times the other caller.
    const text = body && JSON.stringify(body);
    const stop = new AbortController();
    const hogging = repeat(async () => finished((await hog.open(route, text, stop.signal)).resume()), stop.signal);
    const beside = await measure();
    stop.abort();
    await hogging;
    const rise = Math.max(0, ...beside.map((ms, at) => ms - alone[at]));
    rows.push([label, ...beside, rise, rise > TARGET_RISE_MS ? "MISSED" : "met"]);
    await sleep(300);
  }
  await server.stop();
  await workspace.update({ remove: ["hog"] });
  const header = ["while another caller runs", "search", "script", "greater rise", `${TARGET_RISE_MS} ms target`];
  printTable("Isolation: one caller's p95, ms", header, rows);
}

async function repeat(work, signal) {
  try {
    while (!signal.aborted) await work();
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

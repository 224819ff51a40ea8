// Usage: node bench/load.mjs [SECONDS] [SEED]
// Two servers on a Redis Cluster that it starts, under load and faults. It needs redis-server.
import { median, printTable } from "./figures.mjs";
import { runLoad } from "./load/run.mjs";

/** Of the median memory in the last quarter of the run over that in the second. The first is for warming up. */
const MAX_GROWTH = 1.25;

const [seconds = 180, seed = 1] = process.argv.slice(2).map(Number);
const { answers, errors, wrong, faults, published, rssBytes } = await runLoad({ seconds, seed });
const counts = [
  ["right answers", answers],
  ["wrong answers", wrong.length],
  ...Object.entries(errors).map(([kind, count]) => [`error: ${kind}`, count]),
  ["snapshots published", published],
  ...Object.entries(faults).map(([victim, count]) => [`killed: ${victim}`, count]),
];
printTable(
  `Load and faults, ${seconds} s`,
  ["", "count"],
  counts.map(([name, count]) => [name, String(count)]),
);
const quarter = rssBytes.length / 4;
const megabytes = [0, 1, 2, 3].map((at) => median(rssBytes.slice(at * quarter, (at + 1) * quarter)) / 1e6);
printTable("One server's resident MB: median by quarter of the run", ["1", "2", "3", "4"], [megabytes]);

const problems = wrong.slice(0, 20);
if (Object.values(errors).reduce((sum, count) => sum + count, 0) > answers) problems.push("most replies were errors");
if (megabytes[3] > MAX_GROWTH * megabytes[1]) problems.push("the server's memory grew");
for (const problem of problems) console.error(`FAILED: ${problem}`);
process.exitCode = Number(problems.length > 0);

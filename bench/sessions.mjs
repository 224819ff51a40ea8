import { Bash } from "just-bash";
import { openWorkspace } from "../dist/index.js";
import { seededRandom } from "./corpus.mjs";
import { median, percentile, printTable, timed } from "./figures.mjs";

const GROUPS = 40;
const CALLERS = 2000;

/** A new session plus `ls`, on the folder's tree with a third of its files restricted, each caller in other groups. */
export async function benchSessions({ paths, options }) {
  const { below } = seededRandom(Number(options.seed));
  const someGroups = (count) => Array.from({ length: count }, () => `group${below(GROUPS)}`);
  const workspace = await openWorkspace({ store: "memory:" });
  await workspace.index(
    paths.map((path) => ({ path, content: "", groups: below(3) === 0 ? someGroups(1) : undefined })),
  );

  const [ours, stock] = [[], []];
  for (let caller = 0; caller < CALLERS; caller++) {
    const groups = someGroups(4);
    ours.push((await timed(async () => (await workspace.session({ groups })).exec("ls"))).ms);
    stock.push((await timed(() => new Bash().exec("true"))).ms);
  }
  await workspace.close();
  const row = (name, times) => [name, median(times), percentile(times, 0.9), percentile(times, 0.99)];
  printTable(
    `Session start: ms over ${CALLERS} callers`,
    ["", "median", "p90", "p99"],
    [row("grepfs session + ls", ours), row('new Bash().exec("true")', stock)],
  );
}

import { linkCopyFilter } from "./corpus.mjs";
import { median, printTable, timed } from "./figures.mjs";
import { peerShell } from "./peer-shell.mjs";
import { makeQueries } from "./queries.mjs";

const WARM_UP_ROUNDS = 4;

/** ripgrep's order is not fixed, and neither is its first `--`. */
const linesOf = (output) =>
  output
    .split("\n")
    .filter((line) => line !== "--")
    .sort()
    .join("\n");

/** Warm search through `session.exec`. Each query is timed on its first run, and its answer is checked against the real tool's. */
export async function benchSearch({ folder, paths, workspace, native, options }) {
  await workspace.preload();
  const session = await workspace.session();
  const tool = options.rg ? "rg" : "grep";
  const rounds = makeQueries(folder, paths, WARM_UP_ROUNDS + Number(options.rounds), Number(options.seed));
  for (const query of rounds.splice(0, WARM_UP_ROUNDS).flat()) await session.exec(query[tool]);
  await native.run(rounds[0][0].rg);

  const timings = [];
  for (const query of rounds.flat()) {
    const { ms } = await timed(() => session.exec(query[tool]));
    timings.push({ query, ms, rgMs: await native.time(query.rg) });
  }

  // Answers are checked in a pass of their own, so that no search pays for collecting the garbage of a check.
  const results = [];
  const withoutLinkCopies = linkCopyFilter(folder);
  for (const { query, ms, rgMs } of timings) {
    const value = await session.exec(query[tool]);
    const real = await native.run(query[tool]);
    if (linesOf(withoutLinkCopies(value.stdout)) !== linesOf(real.stdout)) {
      console.error(`WRONG ANSWER: ${query[tool]} ${value.stderr}`);
      process.exitCode = 1;
    }
    if (options.verbose)
      console.error(
        [ms, rgMs].map((each) => each.toFixed(2)).join("\t"),
        value.cost.blocksRead,
        value.stdout.length,
        query[tool],
      );
    const grepMs = options.rg ? await native.time(query.grep) : real.ms;
    results.push({ kind: query.kind, ours: ms, rg: rgMs, grep: grepMs, ratio: rgMs / ms });
  }

  const stock = peerShell("just-bash", folder);
  const row = (name, some) => [
    name,
    ...["ours", "rg", "grep", "ratio"].map((key) => median(some.map((each) => each[key]))),
    Math.min(...some.map(({ ratio }) => ratio)),
  ];
  const rows = [];
  for (const { kind, grep } of rounds[0]) {
    // It has no -I, and takes no number at the end of a run of flags.
    const stockMs = options["no-stock"] ? "" : await stock.time(grep.replace("-rIE", "-rE").replace("-nC2", "-n -C 2"));
    rows.push([
      ...row(
        kind,
        results.filter((each) => each.kind === kind),
      ),
      stockMs,
    ]);
  }
  await stock.close();
  printTable(
    `Warm ${tool}: median ms of ${rounds.length} new queries a kind (stock just-bash: of one)`,
    ["query", "grepfs", "ripgrep", "GNU grep", "x ripgrep", "worst x", "just-bash"],
    [...rows, [...row("all", results), ""]],
  );
}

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

/** Warm search through `session.exec`. Each query runs once, and its answer is checked against the real tool's. */
export async function benchSearch({ folder, paths, workspace, native, options }) {
  await workspace.preload();
  const session = await workspace.session();
  const tool = options.rg ? "rg" : "grep";
  const rounds = makeQueries(folder, paths, WARM_UP_ROUNDS + Number(options.rounds), Number(options.seed));
  for (const query of rounds.splice(0, WARM_UP_ROUNDS).flat()) await session.exec(query[tool]);
  await native.run(rounds[0][0].rg);

  const results = [];
  for (const query of rounds.flat()) {
    const { ms, value } = await timed(() => session.exec(query[tool]));
    const real = { rg: await native.run(query.rg), grep: await native.run(query.grep) };
    if (linesOf(value.stdout) !== linesOf(real[tool].stdout)) {
      console.error(`WRONG ANSWER: ${query[tool]} ${value.stderr}`);
      process.exitCode = 1;
    }
    if (options.verbose)
      console.error(
        [ms, real.rg.ms].map((each) => each.toFixed(2)).join("\t"),
        value.cost.blocksRead,
        value.stdout.length,
        query[tool],
      );
    results.push({ kind: query.kind, ours: ms, rg: real.rg.ms, grep: real.grep.ms, ratio: real.rg.ms / ms });
  }

  const stock = peerShell("just-bash", folder);
  const row = (name, some) => [
    name,
    ...["ours", "rg", "grep", "ratio"].map((key) => median(some.map((each) => each[key]))),
    Math.min(...some.map(({ ratio }) => ratio)),
  ];
  const rows = [];
  for (const { kind, grep } of rounds[0]) {
    // It has no -I.
    const stockMs = options["no-stock"] ? "" : await stock.time(grep.replace("-rIE", "-rE"));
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

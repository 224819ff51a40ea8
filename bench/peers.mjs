import { dirname } from "node:path";
import { startPostgres } from "../test/support/servers.js";
import { seededRandom } from "./corpus.mjs";
import { median, printTable, round, timed } from "./figures.mjs";
import { PATIENCE_MS, peerShell } from "./peer-shell.mjs";
import { makeQueries } from "./queries.mjs";

/** Tools differ in order, in separators, and in how they spell the folder that they start from. */
const linesOf = (output) =>
  output
    .split("\n")
    .filter((line) => line !== "--" && line !== "")
    .map((line) => line.replace(/^(\/docs\/|\.\/)+/, ""))
    .sort()
    .join("\n");

/** grepfs beside other virtual filesystems, all warm. Every answer is checked against GNU's. Use a folder of text files. */
export async function benchPeers({ folder, paths, workspace, native, options }) {
  await workspace.preload();
  const session = await workspace.session();
  const postgres = await startPostgres();
  const shells = {
    grepfs: { run: (script) => timed(() => session.exec(script)).then(({ ms, value }) => ({ ms, ...value })) },
    "Mirage 0.0.2": peerShell("mirage", folder),
    "bash-gres 3.0.0": peerShell("bash-gres", folder, postgres.url),
  };
  const rows = [];
  try {
    for (const [kind, [warmUp, ...scripts]] of scriptsByKind(folder, paths, options)) {
      const expected = [];
      for (const script of scripts) expected.push(linesOf((await native.run(script)).stdout));
      const results = [];
      for (const shell of Object.values(shells)) results.push(await measure(shell, warmUp, scripts, expected));
      const [ours, ...peers] = results;
      if (ours.wrong > 0 || ours.isOver) process.exitCode = 1;
      rows.push([kind, ...results.map(describe), Math.min(...peers.map(({ ms }) => ms)) / ours.ms]);
    }
  } finally {
    for (const shell of Object.values(shells)) await shell.close?.();
    await postgres.stop();
  }
  printTable(
    `Peers: median ms of ${options.rounds} commands a kind`,
    ["command", ...Object.keys(shells), "x the faster peer"],
    rows,
  );
}

function scriptsByKind(folder, paths, { rounds, seed }) {
  const { pick } = seededRandom(Number(seed));
  const plain = paths.filter((path) => /^[\w./-]+$/.test(path));
  const byKind = new Map();
  for (const queries of makeQueries(folder, paths, 1 + Number(rounds), Number(seed))) {
    for (const [kind, script] of [
      // The peers have no -I, and do not all take a number at the end of a run of flags.
      ...queries.map(({ kind, grep }) => [kind, grep.replace("-rIE", "-rE").replace("-nC2", "-n -C 2")]),
      ["cat", `cat ${pick(plain)}`],
      ["ls", `ls ${dirname(pick(plain))}`],
      ["find", `find . -type f -name '*${pick(plain).split("/").at(-1).slice(0, 4)}*'`],
    ]) {
      byKind.set(kind, [...(byKind.get(kind) ?? []), script]);
    }
  }
  return byKind;
}

/** A shell that runs out of patience once is not asked the rest of that kind. */
async function measure(shell, warmUp, scripts, expected) {
  const answers = [];
  for (const script of [warmUp, ...scripts]) {
    const answer = await shell.run(script);
    if (!answer) return { ms: PATIENCE_MS, isOver: true };
    answers.push(answer);
  }
  answers.shift();
  const wrong = answers.filter(({ stdout }, at) => linesOf(stdout) !== expected[at]).length;
  return { ms: median(answers.map(({ ms }) => ms)), wrong };
}

function describe({ ms, isOver, wrong }) {
  return `${isOver ? "over " : ""}${round(ms)}${wrong > 0 ? ` (${wrong} wrong)` : ""}`;
}

import { seededRandom } from "./corpus.mjs";
import { median, printTable, timed } from "./figures.mjs";
import { peerShell } from "./peer-shell.mjs";

const RUNS = 9;

/** Everyday commands through `session.exec`, beside the native tools on a warm disk. */
export async function benchCommands({ folder, paths, workspace, native, options }) {
  await workspace.preload();
  const session = await workspace.session();
  const { pick } = seededRandom(Number(options.seed));
  const plain = paths.filter((path) => /^[\w./-]+$/.test(path));
  const scripts = {
    ls: () => "ls",
    "ls -R": () => "ls -R",
    "find -name": () => `find . -name '*${pick(plain).split("/").at(-1).slice(0, 4)}*'`,
    "find | wc -l": () => "find . -type f | wc -l",
    tree: () => "tree",
    "du -sb": () => "du -sb .",
    cat: () => `cat ${pick(plain)}`,
    "sed -n 1,240p": () => `sed -n 1,240p ${pick(plain)}`,
    "grep -r": () => "grep -rl Copyleft .",
    "find | xargs grep": () => "find . -type f -print0 | xargs -0 grep -l Copyleft || true",
    "sort | uniq -c": () => "grep -rhoI '^[A-Za-z]\\+' . | sort | uniq -c | sort -rn | head",
  };
  const stock = peerShell("just-bash", folder);
  const rows = [];
  for (const [name, make] of Object.entries(scripts)) {
    const [ours, real] = [[], []];
    for (let run = 0; run < RUNS; run++) {
      const script = make();
      const { ms, value } = await timed(() => session.exec(script));
      if (value.exitCode > 1) throw new Error(`${script}: ${value.stderr}`);
      ours.push(ms);
      real.push((await native.run(script)).ms);
    }
    rows.push([
      name,
      median(ours),
      median(real),
      median(real) / median(ours),
      options["no-stock"] ? "" : await stock.time(make()),
    ]);
  }
  await stock.close();
  printTable(
    `Other commands: median ms of ${RUNS} runs (stock just-bash: of one)`,
    ["command", "grepfs", "native", "x native", "just-bash"],
    rows,
  );
}

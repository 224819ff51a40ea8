import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { linkCopyFilter } from "./corpus.mjs";
import { median, printTable } from "./figures.mjs";
import { makeQueries } from "./queries.mjs";
import { MAIN } from "./server.mjs";

const STEPS = fileURLToPath(new URL("scale-steps.mjs", import.meta.url));
const JUST_BASH = `const { Bash } = await import("${import.meta.resolve("just-bash")}"); await new Bash().exec("true")`;
const MB = 1e6;

/** Size and memory, on a SQLite store of its own. Each step is a new process, so that its memory figures are its own. */
export async function benchScale({ folder, paths, scratch, native, options }) {
  const file = join(scratch, "scale.db");
  const store = `sqlite:${file}`;
  const step = (name, input) =>
    JSON.parse(execFileSync(process.execPath, ["--expose-gc", STEPS, name, JSON.stringify({ store, ...input })]));
  const medianOf = async (runs, script) => {
    const times = [];
    for (let run = 0; run < runs; run++) times.push((await native.run(script)).ms);
    return median(times);
  };

  const indexed = step("index", { folder });
  const coldMs = median([0, 1, 2].map(() => step("coldList").ms));
  const ripgrepMs = await medianOf(3, "rg -uu -c zqxjkvzqx .");
  const execMs = await medianOf(7, `'${process.execPath}' '${MAIN}' exec ls --store '${store}'`);
  const justBashMs = await medianOf(7, `'${process.execPath}' --input-type=module -e '${JUST_BASH}'`);

  const cacheBytes = Math.min(2 ** 28, Math.ceil(indexed.bytes / 4));
  const patterns = makeQueries(folder, paths, 1, Number(options.seed))[0].map(({ rg }) => /'.*'/.exec(rg)[0]);
  const scripts = patterns.map((pattern) => `rg -uuu -c ${pattern} . | sort`);
  const searched = step("search", { cacheBytes, scripts, scratch });
  const withoutLinkCopies = linkCopyFilter(folder);
  for (const [at, script] of scripts.entries()) {
    const counts = withoutLinkCopies(readFileSync(join(scratch, `answer${at}`), "utf8"));
    if (counts === (await native.run(script)).stdout) continue;
    console.error(`WRONG ANSWER: ${script}`);
    process.exitCode = 1;
  }

  const sessions = step("idleSessions", { count: 10_000 });
  const many = step("manyWorkspaces", {
    store: `sqlite:${join(scratch, "many.db")}`,
    count: 1000,
    cacheBytes: 32 * MB,
  });
  printTable(
    `Scale: ${paths.length.toLocaleString("en")} files`,
    ["", "measured", "compare with", ""],
    [
      ["indexing, MB/s", indexed.bytes / MB / (indexed.ms / 1000), 20, "target"],
      ["indexing, peak resident MB", indexed.peakBytes / MB, 1000, "target"],
      ["store, MB", statSync(file).size / MB, indexed.bytes / MB, "the source"],
      ["cold open and ls, ms", coldMs, ripgrepMs, "one ripgrep pass"],
      ["grepfs exec ls as a process, ms", execMs, justBashMs, "just-bash running true"],
      ["searching, most MB cached", searched.mostCached / MB, cacheBytes / MB, "the cache's bound"],
      ["searching, MB in use after", searched.heldBytes / MB, cacheBytes / MB, "the cache's bound"],
      ["searching, peak resident MB", searched.peakBytes / MB, "", ""],
      ["10,000 idle sessions, KB each", sessions.bytesEach / 1000, 50, "target"],
      ["1,000 workspaces, MB in use", many.heldBytes / MB, 32, "the cache's bound"],
    ],
  );
}

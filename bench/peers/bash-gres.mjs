import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PgFileSystem, setup } from "bash-gres/postgres";
import { Bash } from "just-bash";
import postgres from "postgres";
import { listFiles } from "../corpus.mjs";

/** bash-gres on a Postgres of its own. The files are written once, and outlast a worker that is stopped. */
export async function open(folder, storeUrl) {
  const sql = postgres(storeUrl, { onnotice: () => {} });
  // Its ranked search needs an extension, and its grep makes no use of it.
  await setup(sql, { enableFullTextSearch: false });
  const paths = listFiles(folder);
  const fs = new PgFileSystem({
    db: sql,
    workspaceId: "bench",
    maxFiles: 2 * paths.length + 100,
    maxFileSize: 2 ** 28,
  });
  await fs.init();
  if (!(await fs.exists("/docs"))) {
    for (const parent of new Set(paths.map(dirname))) await fs.mkdir(join("/docs", parent), { recursive: true });
    for (const path of paths) await fs.writeFile(`/docs/${path}`, readFileSync(join(folder, path)));
    await sql`ANALYZE`;
  }
  // This guard patches globals that the Postgres driver needs. grepfs leaves it off too.
  const bash = new Bash({ fs, cwd: "/docs", defenseInDepth: false });
  return (script) => bash.exec(script);
}

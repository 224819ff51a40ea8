import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { ChromaClient } from "chromadb";
import { HOST, hasServer, startServer } from "./servers.js";

/** Python's. The chromadb package of npm puts another in node_modules/.bin, which needs a newer libc than many have. */
const CHROMA =
  process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .map((folder) => join(folder, "chroma"))
    .find(existsSync) ?? "/usr/local/bin/chroma";

export const hasChroma = () => hasServer("Chroma", CHROMA);

export async function startChroma() {
  process.env.ANONYMIZED_TELEMETRY = "False";
  const server = await startServer({
    command: CHROMA,
    args: ({ port, folder }) => ["run", "--path", folder, "--host", HOST, "--port", port],
    isReady: async ({ port }) => (await fetch(`http://${HOST}:${port}/api/v2/heartbeat`)).ok,
  });
  const client = new ChromaClient({ host: HOST, port: server.port });
  let collections = 0;
  const newName = () => `collection-${collections++}`;
  return {
    ...server,
    client,
    newName,
    url: (name, port = server.port) => `chroma://${HOST}:${port}/${name}`,
    collection: (name) => client.getOrCreateCollection({ name, embeddingFunction: null }),

    /** A new collection of `[document, metadata, id]`. */
    async create(records, metadata = undefined) {
      const collection = await client.createCollection({ name: newName(), metadata, embeddingFunction: null });
      await upsert(collection, records);
      return collection;
    },

    async writeWithPython(jobs) {
      const script = fileURLToPath(new URL("chroma-writer.py", import.meta.url));
      const running = promisify(execFile)(join(dirname(realpathSync(CHROMA)), "python"), [script, `${server.port}`]);
      running.child.stdin.end(JSON.stringify(jobs));
      await running;
    },
  };
}

export async function upsert(collection, records) {
  if (records.length === 0) return;
  await collection.upsert({
    ids: records.map(([, , id], at) => id ?? `chunk-${at}`),
    documents: records.map(([document]) => document),
    metadatas: records.map(([, metadata]) => metadata),
    embeddings: records.map((_, at) => [at]),
  });
}

export const treeRecord = (tree) => [JSON.stringify(tree), { kind: "tree" }, "__path_tree__"];

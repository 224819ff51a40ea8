import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { Bash } from "just-bash";
import { listFiles } from "./corpus.mjs";
import { timed } from "./figures.mjs";

const PATIENCE_MS = 10_000;

/** Stock just-bash with every file in memory. It runs in a worker, since only that can stop a slow search. */
export function stockBash(folder) {
  let worker;
  const reply = () => new Promise((resolve, reject) => worker.once("message", resolve).once("error", reject));
  return {
    /** Milliseconds, or a word for why there is no figure. */
    async time(script) {
      if (!worker) {
        worker = new Worker(new URL(import.meta.url), { workerData: folder });
        await reply();
      }
      worker.removeAllListeners("error").postMessage(script);
      const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS).unref());
      const answer = await Promise.race([reply(), patience]);
      if (answer === undefined) await this.close();
      return answer ?? `over ${PATIENCE_MS.toLocaleString("en")}`;
    },
    async close() {
      await worker?.terminate();
      worker = undefined;
    },
  };
}

if (!isMainThread) {
  const files = listFiles(workerData).map((path) => [`/docs/${path}`, readFileSync(join(workerData, path))]);
  const bash = new Bash({ files: Object.fromEntries(files), cwd: "/docs" });
  await bash.exec("echo warm | grep warm");
  parentPort.postMessage("ready");
  parentPort.on("message", async (script) => {
    const { ms, value } = await timed(() => bash.exec(script));
    parentPort.postMessage(value.exitCode > 1 ? "fails" : ms);
  });
}

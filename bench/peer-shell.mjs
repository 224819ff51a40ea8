import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { timed } from "./figures.mjs";

export const PATIENCE_MS = 10_000;

/** The shell that `peers/NAME.mjs` opens on a folder. It runs in a worker, since only that can stop a slow search. */
export function peerShell(name, folder, storeUrl = undefined) {
  let worker;
  const reply = () => new Promise((resolve, reject) => worker.once("message", resolve).once("error", reject));
  return {
    /** Gives `ms`, `stdout` and `exitCode`, or undefined if patience runs out. */
    async run(script) {
      if (!worker) {
        worker = new Worker(new URL(import.meta.url), { workerData: { name, folder, storeUrl } });
        await reply();
      }
      worker.removeAllListeners("error").postMessage(script);
      const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS).unref());
      const answer = await Promise.race([reply(), patience]);
      if (answer === undefined) await this.close();
      return answer;
    },
    /** Milliseconds, or a word for why there is no figure. */
    async time(script) {
      const answer = await this.run(script);
      if (!answer) return `over ${PATIENCE_MS.toLocaleString("en")}`;
      return answer.exitCode > 1 ? "fails" : answer.ms;
    },
    async close() {
      await worker?.terminate();
      worker = undefined;
    },
  };
}

if (!isMainThread) {
  const { name, folder, storeUrl } = workerData;
  const exec = await (await import(`./peers/${name}.mjs`)).open(folder, storeUrl);
  await exec("echo warm | grep warm");
  parentPort.postMessage("ready");
  parentPort.on("message", async (script) => {
    const { ms, value } = await timed(() => exec(script));
    parentPort.postMessage({ ms, stdout: value.stdout, exitCode: value.exitCode });
  });
}

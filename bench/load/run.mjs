import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort, startRedisCluster } from "../../test/support/servers.js";
import { seededRandom } from "../corpus.mjs";
import { clientOf, headersFor, startServe } from "../server.mjs";
import { documentsOf, GROUPS, makeQuestion, visibleTo } from "./model.mjs";

const NAME = "load";
const CALLERS = 200;
/** How long a server may go on answering from a replaced snapshot. */
const PROMISE_MS = 2000;
const PUBLISH_EVERY_MS = 400;
const FAULT_EVERY_MS = 3000;
/** Callers wait after an error, so that quick refusals do not outnumber the answers. */
const BACK_OFF_MS = 1000;

/** Two servers on one Redis Cluster under load, while snapshots change and processes are killed. Every reply is checked. */
export async function runLoad({ seconds, seed }) {
  const cluster = await startRedisCluster();
  const run = new LoadRun(cluster, seed);
  try {
    return await run.during(seconds * 1000);
  } finally {
    await run.stop();
    await cluster.stop();
  }
}

class LoadRun {
  /** By generation: its documents, and when it was known to be published. One whose indexer died may or may not be. */
  generations = [];
  servers = [];
  isOver = false;
  indexerWork = Promise.resolve();
  report = { answers: 0, errors: {}, wrong: [], faults: {}, published: 0, rssBytes: [] };

  constructor(cluster, seed) {
    Object.assign(this, { cluster, seed, random: seededRandom(seed) });
  }

  async during(ms) {
    await this.startIndexer();
    await this.publish();
    this.ports = [await freePort(), await freePort()];
    await Promise.all([0, 1].map((place) => this.startServer(place)));
    const callers = Array.from({ length: CALLERS }, (_, number) => this.call(number));
    await Promise.all([
      this.keepPublishing(),
      this.injectFaults(performance.now() + ms),
      this.watchMemory(),
      ...callers,
    ]);
    for (const server of this.servers) if (!server.isRunning()) this.report.wrong.push(`a server died: ${server.log}`);
    return this.report;
  }

  async stop() {
    this.isOver = true;
    this.indexer?.child.kill("SIGKILL");
    await Promise.all(this.servers.map((server) => server.stop()));
  }

  async startServer(place) {
    this.servers[place] = await startServe({ store: this.cluster.url, name: NAME, port: this.ports[place] });
  }

  async startIndexer() {
    const child = fork(new URL("indexer.mjs", import.meta.url), [this.cluster.url, NAME, this.seed], { execArgv: [] });
    const exited = once(child, "exit").then(([code]) => {
      if (code) this.report.wrong.push(`the indexer failed with exit code ${code}`);
    });
    const reply = () => Promise.race([once(child, "message").then(([message]) => message), exited]);
    this.indexer = { child, reply, exited };
    await reply();
  }

  async publish() {
    const generation = { documents: documentsOf(this.seed, this.generations.length), publishedAt: Infinity };
    this.indexer.child.send(this.generations.push(generation) - 1, () => {});
    if (!(await this.indexer.reply())) return;
    generation.publishedAt = performance.now();
    this.report.published++;
  }

  async keepPublishing() {
    for (; !this.isOver; await sleep(PUBLISH_EVERY_MS)) await this.withIndexer(() => this.publish());
  }

  withIndexer(work) {
    this.indexerWork = this.indexerWork.then(work);
    return this.indexerWork;
  }

  /** Ends the run, once each fault has been tried. The first server is never killed, so that its memory can be watched. */
  async injectFaults(endsAt) {
    const faults = Object.entries({
      indexer: () =>
        this.withIndexer(async () => {
          const interrupted = this.publish();
          await sleep(this.random.below(150));
          this.indexer.child.kill("SIGKILL");
          await Promise.all([interrupted, this.indexer.exited]);
          await this.startIndexer();
        }),
      server: () => this.servers[1].stop().then(() => this.startServer(1)),
      redis: async () => {
        const node = this.random.pick(this.cluster.nodes);
        await node.kill();
        await sleep(500);
        await node.start();
        await this.cluster.whole();
      },
    });
    for (let turn = 0; turn < faults.length || performance.now() < endsAt; turn++) {
      const [name, inject] = faults[turn % faults.length];
      await inject();
      count(this.report.faults, name);
      await sleep(FAULT_EVERY_MS);
    }
    this.isOver = true;
  }

  async watchMemory() {
    for (; !this.isOver; await sleep(1000))
      this.report.rssBytes.push(1024 * Number(execFileSync("ps", ["-o", "rss=", "-p", String(this.servers[0].pid)])));
  }

  async call(number) {
    const random = seededRandom(this.seed * 1009 + number * 7919);
    const groups = GROUPS.filter((_, bit) => (number >> bit) & 1);
    const headers = await headersFor(NAME, { groups });
    const clients = this.servers.map(({ url }) => clientOf(url, headers));
    while (!this.isOver) {
      const question = makeQuestion(random);
      const askedAt = performance.now();
      const reply = await ask(random.pick(clients), question);
      if (reply.error) {
        count(this.report.errors, reply.error);
        await sleep(BACK_OFF_MS);
      } else this.check(question, reply, groups, askedAt);
    }
    for (const client of clients) client.close();
  }

  check({ command, route, answer }, { output }, groups, askedAt) {
    const isRight = ({ documents }) => answer(visibleTo(documents, groups)) === output;
    const oldest = Math.max(
      0,
      this.generations.findLastIndex(({ publishedAt }) => publishedAt <= askedAt - PROMISE_MS),
    );
    if (this.generations.slice(oldest).some(isRight)) return void this.report.answers++;
    const fault = this.generations.some(isRight) ? `older than generation ${oldest}` : "right for no generation";
    this.report.wrong.push(`${command ?? route} for [${groups}] is ${fault}: ${output?.slice(0, 200)}`);
  }
}

/** Gives `output`, which is undefined for "no such file", or the kind of explicit `error`. */
async function ask(client, { command, route }) {
  const reply = await client.send(route ?? "/exec", command && { command }).catch(({ code }) => ({ code }));
  if (!reply.status) return { error: reply.code };
  if (route && reply.status === 404) return {};
  if (reply.status !== 200) return explicit(reply.text);
  if (route) return { output: reply.text };
  const { stdout, stderr, exitCode } = JSON.parse(reply.text);
  if (exitCode > 1) return explicit(stderr);
  if (exitCode === 1 && stdout === "" && /^cat: .*No such file/.test(stderr)) return {};
  return { output: stdout + stderr + (exitCode === (stdout ? 0 : 1) ? "" : `exit code ${exitCode}`) };
}

/** Any other failure is left to be counted as a wrong answer. */
function explicit(message) {
  if (/the store .* failed/.test(message)) return { error: "the store failed" };
  return /lacks data/.test(message) ? { error: "the snapshot was collected" } : { output: message };
}

function count(counts, name) {
  counts[name] = (counts[name] ?? 0) + 1;
}

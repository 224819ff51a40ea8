import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export { createProxy } from "./proxy.js";

export const HOST = "127.0.0.1";
const START_TIMEOUT_MS = 60_000;

/** Whether a server's program is here. Suites that need it skip without it, except in CI. */
export function hasServer(name, command) {
  const found = !spawnSync(command, ["--version"], { stdio: "ignore" }).error;
  if (!found && process.env.GREPFS_TEST_ALL) throw new Error(`the tests need ${name} (${command})`);
  if (!found) console.warn(`Skipping the tests on ${name}, because ${command} is not installed.`);
  return found;
}

export const hasRedis = () => hasServer("Redis, Redis Cluster and the Upstash front", "redis-server");
export const hasPostgres = () => hasServer("Postgres", postgresProgram("postgres"));

export async function freePort() {
  const server = createServer().listen(0, HOST);
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Polls until `isReady` gives a true value. A throw counts as not yet. */
export async function waitUntil(what, isReady) {
  for (const endsAt = Date.now() + START_TIMEOUT_MS; Date.now() < endsAt; await sleep(25)) {
    if (await (async () => isReady())().catch(() => false)) return;
  }
  throw new Error(`gave up waiting for ${what}`);
}

async function acceptsConnections({ port }) {
  const socket = connect(port, HOST);
  await once(socket, "connect");
  socket.destroy();
  return true;
}

/**
 * Runs a server on a free loopback port, with a folder of its own. `args`, `prepare` and `isReady` get `{ port, folder }`.
 * `kill` and `start` keep both, `freeze` makes the server hang until `thaw`, and `stop` ends it for good.
 */
export async function startServer({
  command,
  args,
  prepare,
  isReady = acceptsConnections,
  user,
  killSignal = "SIGKILL",
}) {
  const place = { port: await freePort(), folder: mkdtempSync(join(tmpdir(), "grepfs-server-")) };
  if (user) chownSync(place.folder, user.uid, user.gid);
  await prepare?.(place);
  let child;
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const killOnExit = () => child.kill(killSignal);
  const server = {
    ...place,
    async start() {
      let log = "";
      child = spawn(command, args(place).map(String), {
        cwd: place.folder,
        stdio: ["ignore", "pipe", "pipe"],
        ...user,
      });
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (log = (log + data).slice(-2000)));
      await once(child, "spawn");
      process.once("exit", killOnExit);
      await waitUntil(command, () => !isRunning() || isReady(place));
      if (!isRunning()) throw new Error(`${command} did not start:\n${log}`);
    },
    async kill() {
      process.off("exit", killOnExit);
      if (!isRunning()) return;
      child.kill(killSignal);
      server.thaw();
      await once(child, "exit");
    },
    freeze: () => child.kill("SIGSTOP"),
    thaw: () => child.kill("SIGCONT"),
    async stop() {
      await server.kill();
      rmSync(place.folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}

function redisCli(port, ...args) {
  return execFileSync("redis-cli", ["-h", HOST, "-p", port, ...args].map(String), { encoding: "utf8", stdio: "pipe" });
}

/** Data outlasts `kill`. `cli` runs one command and gives its output. */
export async function startRedis(settings = []) {
  const server = await startServer({
    command: "redis-server",
    args: ({ port }) => [
      "--bind",
      HOST,
      "--port",
      port,
      "--save",
      "",
      "--appendonly",
      "yes",
      "--appendfsync",
      "no",
      ...settings,
    ],
    isReady: ({ port }) => /PONG|NOAUTH/.test(redisCli(port, "PING")),
  });
  return { ...server, url: `redis://${HOST}:${server.port}`, cli: (...args) => redisCli(server.port, ...args) };
}

/** Three primaries. `kill` and `start` act on all of them, `nodes` has each, and `whole` waits until all serve. */
export async function startRedisCluster() {
  const nodes = [];
  const busPorts = [];
  for (const slots of [
    [0, 5460],
    [5461, 10922],
    [10923, 16383],
  ]) {
    busPorts.push(await freePort());
    const node = await startRedis(["--cluster-enabled", "yes", "--cluster-port", busPorts.at(-1)]);
    node.cli("CLUSTER", "ADDSLOTSRANGE", ...slots);
    for (const [index, other] of nodes.entries()) node.cli("CLUSTER", "MEET", HOST, other.port, busPorts[index]);
    nodes.push(node);
  }
  const isWhole = () => nodes.every((node) => node.cli("CLUSTER", "INFO").includes("cluster_state:ok"));
  const onAll = (action) => () => Promise.all(nodes.map((node) => node[action]()));
  const whole = () => waitUntil("the cluster", isWhole);
  await whole();
  return {
    url: `redis+cluster://${nodes.map(({ port }) => `${HOST}:${port}`).join(",")}`,
    nodes,
    kill: onAll("kill"),
    start: () => onAll("start")().then(whole),
    whole,
    stop: onAll("stop"),
  };
}

/** Debian keeps these programs off the PATH. `POSTGRES_BIN` names the folder of another version. */
function postgresProgram(name) {
  if (process.env.POSTGRES_BIN) return join(process.env.POSTGRES_BIN, name);
  const root = "/usr/lib/postgresql";
  const newest = existsSync(root) ? readdirSync(root).sort((a, b) => b - a)[0] : undefined;
  return newest ? join(root, newest, "bin", name) : name;
}

/** Postgres refuses to run as root. */
function unprivilegedUser() {
  if (process.getuid?.() !== 0) return undefined;
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
  return { uid, gid };
}

export async function startPostgres() {
  const user = unprivilegedUser();
  const server = await startServer({
    command: postgresProgram("postgres"),
    user,
    // Unlike SIGKILL, this ends the processes that serve the connections too.
    killSignal: "SIGQUIT",
    prepare: ({ folder }) => {
      const args = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
      execFileSync(postgresProgram("initdb"), args, { cwd: folder, stdio: "pipe", ...user });
    },
    args: ({ port }) => ["-D", "data", "-h", HOST, "-p", port, "-k", "", "-F"],
    isReady: ({ port }) =>
      spawnSync(postgresProgram("pg_isready"), ["-h", HOST, "-p", String(port), "-U", "postgres"]).status === 0,
  });
  return { ...server, url: `postgres://postgres@${HOST}:${server.port}/postgres` };
}

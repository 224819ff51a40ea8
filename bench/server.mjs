import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { mintToken } from "../dist/index.js";

export const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const SECRET = randomBytes(32).toString("hex");
/** A benchmark's callers ask faster than any agent does. */
const NO_RATE_LIMIT = ["--limit", "burst=1000000000"];

/** The real `grepfs serve`, in another process, on loopback. */
export async function startServe({ store, name, port = 0, flags = [], nodeFlags = [] }) {
  const args = ["serve", "--store", store, "--workspace", name, "--port", String(port), ...NO_RATE_LIMIT, ...flags];
  const child = spawn(process.execPath, [...nodeFlags, MAIN, ...args], {
    env: { ...process.env, GREPFS_SECRET: SECRET },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const exited = once(child, "exit").then(() => process.off("exit", kill));
  const log = [];
  const lines = createInterface(child.stderr).on("line", (line) => log.push(line));
  await Promise.race([once(lines, "line"), once(lines, "close")]);
  const stop = async () => {
    kill();
    await exited;
  };
  const url = /^Serving .* at (\S+)/.exec(log[0])?.[1];
  if (!url) throw new Error(`grepfs serve did not start: ${log.join("\n")}`);
  return { url, log, pid: child.pid, isRunning: () => child.exitCode === null && child.signalCode === null, stop };
}

export async function headersFor(workspace, caller = {}) {
  return { authorization: `Bearer ${await mintToken({ workspace, secret: SECRET, expiresIn: 86_400, ...caller })}` };
}

/** Node's plain client, since `fetch` takes longer than the server does. A request with no body is a GET. */
export function clientOf(url, headers) {
  const agent = new Agent({ keepAlive: true });
  const all = { ...headers, "content-type": "application/json", accept: "application/json, text/event-stream" };
  const open = (path, body, signal) =>
    new Promise((resolve, reject) => {
      request(new URL(path, url), { method: body ? "POST" : "GET", agent, headers: all, signal }, resolve)
        .on("error", reject)
        .end(body);
    });
  const send = async (path, body) => {
    const response = await open(path, body && JSON.stringify(body));
    return { status: response.statusCode, text: Buffer.concat(await response.toArray()).toString() };
  };
  const post = async (path, body) => {
    const { status, text } = await send(path, body);
    if (status !== 200) throw new Error(text);
    return JSON.parse(text.slice(text.indexOf("{")));
  };
  const exec = async (command) => {
    const result = await post("/exec", { command });
    if (result.exitCode > 1) throw new Error(`${command}: ${result.stderr}`);
    return result;
  };
  return { open, send, post, exec, close: () => agent.destroy() };
}

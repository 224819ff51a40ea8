import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { makeFolder } from "./folders.js";

const folder = makeFolder({ askpass: '#!/bin/sh\nprintf "%s\\n" "$TOKEN"\n' });
chmodSync(join(folder, "askpass"), 0o700);

/** OpenSSH's client, with none of this user's settings or keys. The token is its password. */
export function startSsh({ url }, args, { token = "", flags = [] } = {}) {
  const { hostname, port } = new URL(url);
  const settings = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "PubkeyAuthentication=no"];
  const env = { PATH: process.env.PATH, TOKEN: token, SSH_ASKPASS: join(folder, "askpass") };
  const child = spawn(
    "ssh",
    ["-F", "/dev/null", "-p", port, ...flags, ...settings.flatMap((each) => ["-o", each]), hostname, ...args],
    { env: { ...env, SSH_ASKPASS_REQUIRE: "force" } },
  );
  onTestFinished(() => child.kill("SIGKILL"));
  child.stdin.on("error", () => {});
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("latin1").on("data", (text) => (printed[name] += text));
  let seen = 0;
  return {
    child,
    type: (keys) => child.stdin.write(keys),
    /** Waits for text that comes after what earlier calls found. */
    async sees(text) {
      await vi.waitFor(() => expect(printed.stdout.slice(seen)).toContain(text), { timeout: 20_000, interval: 10 });
      seen = printed.stdout.indexOf(text, seen) + text.length;
    },
    ended: once(child, "close").then(([exitCode]) => ({
      stdout: printed.stdout,
      stderr: printed.stderr.replace(/^Warning: Permanently added.*\r\n/, ""),
      exitCode,
    })),
  };
}

/** Runs one command. Without `stdin` the client's input stays open, as it does under most agents. */
export function ssh(server, command, { stdin, ...options } = {}) {
  const { child, ended } = startSsh(server, command === undefined ? [] : [command], options);
  if (stdin !== undefined) child.stdin.end(stdin);
  return ended;
}

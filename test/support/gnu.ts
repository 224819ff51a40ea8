import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { run } from "./workspaces.js";

/** Whether the real program is here, and its `--version` matches. Suites that need it skip without it, except in CI. */
export function hasTool(name, version = /GNU/) {
  const found = version.test(spawnSync(name, ["--version"], { encoding: "utf8" }).stdout ?? "");
  if (!found && process.env.GREPFS_TEST_ALL) throw new Error(`the tests need ${name} (${version})`);
  if (!found) console.warn(`Skipping the comparisons with ${name}, which is not installed.`);
  return found;
}

/** Output comes back as latin1, so that it compares byte for byte. */
export function runInBash(script, cwd) {
  const { stdout, stderr, status } = spawnSync("bash", ["-c", script], {
    cwd,
    env: { LC_ALL: "C.UTF-8", TZ: "UTC", PATH: process.env.PATH },
    stdio: ["ignore", "pipe", "pipe"],
    maxBuffer: 1 << 28,
  });
  return { stdout: stdout.toString("latin1"), stderr: stderr.toString(), exitCode: status };
}

/** Expects bash's stdout and exit code, and a message exactly when bash's tools give one. */
export async function expectSameAsBash(workspace, folder, script, { anyOrder = false } = {}) {
  const ours = await run(workspace, script);
  const summary = (stdout, { stderr, exitCode }) => ({
    stdout: anyOrder ? stdout.split("\n").sort().join("\n") : stdout,
    complains: stderr !== "",
    exitCode,
  });
  const real = runInBash(script, folder);
  expect(
    summary(Buffer.from(ours.stdoutBytes).toString("latin1"), ours),
    `${script}\n${ours.stderr}${real.stderr}`,
  ).toEqual(summary(real.stdout, real));
}

import { createHash } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect } from "vitest";
import { EXECUTABLES, FILES, mtimeOf } from "../fixtures/tree.js";
import { makeFolder } from "./folders.js";
import { runInBash } from "./gnu.js";

/*
 * Each test/fixtures/commands/TOPIC.txt lists scripts, one a line, with `#` for comments. A line may start with
 * `[any order]` when the order of output lines is not fixed, and with `[any message]` when our words differ from GNU's.
 * `npm run record -- -t '^TOPIC '` stores what real bash answers, and test/recorded.test.ts replays it.
 */

const FIXTURES = join(import.meta.dirname, "../fixtures");
/** Longer output is stored as a digest. Recording compares it in full, and so shows where it differs. */
const MAX_STORED_BYTES = 160;

export function topics() {
  return readdirSync(join(FIXTURES, "commands")).map((name) => basename(name, ".txt"));
}

export function casesOf(topic) {
  return readLines(join(FIXTURES, "commands", `${topic}.txt`))
    .filter((line) => !line.startsWith("#"))
    .map((line) => {
      const [marks] = /^(?:\[any (?:order|message)\] )*/.exec(line);
      return {
        script: line.slice(marks.length),
        anyOrder: marks.includes("order"),
        anyMessage: marks.includes("message"),
      };
    });
}

/** The fixture tree on disk. As in a workspace, a directory has the time of the newest file under it. */
export function makeFixtureFolder() {
  const folder = makeFolder(FILES);
  for (const file of Object.keys(FILES)) {
    for (let path = join(folder, file); path.startsWith(folder); path = dirname(path)) {
      chmodSync(path, path === join(folder, file) && !EXECUTABLES.includes(file) ? 0o644 : 0o755);
      utimesSync(path, mtimeOf(file), mtimeOf(file));
    }
  }
  return folder;
}

/** Runs a topic in real bash, stores the answers, and returns them by script. */
export function record(topic, folder) {
  const answers = new Map();
  for (const { script, anyOrder } of casesOf(topic)) {
    const { stdout, stderr, exitCode } = runInBash(script, folder);
    if (/command not found/.test(stderr)) throw new Error(`recording needs the real tool: ${stderr}`);
    const messages = stderr.split("\n").filter((line) => line && !/^Try '.* --help'/.test(line));
    answers.set(script, { exitCode, stdout: inOrder(stdout, anyOrder), messages });
  }
  const rows = [...answers].map(([script, { exitCode, stdout, messages }]) => [
    script,
    exitCode,
    shorten(stdout),
    ...messages,
  ]);
  writeFileSync(recordingOf(topic), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  return answers;
}

export function recorded(topic) {
  const rows = existsSync(recordingOf(topic)) ? readLines(recordingOf(topic)).map((line) => JSON.parse(line)) : [];
  return new Map(rows.map(([script, exitCode, stdout, ...messages]) => [script, { exitCode, stdout, messages }]));
}

/** Expects the same stdout and exit code, and each of GNU's messages. Ours may come with hints. */
export function expectAnswer(result, answer, { anyOrder, anyMessage }) {
  expect(answer, "not recorded yet: run `npm run record`").toBeDefined();
  const stdout = inOrder(Buffer.from(result.stdoutBytes).toString("latin1"), anyOrder);
  expect(typeof answer.stdout === "string" ? stdout : shorten(stdout), result.stderr).toEqual(answer.stdout);
  expect(result.exitCode, result.stderr).toBe(answer.exitCode);
  expect(result.stderr !== "", result.stderr || answer.messages[0]).toBe(answer.messages.length > 0);
  if (!anyMessage) expect(result.stderr.split("\n")).toEqual(expect.arrayContaining(answer.messages));
}

function inOrder(stdout, anyOrder) {
  return anyOrder ? stdout.split("\n").sort().join("\n") : stdout;
}

function shorten(stdout) {
  if (stdout.length <= MAX_STORED_BYTES) return stdout;
  return { bytes: stdout.length, sha256: createHash("sha256").update(stdout, "latin1").digest("hex").slice(0, 12) };
}

function recordingOf(topic) {
  return join(FIXTURES, "recordings", `${topic}.jsonl`);
}

function readLines(path) {
  return readFileSync(path, "utf8").split(/\r?\n/).filter(Boolean);
}

import type { FileInfo, GrepResult, ReadRawResult, ReadResult, SandboxBackendProtocolV2 } from "deepagents";
import picomatch from "picomatch";
import { contentTypeOf } from "../afi/entries.js";
import { countNewlines } from "../bytes.js";
import { GrepfsError, messageOf } from "../errors.js";
import { printOutput, toBudget, withinBudget } from "../session/budget.js";
import type { Session } from "../session/session.js";
import { baseName, joinPath } from "../tree/paths.js";
import type { AdapterOptions } from "./options.js";
import { ShellFiles } from "./shell-files.js";

export { describeShell } from "../session/describe.js";

const USUAL_LINES = 500;
/** What deepagents hands to the model as a picture, a recording or an attachment. */
const MEDIA = /^(?:image\/(?!svg)|audio\/|video\/|application\/pdf$)/;

/** A backend for `createDeepAgent({ backend })`, with a shell. Only `/tmp` takes writes. */
export function createBackend(session: Session, options: AdapterOptions = {}): SandboxBackendProtocolV2 {
  const budget = toBudget(options.maxOutputChars);
  const { signal } = options;
  const files = new ShellFiles(session, signal);
  return {
    id: "grepfs",
    async execute(command) {
      const shown = withinBudget(await session.exec(command, { signal }), budget);
      // deepagents adds the exit code itself.
      return { output: printOutput({ ...shown, exitCode: 0 }), exitCode: shown.exitCode, truncated: shown.truncated };
    },
    ls: (path) => reporting(async () => ({ files: await list(files, path) })),
    glob: (pattern, path) => reporting(async () => ({ files: await glob(files, pattern, path ?? "/") })),
    grep: (text, path, only, most) => reporting(() => grep(files, text, path ?? "/", only, most ?? Infinity)),
    read: (path, offset = 0, limit = USUAL_LINES) => reporting(() => read(files, path, offset, limit)),
    readRaw: (path) => reporting(() => readRaw(files, path)),
    write: (path, content) => reporting(() => files.write(path, content).then(() => ({ path, filesUpdate: null }))),
    edit: async () => ({ error: "The documents are read-only. To change a file in /tmp, write it again." }),
  };
}

/** deepagents takes a failure as a value, which it shows to the model. */
function reporting<Result>(work: () => Promise<Result>): Promise<Result | { error: string }> {
  return work().catch((cause) => ({ error: messageOf(cause) }));
}

async function find(files: ShellFiles, path: string, ...tests: string[]): Promise<Required<FileInfo>[]> {
  const { stdout } = await files.pipe([["find", files.resolve(path), ...tests, "-printf", "%y %s %T@ %p\\0"]]);
  return Array.from(stdout.matchAll(/(.) (\d+) (\S+) ([^\0]*)\0/g), ([, type, size, seconds, found]) => ({
    path: type === "d" ? joinPath(found, "") : found,
    is_dir: type === "d",
    size: type === "d" ? 0 : Number(size),
    modified_at: new Date(Number(seconds) * 1000).toISOString(),
  }));
}

async function list(files: ShellFiles, path: string): Promise<FileInfo[]> {
  const found = await find(files, path, "-maxdepth", "1");
  return found[0].is_dir ? found.slice(1) : found;
}

/** A pattern is relative to `path`, or absolute. With `anyDepth`, one that has no slash applies to names. */
async function glob(files: ShellFiles, pattern: string, path: string, anyDepth = false): Promise<FileInfo[]> {
  const matches = picomatch(pattern, { dot: true, basename: anyDepth && !pattern.includes("/") });
  const prefix = joinPath(files.resolve(path), "");
  return (await find(files, path, "-type", "f")).filter((file) =>
    matches(pattern.startsWith("/") ? file.path : file.path.slice(prefix.length) || baseName(file.path)),
  );
}

async function grep(
  files: ShellFiles,
  text: string,
  path: string,
  only: string | null | undefined,
  most: number,
): Promise<GrepResult> {
  if (text.includes("\n")) throw new GrepfsError("invalid_input", "grep matches within a line: search for one line");
  // With -a, since grep would pass over a text file that is not UTF-8.
  const search = ["grep", "-aHnFZ", "-e", text];
  const cap = Number.isFinite(most) ? [["head", "-n", String(most + 1)]] : [];
  const chosen = only ? await glob(files, only, path, true) : undefined;
  const { stdout } = await files.pipe(
    [chosen ? ["xargs", "-0r", ...search] : [...search, "-r", files.resolve(path)], ...cap],
    chosen?.map((file) => `${file.path}\0`).join(""),
  );
  const lines = Array.from(stdout.matchAll(/([^\0]*)\0(\d+):([^\n]*)\n/gy), ([, found, line, content]) => ({
    path: found,
    line: Number(line),
    text: content,
  }));
  const matches = lines.slice(0, most).filter((match) => !match.text.includes("\0"));
  return { matches, truncated: countNewlines(stdout) > most };
}

/** Any other file is called plain text, since deepagents would take YAML or XML for an attachment. */
function mediaTypeOf(path: string): string | undefined {
  const type = contentTypeOf(path);
  return MEDIA.test(type) ? type : undefined;
}

async function read(files: ShellFiles, path: string, offset: number, limit: number): Promise<ReadResult> {
  const mimeType = mediaTypeOf(path);
  const whole = await files.read(path);
  if (mimeType) return { content: whole.stdoutBytes, mimeType };
  if (whole.stdout === "") return { content: "", mimeType: "text/plain" };
  const lines = whole.stdout.replace(/\n$/, "").split("\n");
  if (offset >= lines.length)
    return { error: `the offset ${offset} is past the end: the file has ${lines.length} lines` };
  const endLine = Math.min(offset + limit, lines.length);
  return {
    content: lines.slice(offset, endLine).join("\n"),
    mimeType: "text/plain",
    totalLines: lines.length,
    startLine: offset + 1,
    endLine,
    nextOffset: endLine < lines.length ? endLine : undefined,
  };
}

async function readRaw(files: ShellFiles, path: string): Promise<ReadRawResult> {
  const mimeType = mediaTypeOf(path);
  const { stdout, stdoutBytes } = await files.read(path);
  const [{ modified_at }] = await find(files, path);
  const content = mimeType ? stdoutBytes : stdout;
  return { data: { content, mimeType: mimeType ?? "text/plain", created_at: modified_at, modified_at } };
}

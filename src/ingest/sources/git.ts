import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix, resolve } from "node:path";
import { promisify } from "node:util";
import { GrepfsError, invalid } from "../../errors.js";
import { invalidSource, show } from "../checks.js";
import { encodePath, withoutCredentials } from "../page-url.js";
import { openFolder } from "./folder.js";
import type { Item, OpenSource, SourceContext } from "./source.js";

const GIT_TIMEOUT_MS = 15 * 60_000;
/** Overrules the repository's attributes: files come out as committed, and no filter program runs. */
const RAW_ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n";
/** Set inside a git hook, where they would turn our commands on the hook's own repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|QUARANTINE_PATH|.*OBJECT_DIRECTOR.*)$/;
const FORGE = /^(?:\w+:\/\/)?(?:[^@/]+@)?(github\.com|gitlab\.com)[:/](.+?)(?:\.git)?\/?$/;

/** Fetches one commit into a temporary folder, which is then read like any other. */
export async function openGit(source: string, context: SourceContext): Promise<OpenSource> {
  const { ref = "HEAD", subfolder = "", baseUrl, signal } = context.options;
  if (!/^[^\s:*+^-][^\s:*]*$/.test(ref)) throw invalid(`${show(ref)} is not a branch, a tag or a commit id`);
  const remote = /:\/\/|@.*:/.test(source) ? source.replace(/^git\+/, "") : resolve(source);
  const name = withoutCredentials(remote);
  const checkout = await mkdtemp(join(tmpdir(), "grepfs-git-"));
  const close = () => rm(checkout, { recursive: true, force: true });
  try {
    await git(checkout, ["init", "--quiet", "--template="], name, signal);
    await mkdir(join(checkout, ".git/info"));
    await writeFile(join(checkout, ".git/info/attributes"), RAW_ATTRIBUTES);
    await git(checkout, ["fetch", "--quiet", "--depth=1", "--no-tags", "--", remote, ref], name, signal);
    await git(checkout, ["checkout", "--quiet", "FETCH_HEAD"], name, signal);
    await rm(join(checkout, ".git"), { recursive: true });
    // The empty folder marks the top of the repository for ignore files.
    await mkdir(join(checkout, ".git"));
    const skip = (path: string, reason: string) => path !== "/.git/" && context.skip(path, reason);
    const folder = await openFolder(checkout, name, { ...context, skip });
    const urlOf = (path: string) => (baseUrl ? undefined : addressOf(name, ref, posix.join("/", subfolder, path)));
    return { ...folder, items: withoutTimes(folder.items, urlOf), close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A checkout's times say nothing, so a file keeps its time until its content changes. */
async function* withoutTimes(items: OpenSource["items"], urlOf: (path: string) => string | undefined) {
  for await (const item of items) {
    yield { ...item, mtime: undefined, stamp: undefined, url: urlOf(item.target ?? item.path) } satisfies Item;
  }
}

function addressOf(remote: string, ref: string, path: string): string {
  const forge = FORGE.exec(remote);
  if (!forge) return `${remote}#${ref}:${encodePath(path.slice(1))}`;
  return `https://${forge[1]}/${forge[2]}/blob/${encodePath(ref + path)}`;
}

async function git(cwd: string, args: readonly string[], name: string, signal?: AbortSignal): Promise<void> {
  const inherited = Object.entries(process.env).filter(([key]) => !REPOSITORY_VARIABLE.test(key));
  const env = {
    ...Object.fromEntries(inherited),
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
  };
  try {
    await promisify(execFile)("git", ["-c", "core.hooksPath=.git/none", ...args], {
      cwd,
      env,
      signal,
      timeout: GIT_TIMEOUT_MS,
    });
  } catch (error) {
    // The error is not kept as a cause, because its command line may hold a password.
    const { code, killed, stderr = "" } = error as { code?: unknown; killed?: boolean; stderr?: string };
    if (signal?.aborted) throw new GrepfsError("aborted", "stopped: the caller cancelled it");
    if (code === "ENOENT")
      throw new GrepfsError("missing_dependency", "a git source needs the git program: install it");
    if (killed) throw new GrepfsError("timeout", `git took over ${GIT_TIMEOUT_MS / 60_000} minutes on ${name}`);
    const cause = withoutCredentials(stderr.trim().split("\n")[0]).replace(/^fatal: /, "");
    throw invalidSource(
      `git cannot fetch ${name} (${cause}): check the URL, the ref and your credentials. For a website, give the URL of its llms.txt`,
    );
  }
}

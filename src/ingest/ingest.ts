import { setTimeout as sleep } from "node:timers/promises";
import type { Backend } from "../backend/backend.js";
import { Deadline } from "../deadline.js";
import { GrepfsError } from "../errors.js";
import type { Tree } from "../tree/tree.js";
import { checkKeys, checkPath, checkStrings, invalidSource } from "./checks.js";
import { globsOf } from "./glob.js";
import { ACCESS_FILE, Intake } from "./intake.js";
import { Journal } from "./journal.js";
import { checkKeptRules, requestedSettings, settle } from "./settings.js";
import { itemsOf } from "./sources/documents.js";
import { openSource } from "./sources/open.js";
import type { Item, SourceContext } from "./sources/source.js";
import type { Changes, IndexOptions, IndexProgress, IndexSummary, Source } from "./types.js";

const MAX_UPDATE_ATTEMPTS = 20;

/** Publishes the source as the workspace's whole content. On any error the previous snapshot stays. */
export async function indexSource(
  backend: Backend,
  source: Source,
  options: IndexOptions = {},
  onFolder?: SourceContext["onFolder"],
): Promise<IndexSummary> {
  const journal = new Journal();
  const requested = await requestedSettings(options);
  const deadline = new Deadline(Infinity, options.signal);
  const context: SourceContext = {
    options,
    include: globsOf(options.include, "include"),
    exclude: globsOf(options.exclude, "exclude"),
    ownFiles: ownFiles(backend, options),
    skip: journal.skip,
    warn: journal.warn,
    pause: () => deadline.pause(),
    onFolder,
  };
  const opened = await openSource(source, context);
  try {
    let progress: IndexProgress = { files: 0, totalFiles: opened.total, bytes: 0 };
    const report = (news: Partial<IndexProgress>) => {
      progress = { ...progress, ...news };
      options.onProgress?.(progress);
    };
    const { embed, signal } = options;
    const draft = await backend.draft("replace", { embed, signal, onEmbedded: (embedded) => report({ embedded }) });
    if (options.rebuild) {
      if (!draft.forgetContent)
        throw new GrepfsError("invalid_input", "this store cannot rebuild: remove the workspace instead");
      draft.forgetContent();
    }
    const accessFile = journal.skipped.find(({ reason }) => reason === ACCESS_FILE)?.path;
    const settings = settle({ ...requested, accessFile }, draft.base?.settings ?? {}, opened.signInReason, journal);
    const intake = new Intake(draft, settings, journal, opened);
    const seen = new Set<string>();
    for await (const item of opened.items) {
      checkUnique(seen, item);
      if (context.exclude.some((glob) => glob.mayMean(item.path))) journal.skip(item.path, "excluded");
      else await intake.take(item);
      if (options.onProgress) report({ files: seen.size, bytes: intake.bytes });
      await deadline.pause();
    }
    if (intake.files === 0) throw nothingToIndex(opened.name, journal);
    for (const rule of intake.policy.unusedRules()) journal.warn(`the access rule "${rule}" matches no file`);
    deadline.check();
    const published = await draft.publish(settings, (newer) => checkKeptRules(requested, settings, newer));
    return journal.summary(published);
  } finally {
    await opened.close?.();
  }
}

/** Changes a few files under the workspace's stored rules, without reading the rest. */
export async function updateFiles(backend: Backend, changes: Changes): Promise<IndexSummary> {
  checkKeys(changes, ["upsert", "remove"], "the changes object");
  const removals = checkStrings(changes.remove, "remove").map(checkPath);
  // Held in memory, since a conflict means applying them again and an iterable may run only once.
  const upserts: Item[] = [];
  const seen = new Set<string>();
  for await (const item of itemsOf(changes.upsert ?? [])) upserts.push(checkUnique(seen, item));
  for (let attempt = 1; ; attempt++) {
    try {
      return await amend(backend, removals, upserts);
    } catch (error) {
      if (!(error instanceof GrepfsError && error.code === "conflict") || attempt === MAX_UPDATE_ATTEMPTS) throw error;
      await sleep(Math.random() * 20 * attempt);
    }
  }
}

async function amend(backend: Backend, removals: readonly string[], upserts: readonly Item[]): Promise<IndexSummary> {
  const journal = new Journal();
  const deadline = new Deadline(Infinity);
  const draft = await backend.draft("amend");
  const settings = draft.base?.settings ?? {};
  const intake = new Intake(draft, settings, journal);
  for (const path of removals) {
    const files = filesAt(draft.base?.tree, path);
    if (files.length === 0) journal.warn(`${path} was not removed, since it does not exist`);
    for (const file of files) draft.remove(file);
  }
  for (const item of upserts) {
    await intake.take(item);
    await deadline.pause();
  }
  // An old version must not outlive a new one that was refused as a secret.
  for (const { path } of journal.skipped) draft.remove(path);
  return journal.summary(await draft.publish(settings));
}

function filesAt(tree: Tree | undefined, path: string): string[] {
  const entry = tree?.lookup(path);
  if (!tree || !entry) return [];
  if (entry.kind === "file") return [path];
  const { firstFile, endFile } = tree.branches[entry.id];
  return tree.files.slice(firstFile, endFile).map((file) => file.path);
}

/** The store holds every restricted file, and the access file names them. */
function ownFiles(backend: Backend, { access }: IndexOptions): Map<string, string> {
  const files = new Map(backend.localFiles?.map((file) => [file, "a grepfs store"]));
  return typeof access === "string" ? files.set(access, ACCESS_FILE) : files;
}

function checkUnique(seen: Set<string>, item: Item): Item {
  if (seen.has(item.path)) throw invalidSource(`${item.path} appears twice: rename or drop one of them`);
  seen.add(item.path);
  return item;
}

function nothingToIndex(name: string, { skipped }: Journal): GrepfsError {
  const [first] = skipped;
  const hint = first?.reason.endsWith("ignore") ? ", which --no-ignore would disregard" : "";
  const why = first ? `all of it was skipped, such as ${first.path} (${first.reason}${hint})` : "it is empty";
  return invalidSource(`nothing to index in ${name}: ${why}. The workspace is unchanged`);
}

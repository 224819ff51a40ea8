import { closeSync, constants, lstatSync, openSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, sep } from "node:path";
import { GrepfsError, messageOf } from "../../errors.js";
import { checkSize, invalidSource } from "../checks.js";
import { stampOf } from "../stamp.js";
import type { Item, OpenSource, SourceContext } from "./source.js";
import { type DiskFile, walk } from "./walk.js";

/** A file that became a link or a pipe after it was listed must be neither followed nor waited for. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export async function openFolder(folder: string, name: string, context: SourceContext): Promise<OpenSource> {
  try {
    const root = rootOf(folder, name, context.options.subfolder);
    const files = await walk(root, context);
    const source = { name, total: files.length, items: itemsOf(files) };
    if (!context.options.mintlify) return source;
    const { readAsMintlify } = await import("./mintlify.js");
    return await readAsMintlify(root, source, context);
  } catch (error) {
    throw unreadable(name, error);
  }
}

function rootOf(folder: string, name: string, subfolder = ""): string {
  const top = realpathSync.native(folder);
  const inner = join(top, subfolder);
  if (!statSync(inner, { throwIfNoEntry: false })?.isDirectory()) {
    throw invalidSource(`${name} has no folder ${subfolder}: check the subfolder`);
  }
  const root = realpathSync.native(inner);
  if (join(root, sep).startsWith(join(top, sep))) return root;
  throw invalidSource(`the subfolder ${subfolder} leads out of ${name}: name a folder inside it`);
}

/** Each file is looked at just before it is read, so that its stamp is never newer than its content. */
function* itemsOf(files: readonly DiskFile[]): Generator<Item> {
  for (const { path, disk, target } of files) {
    const stats = unlessGone(path, () => lstatSync(disk));
    if (!stats?.isFile()) continue;
    yield {
      path,
      target,
      mtime: Math.floor(stats.mtimeMs),
      executable: (stats.mode & 0o100) !== 0,
      // A link's access follows its target's path, which no stamp covers.
      stamp:
        target === undefined && hasSettled(stats)
          ? stampOf([stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino])
          : undefined,
      read: () => {
        checkSize(path, stats.size);
        return unlessGone(path, () => readWhole(disk));
      },
    };
  }
}

/** A second write within one tick of the filesystem's clock would leave the times as they are. */
function hasSettled({ ctimeMs }: Stats): boolean {
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 30;
  return Date.now() - ctimeMs > tickMs;
}

function readWhole(disk: string | Buffer): Buffer {
  const descriptor = openSync(disk, READ_FLAGS);
  try {
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function unlessGone<Result>(path: string, action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw unreadable(path, error);
  }
}

function unreadable(name: string, error: unknown): GrepfsError {
  if (error instanceof GrepfsError) return error;
  return invalidSource(`cannot read ${name} (${messageOf(error)}): make it readable or exclude it`, error);
}

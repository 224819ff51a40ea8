import { existsSync, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import Database from "libsql";
import { asBuffer } from "../bytes.js";
import { GrepfsError } from "../errors.js";
import type { Store, StoredObject } from "./store.js";

const BUSY_TIMEOUT_MS = 15_000;
/** The driver is synchronous, so a large read lets other callers in between. */
const KEYS_PER_TURN = 256;

/** The default rollback journal keeps the store in one file, which also opens on a read-only disk. */
const SCHEMA = `
  PRAGMA auto_vacuum = FULL;
  CREATE TABLE IF NOT EXISTS grepfs_objects (key TEXT PRIMARY KEY, value BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS grepfs_heads (workspace TEXT PRIMARY KEY, head TEXT NOT NULL);
`;

export function openSqlite(path: string, create: boolean): Store {
  if (path === "") throw new GrepfsError("invalid_input", 'the store "sqlite:" needs a path, as in sqlite:docs.db');
  const file = resolve(path);
  if (!create && !existsSync(file)) {
    throw new GrepfsError(
      "not_indexed",
      `there is no store at ${path}: run "grepfs index" first, or name another with --store`,
    );
  }
  mkdirSync(dirname(file), { recursive: true });
  const database = new Database(file);
  database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = NORMAL`);
  const hasSchema = database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'grepfs_heads'").get([]);
  if (!hasSchema) database.exec(SCHEMA);
  return new SqliteStore(database, path, file);
}

/** Parameters always go in an array: libsql aborts the process on a lone Buffer. */
class SqliteStore implements Store {
  readonly label: string;
  readonly localFiles: readonly string[];
  private readonly statements = new Map<string, Database.Statement<unknown[]>>();

  constructor(
    private readonly database: Database.Database,
    path: string,
    file: string,
  ) {
    this.label = `sqlite:${path}`;
    this.localFiles = ["", "-journal", "-wal", "-shm"].map((suffix) => file + suffix);
  }

  async get(keys: readonly string[]): Promise<(Uint8Array | undefined)[]> {
    const values: (Buffer | undefined)[] = [];
    for (let start = 0; start < keys.length; start += KEYS_PER_TURN) {
      if (start > 0) await setImmediate();
      const select = this.prepare("SELECT value FROM grepfs_objects WHERE key = ?");
      this.transaction("DEFERRED", () => {
        for (const key of keys.slice(start, start + KEYS_PER_TURN)) {
          values.push((select.get([key]) as { value: Buffer } | undefined)?.value);
        }
      });
    }
    return values;
  }

  async put(objects: readonly StoredObject[]): Promise<void> {
    const insert = this.prepare("INSERT OR REPLACE INTO grepfs_objects VALUES (?, ?)");
    this.transaction("IMMEDIATE", () => {
      for (const { key, value } of objects) insert.run([key, asBuffer(value)]);
    });
  }

  async delete(keys: readonly string[]): Promise<void> {
    this.prepare("DELETE FROM grepfs_objects WHERE key IN (SELECT value FROM json_each(?))").run([
      JSON.stringify(keys),
    ]);
  }

  async readHead(workspace: string): Promise<string | undefined> {
    return this.headOf(workspace);
  }

  async swapHead(workspace: string, expected: string | undefined, next: string | undefined): Promise<boolean> {
    return this.transaction("IMMEDIATE", () => {
      if (this.headOf(workspace) !== expected) return false;
      if (next === undefined) this.prepare("DELETE FROM grepfs_heads WHERE workspace = ?").run([workspace]);
      else this.prepare("INSERT OR REPLACE INTO grepfs_heads VALUES (?, ?)").run([workspace, next]);
      return true;
    });
  }

  async workspaces(): Promise<string[]> {
    const rows = this.prepare("SELECT workspace FROM grepfs_heads").all([]) as { workspace: string }[];
    return rows.map(({ workspace }) => workspace);
  }

  async close(): Promise<void> {
    this.statements.clear();
    this.database.close();
  }

  /** `all`, because `get` leaves its statement open, which would hold a read lock against other writers. */
  private headOf(workspace: string): string | undefined {
    const rows = this.prepare("SELECT head FROM grepfs_heads WHERE workspace = ?").all([workspace]);
    return (rows as { head: string }[])[0]?.head;
  }

  private transaction<Result>(mode: "DEFERRED" | "IMMEDIATE", work: () => Result): Result {
    this.prepare(`BEGIN ${mode}`).run([]);
    try {
      const result = work();
      this.database.exec("COMMIT");
      return result;
    } catch (error) {
      if (this.database.inTransaction) this.database.exec("ROLLBACK");
      throw error;
    }
  }

  private prepare(sql: string): Database.Statement<unknown[]> {
    if (!this.database.open) throw new GrepfsError("closed", "the workspace is closed");
    if (!this.statements.has(sql)) this.statements.set(sql, this.database.prepare(sql));
    return this.statements.get(sql) as Database.Statement<unknown[]>;
  }
}

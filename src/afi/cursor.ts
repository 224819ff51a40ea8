import { MAX_PATH_BYTES } from "../limits.js";
import { invalid } from "./arguments.js";

/**
 * The last result of a page. A cursor holds nothing else, so it tells nothing of hidden files, and it means the same
 * on every snapshot and replica.
 */
export interface Position {
  readonly path: string;
  /** 0 in a listing. */
  readonly line: number;
}

export function toCursor({ path, line }: Position): string {
  return Buffer.from(`${line}:${path}`).toString("base64url");
}

export function fromCursor(cursor: unknown): Position | undefined {
  if (cursor === undefined || cursor === null || cursor === "") return undefined;
  const text = typeof cursor === "string" && cursor.length < 2 * MAX_PATH_BYTES ? cursor : "";
  const [, line, path] = /^(\d{1,10}):(\/.*)$/s.exec(Buffer.from(text, "base64url").toString()) ?? [];
  if (!path) throw invalid("the cursor is not valid: pass next_cursor as it came");
  return { path, line: Number(line) };
}

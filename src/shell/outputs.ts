import { type Bytes, countNewlines, toBuffer } from "../bytes.js";
import { type Problem, problemOf } from "./fs/errno.js";
import type { Invocation } from "./invocation.js";

/** Writes to a path as the user typed it, which works only in scratch space. Resolves to what went wrong, if anything. */
export async function writeFile(
  { files }: Invocation,
  path: string,
  content: Bytes,
  mode: "replace" | "append",
): Promise<Problem | undefined> {
  try {
    await files.fs[mode === "append" ? "appendFile" : "writeFile"](files.resolve(path), toBuffer(content));
    return undefined;
  } catch (error) {
    const problem = problemOf(error);
    if (problem) return problem;
    throw error;
  }
}

/** Whether a `head` that reads this command's output has all the lines that it will take. */
export function readerIsSatisfied({ stdout, plumbing: { lineLimit } }: Invocation): boolean {
  // Counting copies the output, so it is done only while that is short.
  return lineLimit !== undefined && stdout.length < 1 << 16 && countNewlines(stdout) >= lineLimit;
}

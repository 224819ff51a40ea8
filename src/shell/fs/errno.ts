export const PROBLEMS = {
  ENOENT: "No such file or directory",
  ENOTDIR: "Not a directory",
  EISDIR: "Is a directory",
  EROFS: "Read-only file system",
  ENOSPC: "No space left on device",
  EACCES: "Permission denied",
  EPERM: "Operation not permitted",
  EINVAL: "Invalid argument",
} as const;

export type Errno = keyof typeof PROBLEMS;

/** What is wrong with a path, in the C library's words. */
export type Problem = (typeof PROBLEMS)[Errno];

/** just-bash recognises a filesystem error by the errno name at the start of its message. */
export function fsError(code: Errno, operation: string, path: string): Error {
  return Object.assign(new Error(`${code}: ${PROBLEMS[code]}, ${operation} '${path}'`), { code });
}

export function problemOf(error: unknown): Problem | undefined {
  if (!(error instanceof Error)) return undefined;
  const code = /^E[A-Z]+(?=:)/.exec(error.message)?.[0] ?? "";
  return code in PROBLEMS ? PROBLEMS[code as Errno] : problemOf(error.cause);
}

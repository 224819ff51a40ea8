/** `GREPFS_FUZZ=20 npx vitest run test/fuzz` runs twenty times as many cases, and other ones. */
const SCALE = Number(process.env.GREPFS_FUZZ ?? 1);

export const runs = (usual) => ({ numRuns: usual * SCALE, seed: SCALE });

/** The words of V8's and Node's own errors, which mean that one of ours was missed. */
export const JAVASCRIPT_ERROR =
  /\b(Type|Range|Syntax|Reference)Error|Cannot (read|set|destructure|convert|mix|create)|is not (a function|iterable)\b|(?<!\/\d) is not defined|Invalid (array|string|typed array|count|code point|time|regular expression:)|Maximum call stack|maximum size exceeded|allocation failed|argument must be|out of range\. It|ERR_[A-Z]|before initialization/;

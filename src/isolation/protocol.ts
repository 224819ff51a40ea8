import type { Cost, ScanQuery, Span } from "../backend/backend.js";
import type { RankQuery } from "../backend/ranking.js";
import { asGrepfsError, type ErrorCode, GrepfsError } from "../errors.js";
import type { Limits } from "../limits.js";
import type { JobName } from "../session/jobs.js";
import type { ScratchImage } from "../shell/fs/scratch.js";
import type { Caller } from "../tree/access.js";

/*
 * A worker runs one job at a time. It holds no store and no content: it asks the main thread for what the job reads, so
 * the process has one cache, every backend works, and a worker can be killed at no loss.
 */

export interface JobMessage {
  readonly kind: "job";
  readonly name: JobName;
  readonly input: unknown;
  /** `tree` is the same for the same tree, which lets a worker keep its copy. */
  readonly snapshot: { readonly id: string; readonly tree: number; readonly isSemantic: boolean };
  readonly caller: Caller;
  readonly mount: string;
  readonly limits: Limits;
  readonly remainingMs: number;
  readonly scratch: ScratchImage | undefined;
}

/** Files go by id. A scan is started by its first question and continued by the rest. */
export type Question =
  | { readonly ask: "files" }
  | { readonly ask: "measure"; readonly files: Uint32Array }
  | { readonly ask: "rank"; readonly files: Uint32Array; readonly query: RankQuery }
  | { readonly ask: "read"; readonly files: Uint32Array; readonly span: Span | undefined }
  | {
      readonly ask: "scan";
      readonly scan: number;
      readonly start?: { readonly files: Uint32Array; readonly query: ScanQuery };
    };

export interface Answer {
  readonly value: unknown;
  readonly cost: Cost;
  /** For each file that the answer concerns: id, size, nulAt and utf16, which the backend may have just learnt. */
  readonly facts: Int32Array;
}

export interface Failure {
  readonly code: ErrorCode;
  readonly message: string;
}

/** The bulk of an answer comes before it, in parts small enough not to hold up the main thread. */
export type ToWorker =
  | JobMessage
  | { readonly kind: "abort" }
  | { readonly kind: "part"; readonly question: number; readonly items: readonly unknown[] }
  | { readonly kind: "answer"; readonly question: number; readonly answer?: Answer; readonly failure?: Failure };

export type FromWorker =
  | { readonly kind: "ready" }
  | { readonly kind: "question"; readonly id: number; readonly question: Question }
  | { readonly kind: "done"; readonly output?: unknown; readonly scratch?: ScratchImage; readonly failure?: Failure };

export function toFailure(error: unknown): Failure {
  const { code, message } = asGrepfsError(error);
  return { code, message };
}

export function toError({ code, message }: Failure): GrepfsError {
  return new GrepfsError(code, message);
}

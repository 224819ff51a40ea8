import type { Bytes } from "../bytes.js";

export interface RankQuery {
  readonly text: string;
  readonly limit: number;
  /** Only the best passage of each file. */
  readonly distinctFiles?: boolean;
  /** The work stops by then, since it may go on after its caller has given up. */
  readonly timeoutMs: number;
}

/** A passage that ranked, as the line to read from. */
export interface RankedLine {
  /** The file's place in the list given to `rank`. */
  readonly index: number;
  /** From 1. */
  readonly line: number;
  /** The line, or the part of a long one that lies in the passage. */
  readonly text: Bytes;
  /** Where in `text` the query first matches, or 0. */
  readonly offset: number;
  /** In [0, 1]. */
  readonly score: number;
}

/** Gives one vector for each text. */
export type EmbedFunction = (texts: string[]) => Promise<readonly ArrayLike<number>[]> | readonly ArrayLike<number>[];

/** "local", "local:MODEL", a model's folder, "openai:MODEL", an OpenAI-compatible endpoint, or a function. */
export type EmbedOption =
  | string
  | EmbedFunction
  | { readonly model: string; readonly url: string; readonly apiKey?: string }
  | { readonly model: string; readonly embed: EmbedFunction };

/** How a draft gets its vectors. */
export interface DraftEmbedding {
  /** Left out, the workspace keeps its model. False drops its vectors. */
  readonly embed?: EmbedOption | false;
  readonly signal?: AbortSignal;
  /** Called with the number of passages embedded so far. */
  onEmbedded?(passages: number): void;
}

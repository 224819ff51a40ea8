/* The shapes of AFI 0.1, under the specification's own field names. */

export type SearchMode = "exact" | "regex" | "semantic";

export interface Manifest {
  readonly afi_version: "0.1";
  readonly provider: string;
  readonly provider_version: string;
  readonly profile: 2;
  readonly capabilities: readonly string[];
  readonly search: { readonly modes: readonly SearchMode[]; readonly max_results: number };
  readonly path: { readonly case_sensitive: boolean; readonly max_length: number };
  readonly auth: { readonly required: boolean; readonly methods: readonly string[] };
}

export interface AfiEntry {
  readonly path: string;
  readonly type: "file" | "directory";
  readonly size: number;
  readonly mtime: string;
  readonly ctime: string;
  readonly content_type: string;
  /** `provenance` is the page's public address. */
  readonly attributes?: { readonly provenance: string };
}

export interface AfiOptions {
  readonly signal?: AbortSignal;
}

export interface ListOptions extends AfiOptions {
  /** Default and at most 1,000. */
  readonly limit?: number;
  readonly cursor?: string;
  /** Applies to the children's names. */
  readonly glob?: string;
}

export interface ListPage {
  readonly entries: AfiEntry[];
  readonly next_cursor?: string;
}

export interface ReadOptions extends AfiOptions {
  readonly offset?: number;
  /** Default: to the end. At most the output limit. */
  readonly length?: number;
}

export interface ReadResult {
  readonly bytes: Uint8Array;
  readonly content_type: string;
  readonly eof: boolean;
  /** Of the whole file, in the snapshot that the bytes came from. */
  readonly "x-size": number;
}

/** A string is a case-sensitive substring. A regex is ECMAScript's, with flags from i, m, s and u. */
export type SearchQuery =
  | string
  | { readonly regex: string; readonly flags?: string }
  | { readonly semantic: string; readonly threshold?: number };

export interface SearchOptions extends AfiOptions {
  /** A directory or a file. Default "/". */
  readonly path?: string;
  /** Default 100, at most 1,000. */
  readonly limit?: number;
  readonly cursor?: string;
  /** Lines on each side of a match. Default 0, at most 10. */
  readonly context?: number;
}

export interface AfiMatch {
  readonly path: string;
  readonly line: number;
  /** In characters, from 1. */
  readonly column?: number;
  readonly text: string;
  readonly context?: { readonly before: string[]; readonly after: string[] };
  /** Only in semantic mode. */
  readonly score?: number;
}

export interface SearchPage {
  readonly matches: AfiMatch[];
  readonly next_cursor?: string;
}

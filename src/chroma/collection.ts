export type Metadata = Readonly<Record<string, unknown>>;

export interface GetRequest {
  readonly ids?: string[];
  readonly where?: Metadata;
  readonly whereDocument?: Metadata;
  readonly include: ("documents" | "metadatas")[];
  readonly limit?: number;
  readonly offset?: number;
}

export interface QueryRequest {
  readonly queryEmbeddings: number[][];
  readonly nResults: number;
  readonly where?: Metadata;
  readonly include: ("documents" | "metadatas" | "distances")[];
}

export interface WriteRequest {
  readonly ids: string[];
  readonly metadatas: Record<string, string | number>[];
  readonly documents?: string[];
  readonly embeddings?: number[][];
}

/** What grepfs uses of a collection. A `Collection` of the chromadb package is one. */
export interface ChromaCollection {
  readonly id: string;
  readonly name: string;
  readonly metadata?: Metadata | null;
  get(request: object): Promise<{
    readonly ids: string[];
    readonly documents?: (string | null)[] | null;
    readonly metadatas?: (Metadata | null)[] | null;
  }>;
  /** Its distance, and the embedding function that it was made with. */
  readonly configuration?: unknown;
  readonly dimension?: number | null;
  /** A `Collection` with one embeds a query itself. */
  readonly embeddingFunction?: unknown;
  query(request: object): Promise<{
    readonly ids: string[][];
    readonly documents?: (string | null)[][] | null;
    readonly metadatas?: (Metadata | null)[][] | null;
    readonly distances?: (number | null)[][] | null;
  }>;
  count(): Promise<number>;
  add(request: object): Promise<unknown>;
  update(request: object): Promise<unknown>;
  upsert(request: object): Promise<unknown>;
  delete(request: object): Promise<unknown>;
}

export function isChroma(store: unknown): store is `chroma:${string}` | ChromaCollection {
  if (typeof store === "string") return /^chroma:/i.test(store);
  const collection = store as Partial<ChromaCollection>;
  return typeof collection.upsert === "function" && typeof collection.count === "function";
}

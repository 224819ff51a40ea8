import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import type { EmbedFunction, EmbedOption } from "../../backend/ranking.js";
import { GrepfsError, messageOf } from "../../errors.js";

export const LOCAL_MODEL = "local:Xenova/all-MiniLM-L6-v2";
const FOLDER = /^(?:\.{0,2}[/\\]|[A-Za-z]:[/\\])/;
const UNNAMED = "function";
const FORMS = '"local", "local:MODEL", a folder such as "./model", or "openai:MODEL"';

const PROBE_TEXT = "How do I read a file? The cat sat on the mat, and 42 users logged in.";
/** Allows for another quantization of the same model. */
const MIN_PROBE_SIMILARITY = 0.95;

/** What a snapshot records of the model behind its vectors. */
export interface ModelRecord {
  readonly model: string;
  /** 0 until a passage has been embedded. */
  readonly dimensions: number;
  /** The vector of a fixed text, for a model whose name does not tell it from others. */
  readonly probe?: readonly number[];
}

/** By function, or by local model, so that a process embeds each probe once. */
const probes = new LRUCache<object | string, readonly number[]>({ max: 100 });

type Run = (texts: string[], signal: AbortSignal | undefined) => ReturnType<EmbedFunction>;

/** A model, under the name that a snapshot records. The name holds no address and no key. */
export class Embedder {
  constructor(
    readonly model: string,
    private readonly run: Run,
    /** False where it is known that a call would fail. */
    readonly isReady: () => boolean = () => true,
    private readonly identity: object | string = run,
  ) {}

  /** `dimensions` is that of the vectors that these must go with, or 0. */
  async embed(texts: string[], dimensions: number, signal?: AbortSignal): Promise<Float32Array[]> {
    let vectors: Float32Array[];
    try {
      vectors = Array.from(await this.run(texts, signal), (vector) => Float32Array.from(vector));
    } catch (cause) {
      throw cause instanceof GrepfsError ? cause : this.failed(messageOf(cause), cause);
    }
    if (vectors.length !== texts.length)
      throw this.failed(`it gave ${vectors.length} vectors for ${texts.length} texts`);
    const expected = dimensions || vectors[0].length;
    for (const vector of vectors) {
      if (vector.length === 0 || !vector.every(Number.isFinite)) throw this.failed("a vector is not a list of numbers");
      if (vector.length !== expected) {
        throw this.failed(`it gave ${vector.length} dimensions, and the other vectors have ${expected}: use one model`);
      }
    }
    return vectors;
  }

  /** Checks that this is the model on record, and gives the probe to record. */
  async verify(
    { dimensions, probe: recorded }: ModelRecord,
    signal?: AbortSignal,
  ): Promise<readonly number[] | undefined> {
    if (!recorded && this.model !== `custom:${UNNAMED}` && !this.model.startsWith("local:")) return undefined;
    const probe =
      probes.get(this.identity) ??
      Array.from((await this.embed([PROBE_TEXT], dimensions, signal))[0], (value) => Number(value.toPrecision(3)));
    probes.set(this.identity, probe);
    if (!recorded) return probe;
    const dot = (a: readonly number[], b: readonly number[]) => a.reduce((sum, value, at) => sum + value * b[at], 0);
    if (dot(probe, recorded) >= MIN_PROBE_SIMILARITY * Math.sqrt(dot(probe, probe) * dot(recorded, recorded)))
      return recorded;
    throw this.failed("it is not the one that made the workspace's vectors: use that, or index again with rebuild");
  }

  private failed(reason: string, cause?: unknown): GrepfsError {
    return new GrepfsError("embedding_failed", `the embedding model ${labelOf(this.model)} failed: ${reason}`, {
      cause,
    });
  }
}

/** The models that one workspace can run. */
export class Embedders {
  /** The workspace's `embed` option. */
  readonly configured: Embedder | undefined;
  private readonly given = new Map<string, Embedder>();

  /** The operator asked for keywords alone, whatever vectors there are. */
  readonly isOff: boolean;

  constructor(option: EmbedOption | false | undefined) {
    this.isOff = option === false;
    this.configured = option === undefined || option === false ? undefined : toEmbedder(option);
  }

  /** For an index run. The workspace's sessions can then use it too. */
  add(option: EmbedOption): Embedder {
    const embedder = toEmbedder(option);
    this.given.set(labelOf(embedder.model), embedder);
    return embedder;
  }

  /** The embedder for vectors that this model made. */
  matching(model: string): Embedder {
    const label = labelOf(model);
    const embedder =
      this.given.get(label) ?? this.configured ?? (model.startsWith("custom:") ? undefined : toEmbedder(model));
    if (embedder && isSameModel(embedder.model, model)) return embedder;
    const problem = embedder ? `not ${labelOf(embedder.model)}` : "a function that this process was not given";
    throw new GrepfsError(
      "embedding_failed",
      `the workspace's vectors come from ${label}, ${problem}: open it with that model as the embed option, or index it again with another`,
    );
  }

  canRun(model: string): boolean {
    try {
      return !this.isOff && this.matching(model).isReady();
    } catch {
      return false;
    }
  }
}

/** A local model goes by its last name, so that a reader may keep it in another folder, or fetch it from the hub. */
function labelOf(model: string): string {
  return model.startsWith("local:") ? `local:${basename(model.slice("local:".length))}` : model;
}

function isSameModel(a: string, b: string): boolean {
  return labelOf(a) === labelOf(b);
}

/** The default model knows English, and finds all Chinese texts much alike. */
export function readsScriptOf(model: string, query: string): boolean {
  return !isSameModel(model, LOCAL_MODEL) || !/(?![\p{sc=Latin}\p{sc=Common}])\p{L}/u.test(query);
}

function toEmbedder(option: EmbedOption): Embedder {
  if (typeof option === "function") return toEmbedder({ model: UNNAMED, embed: option });
  if (typeof option === "string") {
    const [, kind, name] = /^(local|openai):(.+)$/.exec(option === "local" ? LOCAL_MODEL : option) ?? [];
    if (kind === "openai") return endpoint(name, process.env.GREPFS_EMBED_URL, process.env.GREPFS_EMBED_KEY);
    if (kind || FOLDER.test(option)) return local(name ?? option);
    throw new GrepfsError("invalid_input", `the embedding model must be ${FORMS}`);
  }
  const { model, embed, url, apiKey } = Object(option);
  if (typeof model === "string" && model !== "") {
    if (typeof embed === "function") return new Embedder(`custom:${model}`, (texts) => embed(texts), undefined, embed);
    if (typeof url === "string") return endpoint(model, url, apiKey);
  }
  throw new GrepfsError("invalid_input", `embed must be ${FORMS}, a function, { model, url } or { model, embed }`);
}

function local(name: string): Embedder {
  const source = FOLDER.test(name) ? resolve(name) : name;
  const run: Run = async (texts) => (await import("./local.js")).embedLocally(source, texts);
  return new Embedder(
    `local:${source}`,
    run,
    () => hasTransformers() && (!FOLDER.test(source) || existsSync(source)),
    source,
  );
}

function hasTransformers(): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve("@huggingface/transformers"));
  } catch {
    return false;
  }
}

/** There is no default address: a reader must never send queries, or a key, to a host that its operator did not name. */
function endpoint(model: string, url: string | undefined, apiKey: string | undefined): Embedder {
  const run: Run = async (texts, signal) => {
    if (!url) throw new Error("set GREPFS_EMBED_URL to the endpoint, such as https://api.openai.com/v1");
    return (await import("./endpoint.js")).embedRemotely({ model, url, apiKey }, texts, signal);
  };
  return new Embedder(`openai:${model}`, run, () => Boolean(url));
}

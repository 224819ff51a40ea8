import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, resolve } from "node:path";
import type { EmbedFunction, EmbedOption } from "../../backend/ranking.js";
import { GrepfsError, messageOf } from "../../errors.js";

export const LOCAL_MODEL = "local:Xenova/all-MiniLM-L6-v2";
const FOLDER = /^(?:\.{0,2}[/\\]|[A-Za-z]:[/\\])/;
const FORMS = '"local", "local:MODEL", a folder such as "./model", or "openai:MODEL"';

type Run = (texts: string[], signal: AbortSignal | undefined) => ReturnType<EmbedFunction>;

/** A model, under the name that a snapshot records. The name holds no address and no key. */
export class Embedder {
  constructor(
    readonly model: string,
    private readonly run: Run,
    /** False where it is known that a call would fail. */
    readonly isReady: () => boolean = () => true,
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

export function isSameModel(a: string, b: string): boolean {
  return labelOf(a) === labelOf(b);
}

function toEmbedder(option: EmbedOption): Embedder {
  if (typeof option === "function") return toEmbedder({ model: "function", embed: option });
  if (typeof option === "string") {
    const [, kind, name] = /^(local|openai):(.+)$/.exec(option === "local" ? LOCAL_MODEL : option) ?? [];
    if (kind === "openai") return endpoint(name, process.env.GREPFS_EMBED_URL, process.env.GREPFS_EMBED_KEY);
    if (kind || FOLDER.test(option)) return local(name ?? option);
    throw new GrepfsError("invalid_input", `the embedding model must be ${FORMS}`);
  }
  const { model, embed, url, apiKey } = Object(option);
  if (typeof model === "string" && model !== "") {
    if (typeof embed === "function") return new Embedder(`custom:${model}`, (texts) => embed(texts));
    if (typeof url === "string") return endpoint(model, url, apiKey);
  }
  throw new GrepfsError("invalid_input", `embed must be ${FORMS}, a function, { model, url } or { model, embed }`);
}

function local(name: string): Embedder {
  const source = FOLDER.test(name) ? resolve(name) : name;
  const run: Run = async (texts) => (await import("./local.js")).embedLocally(source, texts);
  return new Embedder(`local:${source}`, run, () => hasTransformers() && (!FOLDER.test(source) || existsSync(source)));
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

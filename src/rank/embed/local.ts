import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { FeatureExtractionPipeline } from "@huggingface/transformers";
import { loadPeer } from "../../errors.js";

const pipelines = new Map<string, Promise<FeatureExtractionPipeline>>();

/** `source` is a name on the Hugging Face hub, or an absolute folder. */
export async function embedLocally(source: string, texts: readonly string[]): Promise<Float32Array[]> {
  const loading = pipelines.get(source) ?? load(source);
  pipelines.set(source, loading);
  loading.catch(() => pipelines.delete(source));
  const extract = await loading;
  const vectors: Float32Array[] = [];
  // One by one: a quantized model scales a batch as a whole, so a hidden file's text would change its neighbours' vectors.
  for (const text of texts) {
    vectors.push((await extract(text, { pooling: "mean", normalize: true })).data as Float32Array);
    await setImmediate();
  }
  return vectors;
}

async function load(source: string): Promise<FeatureExtractionPipeline> {
  const isFolder = isAbsolute(source);
  if (isFolder && !existsSync(join(source, "config.json")))
    throw new Error("its folder is missing, or has no config.json");
  const { pipeline } = await loadPeer("@huggingface/transformers", () => import("@huggingface/transformers"));
  const dtype = !isFolder || existsSync(join(source, "onnx", "model_quantized.onnx")) ? "q8" : "fp32";
  return pipeline("feature-extraction", source, { dtype, local_files_only: isFolder });
}

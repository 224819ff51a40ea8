import { statSync } from "node:fs";
import { invalid } from "../../errors.js";
import { invalidSource } from "../checks.js";
import type { IndexOptions, Source } from "../types.js";
import { itemsOf } from "./documents.js";
import { openFolder } from "./folder.js";
import type { OpenSource, SourceContext } from "./source.js";

const REMOTE = /^[a-z][a-z\d+]*:\/\/|^[\w.-]+@[\w.-]+:/i;
const TEXT_URL = /^https?:\/\/[^?#]*\.txt(?:[?#]|$)/i;

export function kindOf(source: Source, { ref }: IndexOptions): "documents" | "folder" | "git" | "llms" {
  if (typeof source !== "string") return "documents";
  if (REMOTE.test(source)) return TEXT_URL.test(source) ? "llms" : "git";
  const stats = statSync(source, { throwIfNoEntry: false });
  if (!stats) throw invalidSource(`the source "${source}" does not exist: check the path`);
  if (stats.isDirectory()) return ref !== undefined || /[^/]\.git\/?$/.test(source) ? "git" : "folder";
  if (/llms[^/]*\.txt$/i.test(source)) return "llms";
  throw invalidSource(`${source} is a file: give a folder, a git URL, an llms.txt or an llms-full.txt`);
}

export async function openSource(source: Source, context: SourceContext): Promise<OpenSource> {
  const kind = kindOf(source, context.options);
  const misplaced = (["ref", "subfolder", "mintlify"] as const).find((option) => context.options[option]);
  if (misplaced && kind !== "folder" && kind !== "git") {
    throw invalid(`the ${misplaced} option is for folders and git sources only: leave it out`);
  }
  if (typeof source !== "string") return { name: "the list of documents", items: itemsOf(source) };
  if (kind === "git") return (await import("./git.js")).openGit(source, context);
  if (kind === "llms") return (await import("./llms.js")).openLlms(source, context);
  return openFolder(source, source, context);
}

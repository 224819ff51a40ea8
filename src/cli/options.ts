import { type Command, InvalidArgumentError, Option } from "commander";
import type { IndexOptions } from "../ingest/types.js";

export interface StoreFlags {
  readonly store: string;
  readonly workspace: string;
  readonly embed?: string;
}

export interface CallerFlags {
  readonly groups?: string[];
  readonly signedIn?: boolean;
}

export interface SessionFlags extends StoreFlags, CallerFlags {
  readonly mount?: string;
  readonly timeout?: number;
  readonly explain?: boolean;
}

export type SourceFlags = Pick<IndexOptions, "defaultAccess" | "exclude" | "include" | "baseUrl" | "mintlify"> & {
  readonly access?: string;
  readonly allowSecret?: string[];
  readonly ignore: boolean;
};

/** Adds a command that opens a store. Its action gets `StoreFlags`. */
export function storeCommand(program: Command, usage: string): Command {
  const store = new Option("--store <url>", "where the documents are kept");
  return program
    .command(usage)
    .optionsGroup("Store:")
    .addOption(store.env("GREPFS_STORE").default("sqlite:.grepfs/store.db"))
    .option("--workspace <name>", "which set of documents in the store", "default")
    .option(
      "--embed <model>",
      "for search by meaning: local, local:MODEL, ./FOLDER, openai:MODEL or none (default: the workspace's)",
    )
    .optionsGroup("Options:");
}

export function addCallerFlags(command: Command): Command {
  return command
    .option("--groups <a,b>", "act as a signed-in member of these groups (default: anonymous)", appendNames)
    .option("--signed-in", "act as a signed-in caller");
}

export function addTimeoutFlag(command: Command): Command {
  return command.option("--timeout <seconds>", "time limit of one script", parseSeconds);
}

export function addMcpFlags(command: Command): Command {
  return command
    .optionsGroup("MCP:")
    .option("--dotted-names", "name the tools afi.stat and so on, which some clients refuse")
    .option("--max-output-chars <n>", "where a tool's output is cut (default: 30000)", parseCount);
}

export function addSessionFlags(command: Command): Command {
  return addTimeoutFlag(addCallerFlags(command))
    .option("--mount <path>", "where the documents appear (default: /)")
    .option("--explain", "print each search's index plan and cost on stderr");
}

export function addSourceFlags(command: Command): Command {
  return command
    .optionsGroup("Indexing:")
    .option("--access <file>", "JSON or YAML access rules (default: keep the workspace's)")
    .option("--default-access <who>", "for files that nothing mentions: anyone, signed-in or groups:a,b", parseWho)
    .option("--exclude <glob>", "leave files out; repeatable", append)
    .option("--include <glob>", "index files that are ignored or left out by default; repeatable", append)
    .option("--allow-secret <glob>", "index files although they look like secrets; repeatable", append)
    .option("--no-ignore", "disregard .gitignore and .mintignore")
    .option("--base-url <url>", "the site's address, so that each file has a URL to cite")
    .option("--mintlify", "read docs.json: open public groups and leave hidden pages out");
}

export function embedOf({ embed }: StoreFlags): IndexOptions["embed"] {
  return embed === "none" ? false : embed;
}

export function indexOptionsOf(flags: SourceFlags): IndexOptions {
  const { access, defaultAccess, exclude, include, allowSecret, ignore, baseUrl, mintlify } = flags;
  return { access, defaultAccess, exclude, include, allowSecrets: allowSecret, ignoreFiles: ignore, baseUrl, mintlify };
}

export function append(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function appendNames(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",").map((name) => name.trim())].filter((name) => name !== "");
}

export function parseCount(value: string): number {
  if (/^\d+$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give a whole number.");
}

function parseSeconds(value: string): number {
  if (Number(value) > 0 && Number.isFinite(Number(value))) return Number(value);
  throw new InvalidArgumentError("Give a number above 0.");
}

function parseWho(value: string): IndexOptions["defaultAccess"] {
  if (value === "anyone" || value === "signed-in") return value;
  if (value.startsWith("groups:")) return { groups: appendNames(value.slice("groups:".length)) };
  throw new InvalidArgumentError("Give anyone, signed-in or groups:a,b.");
}

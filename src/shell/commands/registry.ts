import type { CommandSpec } from "../invocation.js";

/** The commands that we own or wrap. just-bash supplies the rest. */
export const COMMANDS: ReadonlyMap<string, CommandSpec> = new Map<string, CommandSpec>([
  // Search
  ...["grep", "egrep", "fgrep"].map((name): [string, CommandSpec] => [
    name,
    { load: async () => (await import("./grep/grep.js")).grep, usageExitCode: 2 },
  ]),
  // Paths and metadata
  // Text
  ["cat", { load: async () => (await import("./text/cat.js")).cat }],
  ["head", { load: async () => (await import("./text/head-tail.js")).head }],
  ["tail", { load: async () => (await import("./text/head-tail.js")).tail }],
  ["wc", { load: async () => (await import("./text/wc.js")).wc }],
  ["sort", { load: async () => (await import("./text/sort.js")).sort, usageExitCode: 2 }],
  ["uniq", { load: async () => (await import("./text/uniq.js")).uniq }],
  ["cut", { load: async () => (await import("./text/cut.js")).cut }],
  // Languages
  ["sed", { load: async () => (await import("./sed/sed.js")).sed }],
  // Writing
  ["rm", { load: async () => (await import("./writers.js")).rm, wrapsOriginal: true }],
  ["chmod", { load: async () => (await import("./writers.js")).chmod, wrapsOriginal: true }],
  ["tee", { load: async () => (await import("./writers.js")).tee }],
  ...["touch", "mkdir", "rmdir", "cp", "mv", "ln"].map((name): [string, CommandSpec] => [
    name,
    { load: async () => (await import("./writers.js")).withPlainErrors, wrapsOriginal: true },
  ]),
]);

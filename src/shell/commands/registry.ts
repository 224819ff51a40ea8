import type { CommandSpec } from "../invocation.js";

/** The commands that we own or wrap. just-bash supplies the rest. */
export const COMMANDS: ReadonlyMap<string, CommandSpec> = new Map<string, CommandSpec>([
  // Search
  ...["grep", "egrep", "fgrep"].map((name): [string, CommandSpec] => [
    name,
    { load: async () => (await import("./grep/grep.js")).grep, usageExitCode: 2 },
  ]),
  ["rg", { load: async () => (await import("./rg/rg.js")).rg, usageExitCode: 2 }],
  // Paths and metadata
  ["ls", { load: async () => (await import("./paths/ls/ls.js")).ls, usageExitCode: 2 }],
  ["find", { load: async () => (await import("./paths/find/find.js")).find }],
  ["tree", { load: async () => (await import("./paths/tree/tree.js")).tree }],
  ["du", { load: async () => (await import("./paths/du.js")).du }],
  ["stat", { load: async () => (await import("./paths/stat.js")).stat }],
  ["file", { load: async () => (await import("./paths/file.js")).file }],
  ["xargs", { load: async () => (await import("./paths/xargs.js")).xargs }],
  ["basename", { load: async () => (await import("./paths/names.js")).basename }],
  ["dirname", { load: async () => (await import("./paths/names.js")).dirname }],
  ["realpath", { load: async () => (await import("./paths/names.js")).realpath }],
  ["readlink", { load: async () => (await import("./paths/names.js")).readlink }],
  ["help", { load: async () => (await import("./help.js")).help }],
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

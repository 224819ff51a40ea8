import type { CommandSpec } from "../invocation.js";

/** The commands that we own or wrap. just-bash supplies the rest. */
export const COMMANDS: ReadonlyMap<string, CommandSpec> = new Map<string, CommandSpec>([
  // Search
  // Paths and metadata
  // Text
  // Languages
  // Writing
  ["rm", { load: async () => (await import("./writers.js")).rm, wrapsOriginal: true }],
  ["chmod", { load: async () => (await import("./writers.js")).chmod, wrapsOriginal: true }],
  ["tee", { load: async () => (await import("./writers.js")).tee }],
  ...["touch", "mkdir", "rmdir", "cp", "mv", "ln"].map((name): [string, CommandSpec] => [
    name,
    { load: async () => (await import("./writers.js")).withPlainErrors, wrapsOriginal: true },
  ]),
]);

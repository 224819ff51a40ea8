import type { CommandSpec } from "../invocation.js";

/** The commands that we own or wrap. just-bash supplies the rest. */
export const COMMANDS: ReadonlyMap<string, CommandSpec> = new Map<string, CommandSpec>([
  // Search
  // Paths and metadata
  // Text
  // Languages
]);

import type { Command } from "commander";
import { addCallerFlags, addMcpFlags, addTimeoutFlag, storeCommand } from "../options.js";

export function addMcp(program: Command): void {
  addMcpFlags(addTimeoutFlag(addCallerFlags(storeCommand(program, "mcp"))))
    .description("serve MCP on standard input and output")
    .action(async (flags) => (await import("../actions/mcp.js")).runMcp(flags));
}

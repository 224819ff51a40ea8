import { type Command, InvalidArgumentError } from "commander";
import { storeCommand } from "../options.js";

const actions = () => import("../actions/upkeep.js");

export function addUpkeep(program: Command): void {
  const add = (name: string, description: string) =>
    storeCommand(program, name).description(description).option("--json", "print the result as JSON");

  add("status", "list the store's workspaces: snapshots, sizes, and who can see what").action(async (flags, command) =>
    (await actions()).runStatus(flags, command.getOptionValueSource("workspace") === "default"),
  );
  add("rollback", "return to the previous snapshot and its access rules; run it again to undo").action(async (flags) =>
    (await actions()).runRollback(flags),
  );
  add("gc", "delete data that the current snapshot no longer needs")
    .option("--grace <seconds>", "keep what has been out of use for less than this (default: 600)", parseGrace)
    .option("--compact", "also rewrite data that is only partly in use")
    .action(async (flags) => (await actions()).runGc(flags));
  add("remove", "delete a workspace and all its data")
    .option("--yes", "confirm it")
    .action(async (flags) => (await actions()).runRemove(flags));
}

function parseGrace(value: string): number {
  if (/^\d+(?:\.\d+)?$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give a number of seconds, 0 or more.");
}

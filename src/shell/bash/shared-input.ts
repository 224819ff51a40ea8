import { type Command as BashCommand, parse, type ScriptNode, type StatementNode } from "just-bash";
import type { Bytes } from "../../bytes.js";
import type { Outcome } from "../invocation.js";
import { enclose, forEachPipeline, literalOf, nameOf, type Redirection, wordOf } from "../syntax.js";
import { HINTS_VARIABLE } from "./bash-commands.js";

/* The commands of a group, loop or function share one input. In just-bash only `read` uses it up. */

export const RESUME = "__grepfs_resume";
const STATUS = "GREPFS_STATUS";
const IGNORES_INPUT = new Set(["echo", "printf", "ls", "find", "basename", "dirname", "stat", "seq"]);
const NO_INPUT: Redirection = { type: "Redirection", fd: null, operator: "<", target: wordOf("/dev/null") };

function opensInput({ fd, operator }: Redirection): boolean {
  return !fd && operator === "<";
}

/** Makes `< /dev/stdin` mean the shared input, and keeps an empty file from meaning it. */
export function mendInputRedirections(script: ScriptNode): void {
  forEachPipeline(script, (pipeline, isTested) => {
    for (const command of pipeline.commands) {
      const at = command.redirections.findIndex((each) => opensInput(each) && literalOf(each.target) === "/dev/stdin");
      if (at < 0) continue;
      command.redirections.splice(at, 1);
      if (command.type === "SimpleCommand") command.name ??= wordOf("cat");
    }
    const [first] = pipeline.commands;
    if (first.type !== "SimpleCommand" || !first.name || nameOf(first) === "exec") return;
    if (!first.redirections.some(opensInput)) return;
    enclose(pipeline, isTested).redirections.push(NO_INPUT);
  });
}

/** Puts each command that may read a shared input in a group, and once it has, adds a `read` of as much to the group. */
export class SharedInput {
  private readonly groups: StatementNode[][] = [];

  /** Ends the added statement, and takes it out again. */
  readonly command: BashCommand = {
    name: RESUME,
    execute: async ([site, exitCode]) => {
      this.groups[Number(site)].length = 1;
      return { stdout: "", stderr: "", exitCode: Number(exitCode) };
    },
  };

  /** Call it after `passHints`. */
  watch(script: ScriptNode): void {
    forEachPipeline(script, (pipeline, isTested) => {
      const [first] = pipeline.commands;
      if (first.type !== "SimpleCommand" || IGNORES_INPUT.has(nameOf(first) ?? "")) return;
      if (first.redirections.some(({ fd, operator }) => !fd && operator.startsWith("<"))) return;
      const hints = first.assignments.find(({ name }) => name === HINTS_VARIABLE)?.value;
      if (!hints) return;
      hints.parts.push(...wordOf(`,${this.groups.length}`).parts);
      this.groups.push(enclose(pipeline, isTested).body);
    });
  }

  /** Hears that a command has read its input. */
  taken(site: number, argv: readonly string[], input: Bytes, outcome: Outcome): void {
    const leavesRest = argv[0] === "head" || (argv[0] === "sed" && argv.some((arg) => /^\d*q$/.test(arg)));
    const { length } = leavesRest && input.startsWith(outcome.stdout) ? outcome.stdout : input;
    const drain = `{ ${STATUS}=$?; read -r -N ${length} _ || :; ${RESUME} ${site} "$${STATUS}" && :; }`;
    [this.groups[site][1]] = parse(drain).statements;
  }
}

import { type CommandNode, parse, type ScriptNode, type StatementNode } from "just-bash";
import {
  forEachCommand,
  forEachNode,
  forEachPipeline,
  functionsOf,
  literalOf,
  nameOf,
  pipelineOf,
  statementOf,
} from "../syntax.js";

/* Where a change of directory, and `set -e`, stop having an effect. */

const MOVES = new Set(["cd", "pushd", "popd"]);

/** In just-bash a stage's `cd` outlasts its pipeline, and `if`, `for` and `case` get no input. A subshell mends both. */
export function isolateStages(script: ScriptNode): void {
  const functions = functionsOf(script);
  forEachPipeline(script, (pipeline) => {
    if (pipeline.commands.length === 1) return;
    pipeline.commands = pipeline.commands.map((command) => {
      const name = nameOf(command) ?? "";
      const isContained =
        command.type === "SimpleCommand" ? !MOVES.has(name) && !functions.has(name) : command.type === "Subshell";
      return isContained ? command : subshellOf(statementOf(pipelineOf(command)));
    });
  });
}

/** Bash ignores `set -e` in `$(…)`, and anywhere under `!`, `&&` or `||`. just-bash does so only in a condition. */
export function limitErrexit(script: ScriptNode): void {
  let setsErrexit = false;
  forEachCommand(script, (command) => {
    if (command.type !== "SimpleCommand" || nameOf(command) !== "set") return;
    setsErrexit ||= command.args.some((word) => /^(?:-\w*e|errexit)/.test(literalOf(word) ?? ""));
  });
  if (!setsErrexit) return;
  const functions = functionsOf(script);
  forEachPipeline(script, (pipeline, isTested) => {
    if (!isTested) return;
    pipeline.commands = pipeline.commands.map((command) =>
      command.type === "SimpleCommand" && !functions.has(nameOf(command) ?? "") ? command : asCondition(command),
    );
  });
  forEachNode(script, (node) => {
    if (node.type !== "CommandSubstitution") return;
    const { body } = node as { body: ScriptNode };
    // A lone command has nothing to go on to, and `$(<file)` must stay alone.
    const [first, second] = body.statements;
    if (!second && first?.pipelines[0].commands[0].type === "SimpleCommand") return;
    body.statements = [statementOf(pipelineOf(subshellOf(...parse("set +e").statements, ...body.statements)))];
  });
}

function subshellOf(...body: StatementNode[]): CommandNode {
  return { type: "Subshell", body, redirections: [] };
}

function asCondition(command: CommandNode): CommandNode {
  const test = parse("if :; then :; else (exit $?) && :; fi").statements[0].pipelines[0].commands[0];
  if (test.type === "If") test.clauses[0].condition = [statementOf(pipelineOf(command))];
  return test;
}

import type { CommandNode, PipelineNode, ScriptNode, StatementNode } from "just-bash";
import { HINTS_VARIABLE, writeHints } from "./bash-commands.js";
import { TERMINAL } from "./fs/session-fs.js";
import { hintsFor } from "./hints.js";
import {
  forEachCommand,
  forEachPipeline,
  groupOf,
  literalOf,
  nameOf,
  pipelineOf,
  type Redirection,
  statementOf,
  wordOf,
} from "./syntax.js";

/*
 * Changes to a script's syntax tree that make just-bash behave as bash does on a read-only mount.
 */

const WRITE_OPERATORS = new Set([">", ">>", ">|", "&>", "&>>", ">&"]);
const ALWAYS_WRITABLE = /^(?:\/dev\/(?:null|stdout|stderr|tty)|\d+|-)$/;
/** These parse their script themselves, out of our reach. */
const EVALUATORS = new Set(["eval", "source", "."]);

/** A redirection that fails ends the whole script in just-bash, except inside `{ }`, where it ends only the group. */
export function containFailedWrites(script: ScriptNode): void {
  forEachPipeline(script, (pipeline, isTested) => {
    pipeline.commands = pipeline.commands.map((command) =>
      mayFailToWrite(command) ? groupOf(statementOf(pipelineOf(command), isTested)) : command,
    );
  });
}

function mayFailToWrite(command: CommandNode): boolean {
  if (command.type === "FunctionDef") return false;
  return (
    EVALUATORS.has(nameOf(command) ?? "") ||
    command.redirections.some(
      ({ operator, target }) => WRITE_OPERATORS.has(operator) && !ALWAYS_WRITABLE.test(literalOf(target) ?? ""),
    )
  );
}

/** Tells our commands their `Hints`, through a variable set for that command alone. */
export function passHints(script: ScriptNode, isOurs: (name: string) => boolean, mayStopEarly: boolean): void {
  // A function would pass the variable on to every command in it.
  const functions = new Set<string>();
  forEachCommand(script, (command) => command.type === "FunctionDef" && functions.add(command.name));
  forEachPipeline(script, (pipeline) => {
    pipeline.commands.forEach((command, stage) => {
      const name = nameOf(command) ?? "";
      if (command.type !== "SimpleCommand" || !isOurs(name) || functions.has(name)) return;
      const hints = hintsFor(pipeline, stage, mayStopEarly && !functions.has("head"));
      if (!hints.piped && !hints.mergesStderr && hints.lineLimit === undefined) return;
      const value = wordOf(writeHints(hints));
      command.assignments.push({ type: "Assignment", name: HINTS_VARIABLE, value, append: false, array: null });
    });
  });
}

const TO_TERMINAL: Redirection = { type: "Redirection", fd: null, operator: ">>", target: wordOf(TERMINAL) };

/**
 * Redirects each command that prints to the caller to our terminal device. Left to itself, just-bash decodes output
 * after every statement, which is slow, drops a BOM, garbles all of it for one invalid byte, and loses it at a limit.
 */
export function captureOutput(statements: readonly StatementNode[]): void {
  for (const pipeline of statements.flatMap((statement) => statement.pipelines)) captureLastStage(pipeline);
}

function captureLastStage({ commands }: PipelineNode): void {
  const last = commands.at(-1);
  if (!last || last.type === "FunctionDef" || (last.type === "SimpleCommand" && !last.name)) return;
  const keepsStdout = last.redirections.every(
    ({ fd, operator }) => !WRITE_OPERATORS.has(operator) || (fd === 2 && operator !== ">&"),
  );
  if (keepsStdout) captureOutput(bodiesOf(last));
  last.redirections.unshift(TO_TERMINAL);
}

function bodiesOf(command: CommandNode): StatementNode[] {
  switch (command.type) {
    case "If":
      return [
        ...command.clauses.flatMap(({ condition, body }) => [...condition, ...body]),
        ...(command.elseBody ?? []),
      ];
    case "While":
    case "Until":
      return [...command.condition, ...command.body];
    case "Case":
      return command.items.flatMap(({ body }) => body);
    case "For":
    case "CStyleFor":
    case "Subshell":
    case "Group":
      return command.body;
    default:
      return [];
  }
}

import type { CommandNode, PipelineNode, ScriptNode, StatementNode } from "just-bash";
import { TERMINAL } from "../fs/session-fs.js";
import { hintsFor, mergesStderr } from "../hints.js";
import {
  forEachCommand,
  forEachPipeline,
  functionsOf,
  groupOf,
  literalOf,
  nameOf,
  pipelineOf,
  type Redirection,
  statementOf,
  wordOf,
} from "../syntax.js";
import { HINTS_VARIABLE, writeHints } from "./bash-commands.js";

/*
 * Changes to a script's syntax tree that make just-bash behave as bash does on a read-only mount.
 */

const WRITE_OPERATORS = new Set([">", ">>", ">|", "&>", "&>>", ">&"]);
const ALWAYS_WRITABLE = /^(?:\/dev\/(?:null|stdout|stderr|tty)|\d+|-)$/;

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
  return command.redirections.some(
    ({ operator, target }) => WRITE_OPERATORS.has(operator) && !ALWAYS_WRITABLE.test(literalOf(target) ?? ""),
  );
}

/** Tells our commands their `Hints`, through a variable set for that command alone. */
export function passHints(script: ScriptNode, isOurs: (name: string) => boolean, mayStopEarly: boolean): void {
  // A function would pass the variable on to every command in it.
  const functions = functionsOf(script);
  forEachPipeline(script, (pipeline) => {
    pipeline.commands.forEach((command, stage) => {
      const name = nameOf(command) ?? "";
      if (command.type !== "SimpleCommand" || !isOurs(name) || functions.has(name)) return;
      const hints = hintsFor(pipeline, stage, mayStopEarly && !functions.has("head"));
      const becomesText = stage === pipeline.commands.length - 1 && !command.redirections.some(movesStdout);
      // Even with nothing to tell: a command in `$(…)` would see the variable of the command around it.
      const value = wordOf(writeHints({ ...hints, becomesText }));
      command.assignments.push({ type: "Assignment", name: HINTS_VARIABLE, value, append: false, array: null });
    });
  });
}

function movesStdout({ fd, operator }: Redirection): boolean {
  return WRITE_OPERATORS.has(operator) && (fd ?? 1) === 1;
}

/** just-bash puts a compound command's stderr after all of its stdout, so `2>&1` is handed down to its commands. */
export function mergeStderrInOrder(script: ScriptNode): void {
  const handDown = (command: CommandNode, merge: Redirection) => {
    for (const { commands } of bodiesOf(command).flatMap(({ pipelines }) => pipelines)) {
      const last = commands[commands.length - 1];
      if (last.type === "SimpleCommand" && last.name && nameOf(last) !== "exec") last.redirections.unshift(merge);
      else if (last.redirections.length === 0) handDown(last, merge);
    }
  };
  forEachCommand(script, (command) => {
    const last = command.redirections.at(-1);
    if (last && mergesStderr(last)) handDown(command, last);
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

import type { CommandNode, PipelineNode, ScriptNode, SimpleCommandNode, StatementNode, WordNode } from "just-bash";

export type Redirection = SimpleCommandNode["redirections"][number];
export type WordPart = WordNode["parts"][number];

/** The text of a word that needs no expansion. */
export function literalOf(word: Redirection["target"] | null): string | undefined {
  return word?.type === "Word" ? joinLiterals(word.parts) : undefined;
}

function joinLiterals(parts: readonly WordPart[]): string | undefined {
  let text = "";
  for (const part of parts) {
    const literal = part.type === "DoubleQuoted" ? joinLiterals(part.parts) : literalPart(part);
    if (literal === undefined) return undefined;
    text += literal;
  }
  return text;
}

function literalPart(part: WordPart): string | undefined {
  return part.type === "Literal" || part.type === "SingleQuoted" || part.type === "Escaped" ? part.value : undefined;
}

/** The words of a simple command, if none needs expansion. */
export function literalArgv(command: CommandNode | undefined): string[] | undefined {
  if (command?.type !== "SimpleCommand") return undefined;
  const argv = [command.name, ...command.args].map(literalOf);
  return argv.every((word) => word !== undefined) ? argv : undefined;
}

export function nameOf(command: CommandNode): string | undefined {
  return command.type === "SimpleCommand" ? literalOf(command.name) : undefined;
}

export function wordOf(text: string): WordNode {
  return { type: "Word", parts: [{ type: "SingleQuoted", value: text }] };
}

export function pipelineOf(command: CommandNode): PipelineNode {
  return { type: "Pipeline", commands: [command], negated: false };
}

export function commandOf(name: string, ...args: WordNode[]): SimpleCommandNode {
  return { type: "SimpleCommand", name: wordOf(name), args, assignments: [], redirections: [] };
}

/** With `isTested` it ends in `&& { }`, which keeps its exit code and keeps `set -e` from acting on it. */
export function statementOf(pipeline: PipelineNode, isTested = false): StatementNode {
  const pipelines = isTested ? [pipeline, pipelineOf(groupOf())] : [pipeline];
  return { type: "Statement", pipelines, operators: isTested ? ["&&"] : [], background: false };
}

export function groupOf(...body: StatementNode[]): CommandNode {
  return { type: "Group", body, redirections: [] };
}

/** Moves the whole pipeline into a group, where its stages still pass bytes to each other. */
export function enclose(pipeline: PipelineNode, isTested: boolean): CommandNode & { type: "Group" } {
  const body = [statementOf({ ...pipeline, negated: false, timed: false }, isTested)];
  const group: CommandNode = { type: "Group", body, redirections: [] };
  pipeline.commands = [group];
  pipeline.pipeStderr = undefined;
  return group;
}

/** Quotes text so that bash reads it as one word. */
export function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/**
 * Calls `visit` on every pipeline, innermost first, in substitutions and function bodies too. `isTested` tells that
 * `!`, `&&` or `||` takes its exit code, which just-bash forgets inside a group.
 */
export function forEachPipeline(node: unknown, visit: (pipeline: PipelineNode, isTested: boolean) => void): void {
  forEachNode(node, (each) => {
    if (each.type !== "Statement") return;
    const { pipelines } = each as StatementNode;
    for (const pipeline of pipelines) visit(pipeline, pipeline.negated || pipeline !== pipelines.at(-1));
  });
}

export function forEachNode(node: unknown, visit: (node: { type?: string }) => void): void {
  if (typeof node !== "object" || node === null) return;
  for (const child of Array.isArray(node) ? node : Object.values(node)) forEachNode(child, visit);
  visit(node);
}

/** The names of the functions that a script defines. */
export function functionsOf(script: ScriptNode): Set<string> {
  const names = new Set<string>();
  forEachCommand(script, (command) => command.type === "FunctionDef" && names.add(command.name));
  return names;
}

export function forEachCommand(script: ScriptNode, visit: (command: CommandNode) => void): void {
  forEachPipeline(script, ({ commands }) => commands.forEach(visit));
}

/** `"$parameter"` */
export function parameterOf(parameter: string): WordNode {
  return {
    type: "Word",
    parts: [{ type: "DoubleQuoted", parts: [{ type: "ParameterExpansion", parameter, operation: null }] }],
  };
}

/** `"$?"`, for a command that a rewrite adds, which must hand the exit code on. */
export const LAST_EXIT_CODE = parameterOf("?");

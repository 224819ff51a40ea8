import type { CommandNode, PipelineNode, ScriptNode, SimpleCommandNode, StatementNode, WordNode } from "just-bash";

export type Redirection = SimpleCommandNode["redirections"][number];
type WordPart = WordNode["parts"][number];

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

/** With `isTested` it ends in `&& :`, which keeps its exit code and keeps `set -e` from acting on it. */
export function statementOf(pipeline: PipelineNode, isTested = false): StatementNode {
  const pipelines = isTested ? [pipeline, pipelineOf(commandOf(":"))] : [pipeline];
  return { type: "Statement", pipelines, operators: isTested ? ["&&"] : [], background: false };
}

export function groupOf(...body: StatementNode[]): CommandNode {
  return { type: "Group", body, redirections: [] };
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
  if (typeof node !== "object" || node === null) return;
  for (const child of Object.values(node)) forEachPipeline(child, visit);
  if ((node as { type?: string }).type !== "Statement") return;
  const { pipelines } = node as StatementNode;
  for (const pipeline of pipelines) visit(pipeline, pipeline.negated || pipeline !== pipelines.at(-1));
}

export function forEachCommand(script: ScriptNode, visit: (command: CommandNode) => void): void {
  forEachPipeline(script, ({ commands }) => commands.forEach(visit));
}

/** `"$?"`, for a command that a rewrite adds, which must hand the exit code on. */
export const LAST_EXIT_CODE: WordNode = {
  type: "Word",
  parts: [{ type: "DoubleQuoted", parts: [{ type: "ParameterExpansion", parameter: "?", operation: null }] }],
};

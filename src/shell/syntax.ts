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

export function statementOf(command: CommandNode): StatementNode {
  const pipeline: PipelineNode = { type: "Pipeline", commands: [command], negated: false };
  return { type: "Statement", pipelines: [pipeline], operators: [], background: false };
}

export function groupOf(command: CommandNode, ...after: StatementNode[]): CommandNode {
  return { type: "Group", body: [statementOf(command), ...after], redirections: [] };
}

/** Quotes text so that bash reads it as one word. */
export function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Calls `visit` on every pipeline, innermost first, in substitutions and function bodies too. */
export function forEachPipeline(node: unknown, visit: (pipeline: PipelineNode) => void): void {
  if (typeof node !== "object" || node === null) return;
  for (const child of Object.values(node)) forEachPipeline(child, visit);
  if ((node as { type?: string }).type === "Pipeline") visit(node as PipelineNode);
}

export function forEachCommand(script: ScriptNode, visit: (command: CommandNode) => void): void {
  forEachPipeline(script, ({ commands }) => commands.forEach(visit));
}

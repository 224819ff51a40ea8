import { type CommandNode, parse, type ScriptNode, type SimpleCommandNode, type StatementNode } from "just-bash";
import { forEachNode, groupOf, literalOf, nameOf, parameterOf, pipelineOf, statementOf } from "../syntax.js";

const DECLARES_ARRAYS = new Set(["declare", "typeset", "local"]);
/** With these flags the array cannot be filled by a later assignment. */
const KEYED_OR_READ_ONLY = /^-\w*[Ar]/;

/** Mends the places where bash makes a list of words and just-bash does not. */
export function splitWordLists(script: ScriptNode): void {
  forEachNode(script, (node) => {
    if (node.type !== "Statement") return;
    const { pipelines, sourceText = "" } = node as StatementNode;
    for (const pipeline of pipelines) pipeline.commands = pipeline.commands.map((each) => mend(each, sourceText));
  });
}

function mend(command: CommandNode, source: string): CommandNode {
  if (command.type === "For") command.words ??= [parameterOf("@")];
  if (command.type !== "SimpleCommand" || !command.name) return command;
  const name = nameOf(command);
  if (name !== undefined) return DECLARES_ARRAYS.has(name) ? declareThenFill(command, source) : command;
  // When a name expands to nothing, just-bash takes the first argument for it, and arguments it does split.
  return { ...command, name: { type: "Word", parts: [] }, args: [command.name, ...command.args] };
}

/** `local a=($(ls))` becomes `local a=(); a=($(ls))`. The syntax tree has lost the elements, so `source` supplies them. */
function declareThenFill(command: SimpleCommandNode, source: string): CommandNode {
  if (command.args.some((word) => KEYED_OR_READ_ONLY.test(literalOf(word) ?? ""))) return command;
  const assignments: SimpleCommandNode["assignments"] = [];
  for (const word of command.args) {
    const [first] = word.parts;
    const name = first?.type === "Literal" && /^(\w+)=\(/.exec(first.value)?.[1];
    const start = name ? source.search(new RegExp(`(?<=\\s)${name}=\\(`)) : -1;
    if (start < 0) continue;
    const [plain] = parse(source.slice(start)).statements[0].pipelines[0].commands;
    assignments.push((plain as SimpleCommandNode).assignments[0]);
    word.parts = [{ type: "Literal", value: `${name}=()` }];
  }
  if (assignments.length === 0) return command;
  const fill = { ...command, name: null, args: [], assignments, redirections: [] };
  return groupOf(statementOf(pipelineOf(command)), statementOf(pipelineOf(fill), true));
}

import { type CommandNode, parse, type ScriptNode, type SimpleCommandNode } from "just-bash";
import { forEachNode, forEachPipeline, groupOf, pipelineOf, statementOf, type WordPart } from "../syntax.js";

/*
 * Bash expands an arithmetic expression as a word, and then evaluates the text. just-bash does so only for the simplest
 * expansions: it runs `$(…)` without the script's variables or directory, and takes `${a[$k]:-0}` or `${v%.*}` for 0.
 * So such an expression is first assigned to a variable, and the variable is evaluated.
 */

type Arithmetic = CommandNode & { type: "ArithmeticCommand" };
type Expansion = WordPart & { type: "ArithmeticExpansion" };
type Expression = Arithmetic["expression"];

const TEXT = "GREPFS_ARITHMETIC";
const HARD_EXPANSION = /`|\$\((?!\()|\$\{(?!#?\w+\}|#\w+\[[@*]\]\}|\w+:-\d+\})/;
const VARIABLE_KEY = /\["?(\$\w+)"?\]/g;

export function expandArithmetic(script: ScriptNode): void {
  forEachNode(script, (node) => {
    if (node.type === "ArithmeticExpansion") mendExpansion(node as Expansion);
  });
  forEachPipeline(script, (pipeline, isTested) => {
    pipeline.commands = pipeline.commands.map((command) => {
      if (command.type === "CStyleFor") return mendLoop(command);
      return command.type === "ArithmeticCommand" ? mendCommand(command, isTested) : command;
    });
  });
}

function isHard(expression: Expression | null): expression is Expression {
  return HARD_EXPANSION.test(expression?.originalText ?? "");
}

function mendExpansion(part: Expansion): void {
  const text = part.expression.originalText ?? "";
  if (isHard(part.expression)) {
    const body = { type: "Script", statements: [assignmentOf(text), ...parse(`echo $((${TEXT}))`).statements] };
    Object.assign(part, { type: "CommandSubstitution", body, legacy: false, expression: undefined });
  } else if (text.search(VARIABLE_KEY) >= 0) {
    // Given the text, just-bash would paste a key such as `a.b` into it.
    part.expression = { ...expressionOf(text.replace(VARIABLE_KEY, "[$1]")), originalText: undefined };
  }
}

function mendCommand(command: Arithmetic, isTested: boolean): CommandNode {
  // just-bash reads `((a>=b))` as `a > =b`.
  const typed = command.expression.originalText ?? "";
  const text = typed.replace(/([<>]) =/g, "$1=").replace(VARIABLE_KEY, "[$1]");
  if (!HARD_EXPANSION.test(text)) return text === typed ? command : { ...command, expression: expressionOf(text) };
  return groupOf(assignmentOf(text), statementOf(pipelineOf({ ...command, expression: expressionOf(TEXT) }), isTested));
}

function mendLoop(loop: CommandNode & { type: "CStyleFor" }): CommandNode {
  if (isHard(loop.condition)) {
    loop.body.unshift(assignmentOf(loop.condition.originalText ?? ""), ...parse(`((${TEXT})) || break`).statements);
    loop.condition = null;
  }
  if (!isHard(loop.init)) return loop;
  const start = assignmentOf(loop.init.originalText ?? "");
  return groupOf(start, statementOf(pipelineOf({ ...loop, init: expressionOf(TEXT) })));
}

function expressionOf(text: string): Expression {
  const { args } = parse(`: $(( ${text} ))`).statements[0].pipelines[0].commands[0] as SimpleCommandNode;
  return (args[0].parts[0] as Expansion).expression;
}

function assignmentOf(text: string) {
  const [statement] = parse(`${TEXT}="${text.replace(VARIABLE_KEY, "[$1]")}" && :`).statements;
  expandArithmetic({ type: "Script", statements: [statement] });
  const [{ value }] = (statement.pipelines[0].commands[0] as SimpleCommandNode).assignments;
  const quoted = value?.parts[0];
  if (quoted?.type === "DoubleQuoted") quoted.parts = quoted.parts.map(keepKey);
  return statement;
}

/** The key of `counts[$key]` is text, so it stays a variable until the expression is evaluated. */
function keepKey(part: WordPart, at: number, parts: readonly WordPart[]): WordPart {
  const [before, after] = [parts[at - 1], parts[at + 1]].map((each) => (each?.type === "Literal" ? each.value : ""));
  const isKey = part.type === "ParameterExpansion" && !part.operation && before.endsWith("[") && after.startsWith("]");
  return isKey ? { type: "Literal", value: `$${part.parameter}` } : part;
}

import type { PipelineNode, SimpleCommandNode, WordNode } from "just-bash";
import { type Redirection, wordOf } from "./syntax.js";

/*
 * Reads the one shape of script that runs without just-bash, which then need not even be loaded: pipelines of words
 * with nothing to expand but pathnames. It gives up on anything else, and on anything doubtful.
 */

const TOKEN = new RegExp(
  [
    /(?<blank>[ \t]+)/,
    /(?<separator>&&|\|\||[;\n])/,
    /(?<pipe>\|(?!&))/,
    /(?<=[ \t])2>(?<stderr>&1| ?\/dev\/null)(?![^ \t|;\n])/,
    /'(?<single>[^']*)'/,
    /"(?<double>(?:[^"\\$`]|\\[^\n]|\$(?=[" |)\\]))*)"/,
    /\\(?<escaped>[^\n])/,
    /(?<glob>[*?]|\[[!^]?[\w.-]+\])/,
    /(?<literal>\{\}(?![^ \t])|[^ \t\n|'"\\$`*?[\]{}()<>&;#~]+)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "y",
);

interface ListItem {
  /** What comes before it. The first has `;`. */
  readonly operator: string;
  readonly pipeline: PipelineNode;
}

export function parsePlainList(source: string): ListItem[] | undefined {
  let commands = [newCommand()];
  const items: ListItem[] = [{ operator: ";", pipeline: { type: "Pipeline", commands, negated: false } }];
  let word: WordNode | undefined;
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < source.length; ) {
    const token: Record<string, string | undefined> | undefined = TOKEN.exec(source)?.groups;
    if (!token) return undefined;
    const command = commands[commands.length - 1];
    const { blank, separator, pipe, stderr, single, double, escaped, glob, literal } = token;
    if (separator && command.name) {
      commands = [newCommand()];
      items.push({ operator: separator.replace("\n", ";"), pipeline: { type: "Pipeline", commands, negated: false } });
    } else if (separator && (separator !== "\n" || command.redirections.length > 0)) return undefined;
    if (pipe) commands.push(newCommand());
    if (stderr) command.redirections.push(stderrTo(stderr));
    if (blank || separator || pipe || stderr) {
      word = undefined;
      continue;
    }
    if (!word) {
      word = { type: "Word", parts: [] };
      if (command.name) command.args.push(word);
      else command.name = word;
    }
    const value = single ?? escaped ?? literal ?? double?.replace(/\\([$`"\\])/g, "$1") ?? "";
    word.parts.push(glob ? { type: "Glob", pattern: glob } : { type: "SingleQuoted", value });
  }
  const endsInSeparator = !commands[0].name && commands.length === 1 && commands[0].redirections.length === 0;
  if (endsInSeparator && items.length > 1 && items[items.length - 1].operator === ";") items.pop();
  return items;
}

function newCommand(): SimpleCommandNode {
  return { type: "SimpleCommand", name: null, args: [], assignments: [], redirections: [] };
}

function stderrTo(target: string): Redirection {
  const merges = target === "&1";
  return { type: "Redirection", fd: 2, operator: merges ? ">&" : ">", target: wordOf(merges ? "1" : "/dev/null") };
}

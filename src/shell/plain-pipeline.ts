import type { PipelineNode, SimpleCommandNode, WordNode } from "just-bash";
import { type Redirection, wordOf } from "./syntax.js";

/*
 * Reads the one shape of script that runs without just-bash, which then need not even be loaded: a pipeline of words
 * with nothing to expand but pathnames. It gives up on anything else, and on anything doubtful.
 */

const TOKEN = new RegExp(
  [
    /(?<blank>[ \t]+)/,
    /(?<pipe>\|(?![|&]))/,
    /(?<=[ \t])2>(?<stderr>&1| ?\/dev\/null)(?![^ \t|])/,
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

export function parsePlainPipeline(script: string): PipelineNode | undefined {
  const source = script.replace(/^[ \t\n]+/, "").replace(/\n$/, "");
  const commands: SimpleCommandNode[] = [newCommand()];
  let word: WordNode | undefined;
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < source.length; ) {
    const token: Record<string, string | undefined> | undefined = TOKEN.exec(source)?.groups;
    if (!token) return undefined;
    const command = commands[commands.length - 1];
    const { blank, pipe, stderr, single, double, escaped, glob, literal } = token;
    if (pipe) commands.push(newCommand());
    if (stderr) command.redirections.push(stderrTo(stderr));
    if (blank || pipe || stderr) {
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
  return { type: "Pipeline", commands, negated: false };
}

function newCommand(): SimpleCommandNode {
  return { type: "SimpleCommand", name: null, args: [], assignments: [], redirections: [] };
}

function stderrTo(target: string): Redirection {
  const merges = target === "&1";
  return { type: "Redirection", fd: 2, operator: merges ? ">&" : ">", target: wordOf(merges ? "1" : "/dev/null") };
}

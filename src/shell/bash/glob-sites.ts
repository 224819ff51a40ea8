import type { Command as BashCommand, CommandNode, ScriptNode, WordNode } from "just-bash";
import { asGrepfsError } from "../../errors.js";
import { Files, type Mounted } from "../files.js";
import type { Run } from "../invocation.js";
import { expandPathnames, markWildcards, shellOptions } from "../pathnames.js";
import {
  commandOf,
  enclose,
  forEachPipeline,
  LAST_EXIT_CODE,
  nameOf,
  pipelineOf,
  statementOf,
  wordOf,
} from "../syntax.js";

export const EXPAND = "__grepfs_expand";
const END_OF_WORD = "\ufdd2";
/** Their arguments can be assignments, which are not pathnames. */
const DECLARATIONS = new Set(["declare", "typeset", "local", "export", "readonly", "unset"]);

/** A list of words in the syntax tree, some with wildcards. */
interface Site {
  readonly words: readonly WordNode[];
  readonly marked: readonly (WordNode | undefined)[];
  replace(words: WordNode[]): void;
}

/**
 * Gives the interpreter our pathname expansion. Before a pipeline with wildcards comes a command that receives those
 * words, otherwise expanded, and writes the matching paths into the pipeline's syntax tree just before it runs.
 */
export class GlobSites {
  private readonly pipelines: Site[][] = [];

  constructor(
    private readonly mounted: Mounted,
    private readonly run: Run,
  ) {}

  readonly command: BashCommand = {
    name: EXPAND,
    execute: async ([lastExitCode, pipeline, ...fields], { cwd, env }) => {
      const files = new Files(this.mounted, cwd);
      const options = shellOptions((name) => env.get(name));
      const expand = (own: string[]) =>
        expandPathnames(own, files, options, this.run.deadline).catch((cause) => {
          this.run.fail?.(asGrepfsError(cause));
          throw cause;
        });
      for (const { words, marked, replace } of this.pipelines[Number(pipeline)]) {
        const expanded: WordNode[][] = [];
        for (const [index, word] of words.entries()) {
          const own = marked[index] && fields.splice(0, fields.indexOf(END_OF_WORD) + 1).slice(0, -1);
          expanded.push(own ? (await expand(own)).map(wordOf) : [word]);
        }
        replace(expanded.flat());
      }
      return { stdout: "", stderr: "", exitCode: Number(lastExitCode) };
    },
  };

  takeOver(script: ScriptNode): void {
    forEachPipeline(script, (pipeline, isTested) => {
      const sites = pipeline.commands.flatMap(sitesOf);
      if (sites.length === 0) return;
      const words = sites.flatMap(({ marked }) => marked).flatMap((word) => (word ? [word, wordOf(END_OF_WORD)] : []));
      const expansion = commandOf(EXPAND, LAST_EXIT_CODE, wordOf(String(this.pipelines.push(sites) - 1)), ...words);
      enclose(pipeline, isTested).body.unshift(statementOf(pipelineOf(expansion), true));
    });
  }
}

function sitesOf(command: CommandNode): Site[] {
  if (command.type === "For") return siteAt(command, "words");
  if (command.type !== "SimpleCommand" || DECLARATIONS.has(nameOf(command) ?? "")) return [];
  return [...command.assignments.flatMap((assignment) => siteAt(assignment, "array")), ...siteAt(command, "args")];
}

function siteAt<Key extends string>(node: Record<Key, WordNode[] | null>, key: Key): Site[] {
  const words = node[key] ?? [];
  // In an array, `[key]=value` is not a pattern.
  const marked = words.map((word) => (key === "array" && isKeyed(word) ? undefined : markWildcards(word)));
  return marked.some(Boolean)
    ? [{ words, marked, replace: (expanded) => Object.assign(node, { [key]: expanded }) }]
    : [];
}

function isKeyed({ parts: [key, rest] }: WordNode): boolean {
  return key?.type === "Glob" && rest?.type === "Literal" && /^\+?=/.test(rest.value);
}

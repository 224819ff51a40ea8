import {
  type Command as BashCommand,
  parse,
  type ResolvedCommandContext,
  type ScriptNode,
  type StatementNode,
} from "just-bash";
import {
  commandOf,
  forEachCommand,
  forEachPipeline,
  groupOf,
  LAST_EXIT_CODE,
  nameOf,
  pipelineOf,
  statementOf,
  wordOf,
} from "../syntax.js";

export const LOAD = "__grepfs_load";
const EVALUATORS = new Set(["eval", "source", "."]);

/**
 * just-bash parses the text of `eval` and `source` out of our reach. So each becomes a group of two statements: the
 * first parses and rewrites the text, and puts it in the place of the second.
 */
export class Evaluations {
  private readonly groups: StatementNode[][] = [];

  constructor(private readonly rewrite: (script: ScriptNode) => void) {}

  readonly command: BashCommand = {
    name: LOAD,
    execute: async ([lastExitCode, site, name, ...args], context) => {
      const script = await scriptOf(name, args, context).catch(() => undefined);
      if (script) this.rewrite(script);
      const command = script ? groupOf(...script.statements) : commandOf(name, ...args.map(wordOf));
      this.groups[Number(site)][1] = statementOf(pipelineOf(command));
      return { stdout: "", stderr: "", exitCode: Number(lastExitCode) };
    },
  };

  takeOver(script: ScriptNode): void {
    forEachPipeline(script, (pipeline) => {
      pipeline.commands = pipeline.commands.map((command) => {
        const name = nameOf(command) ?? "";
        if (command.type !== "SimpleCommand" || !EVALUATORS.has(name) || command.assignments.length > 0) return command;
        const load = commandOf(LOAD, LAST_EXIT_CODE, wordOf(String(this.groups.length)), wordOf(name), ...command.args);
        const body = [statementOf(pipelineOf(load), true)];
        this.groups.push(body);
        return { type: "Group", body, redirections: command.redirections };
      });
    });
  }
}

/** Where it rejects or gives nothing, the builtin takes over, and prints any error. */
async function scriptOf(
  name: string,
  args: string[],
  { fs, cwd }: ResolvedCommandContext,
): Promise<ScriptNode | undefined> {
  if (name === "eval") return args[0]?.startsWith("-") ? undefined : parse(args.join(" "));
  const script = parse(await fs.readFile(fs.resolvePath(cwd, args[0])));
  return args.length > 1 || returnsEarly(script) ? undefined : script;
}

function returnsEarly({ statements }: ScriptNode): boolean {
  const outsideFunctions = statements.filter(({ pipelines }) => pipelines[0].commands[0].type !== "FunctionDef");
  let returns = false;
  forEachCommand({ type: "Script", statements: outsideFunctions }, (command) => {
    returns ||= nameOf(command) === "return";
  });
  return returns;
}

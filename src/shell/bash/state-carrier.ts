import { type CommandNode, parse, type ScriptNode } from "just-bash";
import { MAX_LASTING_VARIABLE_BYTES } from "../../limits.js";
import { type FunctionDefinition, hasOption, type ShellState } from "../state.js";
import { forEachCommand, forEachPipeline, groupOf, nameOf, pipelineOf, statementOf } from "../syntax.js";

const DEFINED = "GREPFS_DEFINED";
const SAVED = "GREPFS_SAVED";
const SAVE = `{ ${SAVED}="$? $(declare -p; declare -F)"; } 2>/dev/null`;
const DECLARATION = /^declare -(\w+) ([^=\s]+)(?:=(\([^\n]*\))$)?/gm;
/** Builtins that can change more than plain variables. */
const DECLARES = /^(?:declare|typeset|export|readonly|unset|eval|source|\.|mapfile|readarray|read|builtin|command)$/;
/** errexit and xtrace are left out: a script that sets them means them for itself. */
const LASTING_OPTIONS = ["pipefail", "nounset", "noglob", "noclobber"];
const MANAGED_BY_BASH = new Set([
  "BASHOPTS",
  "SHELLOPTS",
  "PIPESTATUS",
  "BASH_REMATCH",
  "HOME",
  "PATH",
  "PWD",
  "OLDPWD",
]);

/**
 * Carries a `ShellState` through one script. just-bash starts each script afresh and gives back only plain variables,
 * so the rest is saved by a statement added after the script, and restored by statements added before the next.
 */
export class StateCarrier {
  /** Copies, taken before any rewrite, of the script's function definitions. */
  private readonly definitions: FunctionDefinition[] = [];

  constructor(private readonly before: ShellState) {}

  /** Call it before the other rewrites. */
  surround(script: ScriptNode, source: string): void {
    const { declarations, functions, variables, exitCode } = this.before;
    const shopts = variables?.BASHOPTS?.split(":").filter((name) => name && name !== "globskipdots") ?? [];
    const restore = [
      ...declarations,
      ...LASTING_OPTIONS.filter((option) => hasOption(this.before, option)).map((option) => `set -o ${option}`),
      ...shopts.map((name) => `shopt -s ${name}`),
      ...(exitCode !== 0 && source.includes("$?") ? [`(exit ${exitCode})`] : []),
    ];
    const defined = functions.map((definition) => statementOf(pipelineOf(structuredClone(definition))));
    script.statements = [...defined, ...parse(restore.join("\n")).statements, ...script.statements];
    if (mayDeclare(script)) script.statements.push(...parse(SAVE).statements);
  }

  /** `result` and `exitCode` are just-bash's. */
  after(result: Readonly<Record<string, string>>, exitCode: number): { state: ShellState; warning: string } {
    const state = this.stateFrom(result, exitCode);
    let room = 4 * MAX_LASTING_VARIABLE_BYTES;
    const fits = ({ length }: string) => {
      if (length > Math.min(room, MAX_LASTING_VARIABLE_BYTES)) return false;
      room -= length;
      return true;
    };
    const all = Object.entries(state.variables ?? {});
    const variables = all.filter(([name, value]) => fits(name + value));
    const declarations = state.declarations.filter(fits);
    if (variables.length === all.length && declarations.length === state.declarations.length)
      return { state, warning: "" };
    const warning = "grepfs: some variables are too large to last beyond this script: keep such data in /tmp\n";
    return { state: { ...state, variables: Object.fromEntries(variables), declarations }, warning };
  }

  private stateFrom(result: Readonly<Record<string, string>>, exitCode: number): ShellState {
    const { [DEFINED]: defined = "", [SAVED]: saved } = result;
    const variables = Object.fromEntries(Object.entries(result).filter(([name]) => !name.startsWith("GREPFS_")));
    const cwd = variables.PWD?.startsWith("/") ? variables.PWD : this.before.cwd;
    if (saved === undefined) return { ...this.before, cwd, previousCwd: undefined, variables, exitCode };

    const split = saved.indexOf(" ");
    const declarations: string[] = [];
    const live = new Set<string>();
    for (const [, flags, name, elements] of saved.slice(split + 1).matchAll(DECLARATION)) {
      if (flags === "f") live.add(name);
      else if (!MANAGED_BY_BASH.has(name)) declarations.push(declarationOf(flags, name, elements));
    }
    const executed = defined.split(" ").flatMap((index) => (index && this.definitions[Number(index)]) || []);
    const latest = new Map(executed.map((definition) => [definition.name, definition]));
    const functions = [...live].flatMap((name) => latest.get(name) ?? []);
    return { cwd, variables, declarations, functions, exitCode: Number(saved.slice(0, split)) };
  }

  /** Makes each function definition note that it ran, in a variable, which a subshell takes with it when it ends. */
  recordDefinitions(script: ScriptNode): void {
    const indexes = new Map<CommandNode, number>();
    forEachCommand(script, (command) => {
      if (command.type === "FunctionDef") indexes.set(command, this.definitions.push(structuredClone(command)) - 1);
    });
    if (indexes.size === 0) return;
    forEachPipeline(script, (pipeline) => {
      pipeline.commands = pipeline.commands.map((command) =>
        indexes.has(command)
          ? groupOf(statementOf(pipelineOf(command)), ...parse(`${DEFINED}+=" ${indexes.get(command)}"`).statements)
          : command,
      );
    });
  }
}

/** just-bash cannot read back all that its `declare -p` prints, unless the elements are assigned apart. */
function declarationOf(flags: string, name: string, elements: string | undefined): string {
  const attributes = `declare -${flags} ${name}`;
  return elements
    ? `declare -${flags.includes("A") ? "A" : "a"} ${name}; ${name}=${elements}; ${attributes}`
    : attributes;
}

/** Whether the script may change more than plain variables. */
function mayDeclare(script: ScriptNode): boolean {
  let declares = false;
  forEachCommand(script, (command) => {
    if (command.type === "FunctionDef") declares = true;
    if (command.type !== "SimpleCommand") return;
    const assignsArray = command.assignments.some(({ array, name }) => array || name.includes("["));
    declares ||= assignsArray || (command.name !== null && DECLARES.test(nameOf(command) ?? "eval"));
  });
  return declares;
}

import { type CommandNode, parse, type ScriptNode, type StatementNode } from "just-bash";
import { forEachPipeline, groupOf, nameOf, statementOf } from "./syntax.js";

type FunctionDefinition = CommandNode & { type: "FunctionDef" };

/**
 * What lasts from one `exec` to the next. just-bash starts each script afresh and gives back only plain variables, so
 * the rest is saved by a statement added after the script and restored by statements added before the next.
 */
export interface ShellState {
  readonly cwd: string;
  readonly exitCode: number;
  readonly variables?: Readonly<Record<string, string>>;
  /** `declare` commands for arrays and for attributes such as export. */
  readonly declarations: readonly StatementNode[];
  readonly functions: readonly FunctionDefinition[];
}

export function initialState(cwd: string): ShellState {
  return { cwd, exitCode: 0, declarations: [], functions: [] };
}

export function isShadowed(state: ShellState, name: string): boolean {
  return state.functions.some((defined) => defined.name === name) || `BASH_ALIAS_${name}` in (state.variables ?? {});
}

export function hasOption(state: ShellState, option: string): boolean {
  return state.variables?.SHELLOPTS?.split(":").includes(option) ?? false;
}

const DEFINED = "GREPFS_DEFINED";
const SAVED = "GREPFS_SAVED";
const SAVE = `{ ${SAVED}="$? $(declare -p; declare -F)"; } 2>/dev/null`;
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

/** Carries a `ShellState` through one script. */
export class StateCarrier {
  private readonly definitions: FunctionDefinition[];

  constructor(private readonly before: ShellState) {
    this.definitions = [...before.functions];
  }

  /** Call it last among the rewrites, so that saved functions are rewritten only once. */
  surround(script: ScriptNode, source: string): void {
    const { declarations, functions, variables, exitCode } = this.before;
    const mayDeclare = this.noteDefinitions(script) || declarations.length + functions.length > 0;
    const restore = [
      ...LASTING_OPTIONS.filter((option) => hasOption(this.before, option)).map((option) => `set -o ${option}`),
      ...(variables?.BASHOPTS?.split(":") ?? [])
        .filter((name) => name && name !== "globskipdots")
        .map((name) => `shopt -s ${name}`),
      ...(exitCode !== 0 && source.includes("$?") ? [`(exit ${exitCode})`] : []),
    ];
    script.statements = [
      ...declarations,
      ...functions.map(statementOf),
      ...parse(restore.join("\n")).statements,
      ...script.statements,
      ...(mayDeclare ? parse(SAVE).statements : []),
    ];
  }

  /** `variables` and `exitCode` are just-bash's result. */
  after(result: Readonly<Record<string, string>>, exitCode: number): ShellState {
    const { [DEFINED]: defined = "", [SAVED]: saved, ...variables } = result;
    const cwd = variables.PWD?.startsWith("/") ? variables.PWD : this.before.cwd;
    if (saved === undefined) return { ...this.before, cwd, variables, exitCode };

    const split = saved.indexOf(" ");
    const declarations: StatementNode[] = [];
    const live = new Set<string>();
    for (const statement of parse(saved.slice(split)).statements) {
      const [, flags, name] = /^declare -(\w+) ([^=\s]+)/.exec(statement.sourceText ?? "") ?? [];
      if (flags === "f") live.add(name);
      else if (!flags || MANAGED_BY_BASH.has(name)) continue;
      else declarations.push(/a/i.test(flags) ? statement : parse(`declare -${flags} ${name}`).statements[0]);
    }
    const executed = defined
      .split(" ")
      .filter(Boolean)
      .map((index) => this.definitions[Number(index)]);
    const latest = new Map([...this.before.functions, ...executed].map((defined) => [defined?.name, defined]));
    const functions = [...live].flatMap((name) => latest.get(name) ?? []);
    return { cwd, variables, declarations, functions, exitCode: Number(saved.slice(0, split)) };
  }

  /** Makes each function definition record that it ran. True if the script may change more than plain variables. */
  private noteDefinitions(script: ScriptNode): boolean {
    let mayDeclare = false;
    forEachPipeline(script, (pipeline) => {
      pipeline.commands = pipeline.commands.map((command) => {
        if (command.type === "SimpleCommand") {
          mayDeclare ||= command.name ? DECLARES.test(nameOf(command) ?? "eval") : true;
        }
        if (command.type !== "FunctionDef") return command;
        mayDeclare = true;
        return groupOf(command, ...parse(`${DEFINED}+=" ${this.definitions.push(command) - 1}"`).statements);
      });
    });
    return mayDeclare;
  }
}

import type { CommandNode } from "just-bash";

export type FunctionDefinition = CommandNode & { type: "FunctionDef" };

/** What lasts from one `exec` to the next. */
export interface ShellState {
  readonly cwd: string;
  /** Set while `OLDPWD` is out of date: a `cd` has run without the interpreter. */
  readonly previousCwd?: string;
  readonly exitCode: number;
  readonly variables?: Readonly<Record<string, string>>;
  /** `declare` commands for arrays and for attributes such as export. */
  readonly declarations: readonly string[];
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

import type { Command as BashCommand, ScriptNode, TransformPlugin } from "just-bash";
import { routeToHelp } from "../advice.js";
import type { Mounted } from "../files.js";
import type { Run } from "../invocation.js";
import { hasOption, isShadowed, type ShellState } from "../state.js";
import { expandArithmetic } from "./arithmetic.js";
import { splitLongRanges } from "./brace-ranges.js";
import { ExportedFunctions } from "./child-shells.js";
import { Evaluations, LOAD } from "./evaluation.js";
import { EXPAND, GlobSites } from "./glob-sites.js";
import { DECODE, decodeCommand, decodeWhatIsRead } from "./read-text.js";
import { captureOutput, containFailedWrites, mergeStderrInOrder, passHints } from "./rewrite.js";
import { isolateStages, limitErrexit } from "./scopes.js";
import { mendInputRedirections, RESUME, SharedInput } from "./shared-input.js";
import { StateCarrier } from "./state-carrier.js";
import { splitWordLists } from "./word-lists.js";

export const ADDED_COMMANDS = [EXPAND, DECODE, RESUME, LOAD];

/** These can define commands that the syntax tree does not show. */
const DEFINES_UNSEEN = /(?:^|[;&|({\n])[ \t]*(?:alias|eval|source|\.) /;

/** Applies every rewrite, in order, to one script and to those that it runs with `bash -c`, `eval` and the like. */
export class Rewriter implements TransformPlugin {
  readonly name = "grepfs";
  readonly carrier: StateCarrier;
  readonly input = new SharedInput();
  /** What the rewritten script calls. */
  readonly commands: readonly BashCommand[];
  private readonly globs: GlobSites;
  private readonly exported = new ExportedFunctions();
  private readonly evaluations = new Evaluations((script) => this.rewrite(script));
  private isOutermost = true;

  constructor(
    private readonly source: string,
    private readonly state: ShellState,
    private readonly run: Run,
    mounted: Mounted,
  ) {
    this.carrier = new StateCarrier(state);
    this.globs = new GlobSites(mounted, run);
    this.commands = [this.globs.command, this.input.command, this.evaluations.command, decodeCommand];
  }

  transform({ ast }: { ast: ScriptNode }): { ast: ScriptNode } {
    const own = [...ast.statements];
    if (this.isOutermost) this.carrier.surround(ast, this.source);
    this.exported.share(ast);
    // `exec >file` moves the output of all later commands, which only just-bash can follow.
    const printsToCaller = this.isOutermost && !/\bexec\s+\d*[<>&]/.test(this.source);
    this.isOutermost = false;
    this.rewrite(ast, printsToCaller ? own : []);
    return { ast };
  }

  private rewrite(script: ScriptNode, printing: ScriptNode["statements"] = []): void {
    const { source, state, run } = this;
    const isOurs = (name: string) => run.commands.has(name);
    this.carrier.recordDefinitions(script);
    routeToHelp(script, (name) => isOurs(name) || isShadowed(state, name) || DEFINES_UNSEEN.test(source));
    expandArithmetic(script);
    splitLongRanges(script);
    splitWordLists(script);
    mergeStderrInOrder(script);
    captureOutput(printing);
    passHints(script, isOurs, !/pipefail|PIPESTATUS/.test(source) && !hasOption(state, "pipefail"));
    this.evaluations.takeOver(script);
    if (!source.includes("lastpipe")) isolateStages(script);
    limitErrexit(script);
    if (!source.includes("failglob")) this.globs.takeOver(script);
    decodeWhatIsRead(script);
    containFailedWrites(script);
    mendInputRedirections(script);
    this.input.watch(script);
  }
}

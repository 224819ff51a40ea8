import { MANIFEST_PATH, manifestBytes } from "../afi/manifest.js";
import type { Manifest } from "../afi/types.js";
import type { Cost } from "../backend/backend.js";
import type { Plan } from "../backend/plan.js";
import type { Bytes } from "../bytes.js";
import { COMMANDS } from "../shell/commands/registry.js";
import type { Outcome } from "../shell/invocation.js";
import { Script } from "../shell/script.js";
import type { ShellState } from "../shell/state.js";
import type { JobContext } from "./jobs.js";

/** A loop of searches must not grow the report without bound. */
const MAX_REPORTED_SEARCHES = 100;

export interface ExecInput {
  readonly source: string;
  readonly state: ShellState;
  readonly stdin: Bytes | undefined;
  readonly auth?: Manifest["auth"];
}

export interface ExecOutput {
  readonly outcome: Outcome;
  readonly state: ShellState;
  readonly lackedInput: string[];
  readonly searches: { readonly command: string; readonly plan: Plan; readonly cost: Cost }[];
}

export async function execJob({ source, state, stdin, auth }: ExecInput, context: JobContext): Promise<ExecOutput> {
  const searches: ExecOutput["searches"] = [];
  const lackedInput = new Set<string>();
  const script = new Script(source, state, {
    ...context,
    stdin,
    unlisted: new Map([[MANIFEST_PATH, () => manifestBytes(context.documents.snapshot, auth)]]),
    commands: COMMANDS,
    lackedInput: (command) => lackedInput.add(command),
    searched: (command, plan, cost) =>
      searches.length < MAX_REPORTED_SEARCHES && searches.push({ command, plan, cost }),
  });
  return { ...(await script.execute()), searches, lackedInput: [...lackedInput] };
}

import type { Manifest } from "../afi/types.js";
import type { Cost, Snapshot } from "../backend/backend.js";
import { Deadline } from "../deadline.js";
import type { Limits } from "../limits.js";
import type { Documents } from "../shell/documents.js";
import { Scratch } from "../shell/fs/scratch.js";
import type { Caller } from "../tree/access.js";
import { viewOf } from "../tree/view.js";
import { type JobContext, type JobInput, type JobName, type JobOutput, runJob } from "./jobs.js";

export type JobRunner = <Name extends JobName>(
  name: Name,
  input: JobInput<Name>,
  context: JobContext,
  caller: Caller,
) => Promise<JobOutput<Name>>;

/** One caller's standing with one workspace. */
export interface Reader {
  current(cost: Cost): Promise<Snapshot>;
  readonly caller: Caller;
  readonly mount: string;
  readonly limits: Limits;
  /** Set when the workspace isolates its callers from each other. */
  readonly isolated: JobRunner | undefined;
  /** What the manifest tells of the server that the caller came through. */
  readonly auth?: Manifest["auth"];
}

/** The newest snapshot, pruned. Nothing holds on to it between requests, so idle sessions pin no memory. */
export async function currentDocuments({ current, caller }: Reader, cost: Cost): Promise<Documents> {
  const snapshot = await current(cost);
  return { snapshot, view: viewOf(snapshot.tree, caller), cost };
}

interface Request {
  readonly cost: Cost;
  readonly signal?: AbortSignal;
  readonly scratch?: Scratch;
}

/** Runs a job on the newest snapshot, within the time limit, and isolated if the workspace is. */
export async function perform<Name extends JobName>(
  reader: Reader,
  name: Name,
  input: JobInput<Name>,
  { cost, signal, scratch = new Scratch(0) }: Request,
): Promise<JobOutput<Name>> {
  const { mount, limits, caller, isolated } = reader;
  const deadline = new Deadline(limits.timeoutMs, signal);
  const context = { documents: await deadline.race(currentDocuments(reader, cost)), deadline, mount, limits, scratch };
  return isolated ? isolated(name, input, context, caller) : runJob(name, input, context);
}

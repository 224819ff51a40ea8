import type { SearchInput } from "../afi/search.js";
import type { SearchPage } from "../afi/types.js";
import type { Deadline } from "../deadline.js";
import type { Limits } from "../limits.js";
import type { Documents } from "../shell/documents.js";
import type { Scratch } from "../shell/fs/scratch.js";
import { type ExecInput, type ExecOutput, execJob } from "./exec-job.js";

/** What a job runs in, on whichever thread. */
export interface JobContext {
  readonly documents: Documents;
  readonly deadline: Deadline;
  readonly mount: string;
  readonly limits: Limits;
  readonly scratch: Scratch;
}

/**
 * The work whose length a caller controls. Under isolation a job may be cut short and run again in a worker, so its
 * input and output are plain data, and it changes nothing but scratch files.
 */
interface Jobs {
  exec: [ExecInput, ExecOutput];
  search: [SearchInput, SearchPage];
}

export type JobName = keyof Jobs;
export type JobInput<Name extends JobName> = Jobs[Name][0];
export type JobOutput<Name extends JobName> = Jobs[Name][1];

const JOBS: { [Name in JobName]: (input: JobInput<Name>, context: JobContext) => Promise<JobOutput<Name>> } = {
  exec: execJob,
  search: async (input, context) => (await import("../afi/search.js")).searchJob(input, context),
};

export function runJob<Name extends JobName>(
  name: Name,
  input: JobInput<Name>,
  context: JobContext,
): Promise<JobOutput<Name>> {
  return JOBS[name](input, context);
}

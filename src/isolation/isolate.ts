import type { Worker } from "node:worker_threads";
import { Deadline } from "../deadline.js";
import { GrepfsError } from "../errors.js";
import { WORKER_HEAP_BYTES } from "../limits.js";
import { type JobContext, type JobInput, type JobName, type JobOutput, runJob } from "../session/jobs.js";
import type { JobRunner } from "../session/reader.js";
import type { Caller } from "../tree/access.js";
import type { Tree } from "../tree/tree.js";
import { BorrowedDeadline } from "./borrowed-deadline.js";
import { Pool } from "./pool.js";
import { type FromWorker, type JobMessage, type ToWorker, toError } from "./protocol.js";
import { SnapshotServer } from "./snapshot-server.js";

/** How long a worker gets to stop by itself, which keeps the output so far, before it is killed. */
const STOP_GRACE_MS = 250;

const pool = new Pool();
const treeNumbers = new WeakMap<Tree, number>();
let lastTreeNumber = 0;

export async function startIsolation(): Promise<JobRunner> {
  await pool.start();
  return runIsolated;
}

/** A job first tries the main thread, where the usual one ends in a millisecond, and starts over in a worker if need be. */
async function runIsolated<Name extends JobName>(
  name: Name,
  input: JobInput<Name>,
  context: JobContext,
  caller: Caller,
): Promise<JobOutput<Name>> {
  const borrowed = new BorrowedDeadline(context.deadline);
  try {
    const output = await runJob(name, input, { ...context, deadline: borrowed });
    if (!borrowed.overran) return output;
  } catch (error) {
    if (!borrowed.overran) throw error;
  }
  const { documents, deadline, mount, limits, scratch } = context;
  const { id, tree, isSemantic } = documents.snapshot;
  if (!treeNumbers.has(tree)) treeNumbers.set(tree, ++lastTreeNumber);
  const snapshot = { id, tree: treeNumbers.get(tree) as number, isSemantic };
  const job = { kind: "job", name, input, snapshot, caller, mount, limits, scratch: await scratch.image() } as const;
  const worker = await acquire(deadline);
  return (await runInWorker(worker, { ...job, remainingMs: deadline.remainingMs }, context)) as JobOutput<Name>;
}

async function acquire(deadline: Deadline): Promise<Worker> {
  const acquired = pool.acquire();
  try {
    return await deadline.race(acquired);
  } catch (error) {
    acquired.then(
      (worker) => pool.release(worker),
      () => {},
    );
    throw error;
  }
}

async function runInWorker(
  worker: Worker,
  job: JobMessage,
  { documents, deadline, scratch }: JobContext,
): Promise<unknown> {
  const send = (message: ToWorker) => worker.postMessage(message);
  const server = new SnapshotServer(documents.snapshot, documents.cost, send);
  let stopListening = () => {};
  const done = new Promise<FromWorker & { kind: "done" }>((resolve, reject) => {
    const receive = (message: FromWorker) => {
      if (message.kind === "question") void server.answer(message.id, message.question);
      else if (message.kind === "done") resolve(message);
    };
    const crash = (cause: NodeJS.ErrnoException) =>
      reject(cause.code === "ERR_WORKER_OUT_OF_MEMORY" ? outOfMemory() : cause);
    worker.on("message", receive).on("error", crash);
    stopListening = () => worker.off("message", receive).off("error", crash);
  });
  let result: Awaited<typeof done>;
  try {
    send(job);
    result = await deadline.race(done).catch((error) => {
      if (deadline.signal?.aborted) send({ kind: "abort" });
      return new Deadline(STOP_GRACE_MS).race(done).catch(() => Promise.reject(error));
    });
  } catch (error) {
    pool.kill(worker);
    throw error;
  } finally {
    stopListening();
    server.close();
  }
  pool.release(worker);
  if (result.failure) throw toError(result.failure);
  scratch.restore(result.scratch);
  return result.output;
}

function outOfMemory(): GrepfsError {
  return new GrepfsError(
    "limit_exceeded",
    `stopped at the memory limit of ${WORKER_HEAP_BYTES / 2 ** 20} MB: work on less at a time`,
  );
}

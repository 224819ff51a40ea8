import { type MessagePort, parentPort } from "node:worker_threads";
import { LRUCache } from "lru-cache";
import { noCost } from "../backend/backend.js";
import { Deadline } from "../deadline.js";
import { DEFAULT_LIMITS } from "../limits.js";
import { type JobInput, type JobName, runJob } from "../session/jobs.js";
import { Scratch } from "../shell/fs/scratch.js";
import { initialState } from "../shell/state.js";
import type { FileEntry } from "../tree/entry.js";
import { Tree } from "../tree/tree.js";
import { viewOf } from "../tree/view.js";
import { type FromWorker, type JobMessage, type ToWorker, toError, toFailure } from "./protocol.js";
import { type Ask, RemoteSnapshot } from "./remote-snapshot.js";

const MAX_FILES_IN_TREES = 400_000;
/** Loads and compiles the commonest paths before a caller waits for them. */
const WARM_UP =
  "for f in *; do echo $f | grep -i a | sed -n 1p | sort | head -1 | wc -l; done; ls; find . | xargs -r cat";

const port = parentPort as MessagePort;
const trees = new LRUCache<number, Tree>({
  maxSize: MAX_FILES_IN_TREES,
  sizeCalculation: ({ files }) => files.length + 100,
});
const questions = new Map<number, { items: unknown[]; settle(message: ToWorker & { kind: "answer" }): void }>();
let lastQuestion = 0;
let stop = new AbortController();

function send(message: FromWorker): void {
  port.postMessage(message);
}

const ask: Ask = (question) =>
  new Promise((resolve, reject) => {
    const items: unknown[] = [];
    questions.set(++lastQuestion, {
      items,
      settle: ({ answer, failure }) => (answer ? resolve({ ...answer, items }) : reject(failure && toError(failure))),
    });
    send({ kind: "question", id: lastQuestion, question });
  });

async function run({ name, input, snapshot, caller, mount, limits, remainingMs, scratch: image }: JobMessage) {
  stop = new AbortController();
  const deadline = new Deadline(limits.timeoutMs, stop.signal, remainingMs);
  const tree = trees.get(snapshot.tree) ?? new Tree((await ask({ ask: "files" })).items as FileEntry[]);
  trees.set(snapshot.tree, tree);
  const documents = {
    snapshot: new RemoteSnapshot(snapshot.id, tree, snapshot.isSemantic, ask),
    view: viewOf(tree, caller),
    cost: noCost(),
  };
  const scratch = new Scratch(limits.scratchBytes, image);
  const output = await runJob(name, input as JobInput<JobName>, { documents, deadline, mount, limits, scratch });
  return { output, scratch: await scratch.image() };
}

port.on("message", async (message: ToWorker) => {
  if (message.kind === "abort") stop.abort();
  else if (message.kind === "part") questions.get(message.question)?.items.push(...message.items);
  else if (message.kind === "answer") {
    questions.get(message.question)?.settle(message);
    questions.delete(message.question);
  } else {
    const result = await run(message).catch((error) => ({ failure: toFailure(error) }));
    questions.clear();
    send({ kind: "done", ...result });
  }
});

const NO_TREE = -1;
trees.set(NO_TREE, new Tree([]));
await run({
  kind: "job",
  name: "exec",
  input: { source: WARM_UP, state: initialState("/") },
  snapshot: { id: "", tree: NO_TREE, isSemantic: false },
  caller: { signedIn: false, groups: [] },
  mount: "/",
  limits: DEFAULT_LIMITS,
  remainingMs: DEFAULT_LIMITS.timeoutMs,
  scratch: undefined,
});
send({ kind: "ready" });

import { afterAll } from "vitest";
import { openWorkspace } from "../../src/index.js";

const opened = [];

afterAll(() => Promise.all(opened.splice(0).map((workspace) => workspace.close())));

/** A workspace that is closed after the test file. */
export async function open(options = {}) {
  const workspace = await openWorkspace({ store: "memory:", ...options });
  opened.push(workspace);
  return workspace;
}

/** A workspace holding `source`: a folder, a list of documents, or a record of path to content. */
export async function workspaceOf(source, indexOptions = {}, options = {}) {
  const workspace = await open(options);
  await workspace.index(
    typeof source === "string" || Array.isArray(source) ? source : Object.entries(source),
    indexOptions,
  );
  return workspace;
}

/** Runs one script in a new session. */
export async function run(workspace, script, caller = undefined) {
  return (await workspace.session(caller)).exec(script);
}

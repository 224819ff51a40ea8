// A process that publishes each generation that it is sent, collects, and replies whether it was published.
import { openWorkspace } from "../../dist/index.js";
import { documentsOf } from "./model.mjs";

/** Just over the time for which a server may use a replaced snapshot. */
const GRACE_MS = 2500;

const [store, name, seed] = process.argv.slice(2);
const workspace = await openWorkspace({ store, name, graceMs: GRACE_MS });
process.on("disconnect", () => process.exit());
process.on("message", async (generation) => {
  const isPublished = await workspace.index(documentsOf(Number(seed), generation)).then(() => true, expected);
  process.send(isPublished);
  await workspace.gc().catch(expected);
});
process.send("ready");

function expected(error) {
  if (error.code !== "store_failed") throw error;
  return false;
}

import { createHash } from "node:crypto";
import { openWorkspace } from "../dist/index.js";
import { INDEX_EVERYTHING, sampleText, seededRandom } from "./corpus.mjs";
import { median, percentile, printTable, timed } from "./figures.mjs";

const DIMENSIONS = 384;
const WARM_UP_QUERIES = 20;

/** Takes no time to speak of, and gives vectors that cost as much to compare as the local model's. */
const embed = (texts) =>
  texts.map((text) => {
    const bytes = createHash("shake128", { outputLength: DIMENSIONS }).update(text).digest();
    return new Int8Array(bytes.buffer, bytes.byteOffset, DIMENSIONS);
  });

/** `search` through `session.exec`, with lines of the folder as questions, beside ripgrep on one word. */
export async function benchRankingSpeed({ folder, paths, store, native, options }) {
  const random = seededRandom(Number(options.seed));
  const { lines, middling } = sampleText(folder, paths, random);
  const question = () =>
    random
      .pick(lines)
      .match(/[A-Za-z]{2,}/g)
      .slice(0, 10)
      .join(" ");
  const rows = [];
  for (const [name, model] of [
    ["keywords", false],
    ["with vectors", embed],
  ]) {
    const workspace = await openWorkspace({ store, name: `ranking-${process.pid}` });
    const { bytesWritten } = await workspace.index(folder, { ...INDEX_EVERYTHING, embed: model });
    const session = await workspace.session();
    const search = async () => {
      const { ms, value } = await timed(() => session.exec(`search '${question()}'`));
      if (value.exitCode !== 0) throw new Error(`search failed: ${value.stderr}`);
      return ms;
    };
    const first = await search();
    for (let run = 0; run < WARM_UP_QUERIES; run++) await search();
    const [ours, rg, updates, afterUpdates] = [[], [], [], []];
    for (let run = 0; run < 8 * Number(options.rounds); run++) {
      ours.push(await search());
      rg.push((await native.run(`rg -n ${random.pick(middling)} .`)).ms);
    }
    for (const path of paths.slice(0, 5)) {
      updates.push((await timed(() => workspace.update({ upsert: [[path, `${question()}\n`]] }))).ms);
      afterUpdates.push(await search());
    }
    const times = [median(ours), percentile(ours, 0.9), median(rg), first, median(updates), median(afterUpdates)];
    rows.push([name, ...times, bytesWritten / 1e6]);
    await workspace.remove();
    await workspace.close();
  }
  const header = ["", "warm", "p90", "ripgrep, one word", "first", "update 1 file", "search after it", "stored MB"];
  printTable("Ranked search: ms, with a stand-in for the embedding model", header, rows);
}

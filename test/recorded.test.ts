import { beforeAll, describe, test } from "vitest";
import { casesOf, expectAnswer, makeFixtureFolder, record, recorded, topics } from "./support/recorded.js";
import { run, workspaceOf } from "./support/workspaces.js";

const folder = makeFixtureFolder();
const workspace = await workspaceOf(folder, { include: ["**"] });

for (const topic of topics()) {
  describe(topic, () => {
    let answers;
    beforeAll(() => {
      answers = import.meta.env.MODE === "record" ? record(topic, folder) : recorded(topic);
    });
    for (const { script, ...leeway } of casesOf(topic)) {
      test(script, async () => expectAnswer(await run(workspace, script), answers.get(script), leeway));
    }
  });
}

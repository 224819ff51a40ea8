import { expect, test } from "vitest";
import { runLoad } from "../bench/load/run.mjs";
import { hasRedis } from "./support/servers.js";

test.skipIf(!hasRedis())(
  "under load and faults, each reply is right for one recent snapshot, or an error",
  async () => {
    const { answers, errors, wrong, faults, published } = await runLoad({ seconds: 15, seed: 1 });
    expect(wrong.slice(0, 5)).toEqual([]);
    expect(Object.keys(faults)).toEqual(["indexer", "server", "redis"]);
    expect(published).toBeGreaterThan(2);
    expect(answers).toBeGreaterThan(Object.values(errors).reduce((sum, count) => sum + count, 0));
  },
);

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { noCost } from "../../backend/backend.js";
import { GrepfsError } from "../../errors.js";
import type { Records, Row } from "../records.js";
import { numberOf } from "./layout.js";

/** How long a killed writer holds up the next. A living one renews its lease. */
const LEASE_MS = 30_000;
const MAX_WAIT_MS = 10 * 60_000;
const POLL_MS = 100;

/**
 * Lets one writer publish at a time. Chroma has no compare-and-set, but `add` leaves an existing record as it is. So
 * turns are numbered records, and the next turn belongs to whoever added it.
 */
export class Turn {
  private renewedAt = Date.now();

  private constructor(
    private readonly records: Records,
    private readonly id: string,
  ) {}

  static async run<Result>(records: Records, work: (turn: Turn) => Promise<Result>): Promise<Result> {
    const turn = await Turn.take(records);
    const heartbeat = setInterval(() => turn.confirm().catch(() => {}), LEASE_MS / 6);
    try {
      return await work(turn);
    } finally {
      clearInterval(heartbeat);
      // If this fails, the lease runs out.
      await turn.holdUntil(0).catch(() => {});
    }
  }

  /** Call it before each write: a writer that was stalled may have lost its turn. */
  async confirm(): Promise<void> {
    const now = Date.now();
    if (now - this.renewedAt < LEASE_MS / 6) return;
    await this.holdUntil(now + LEASE_MS);
    if ((await turns(this.records))[0]?.id !== this.id) {
      throw new GrepfsError("conflict", "another writer took over while this one was stalled: run it again");
    }
    this.renewedAt = now;
  }

  private holdUntil(time: number): Promise<void> {
    return this.records.write("update", [{ id: this.id, metadata: { grepfs_until: String(time) } }]);
  }

  private static async take(records: Records): Promise<Turn> {
    for (const endsAt = Date.now() + MAX_WAIT_MS; Date.now() < endsAt; await sleep(POLL_MS * (0.5 + Math.random()))) {
      const [last] = await turns(records);
      if (last && Number(last.metadata.grepfs_until) > Date.now()) continue;
      const turn = new Turn(records, `__turn__:${last ? numberOf(last.id) + 1 : 0}`);
      const metadata = { grepfs_turn: 1, grepfs_writer: randomUUID(), grepfs_until: String(Date.now() + LEASE_MS) };
      await records.write("add", [{ id: turn.id, metadata }]);
      const [newest, ...older] = await turns(records);
      if (newest?.metadata.grepfs_writer !== metadata.grepfs_writer) continue;
      await records.delete(older);
      return turn;
    }
    throw new GrepfsError("conflict", `another writer is still publishing to ${records.link.label}: try again`);
  }
}

/** Newest first. */
async function turns(records: Records): Promise<Row[]> {
  const rows = await records.all({ where: { grepfs_turn: 1 }, include: ["metadatas"] }, noCost());
  return rows.sort((a, b) => numberOf(b.id) - numberOf(a.id));
}

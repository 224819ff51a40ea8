const MIB = 1024 * 1024;

/** What a server adds to a workspace's limits. */
export interface ServerLimits {
  /** A caller's lasting rate, and how many requests it may make at once above that. */
  requestsPerSecond: number;
  burst: number;
  /** Requests of one caller that run at a time, that may wait their turn, and how long they may wait. */
  running: number;
  waiting: number;
  waitMs: number;
  /** Output of one script or of any command in it, and the length of one read. */
  outputBytes: number;
  requestBytes: number;
  /** Kept sessions: how many in all and for one caller, how long an idle one lasts, and the memory of all and of one caller's. */
  sessions: number;
  sessionsPerCaller: number;
  sessionIdleMs: number;
  sessionBytes: number;
  sessionBytesPerCaller: number;
}

export const DEFAULT_SERVER_LIMITS: ServerLimits = {
  requestsPerSecond: 200,
  burst: 2000,
  running: 4,
  waiting: 256,
  waitMs: 30_000,
  outputBytes: 16 * MIB,
  requestBytes: 2 * MIB,
  sessions: 10_000,
  sessionsPerCaller: 64,
  sessionIdleMs: 30 * 60_000,
  sessionBytes: 512 * MIB,
  sessionBytesPerCaller: 96 * MIB,
};

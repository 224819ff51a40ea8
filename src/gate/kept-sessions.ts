import { LRUCache } from "lru-cache";
import type { Visitor } from "../auth/authenticate.js";
import { GrepfsError } from "../errors.js";
import type { Session } from "../session/session.js";
import type { Caller } from "../tree/access.js";
import type { ServerLimits } from "./limits.js";

interface Kept {
  readonly owner: string;
  readonly session: Session;
}

/** Sessions that outlast a request. Past a limit the least recently used go, and a caller's own go first. */
export class KeptSessions {
  private readonly all: LRUCache<string, Kept>;
  /** Each owner's sessions and their bytes, least recently used first. */
  private readonly byOwner = new Map<string, Map<string, number>>();

  constructor(private readonly limits: ServerLimits) {
    this.all = new LRUCache({
      max: limits.sessions,
      maxSize: limits.sessionBytes,
      ttl: limits.sessionIdleMs,
      ttlAutopurge: true,
      updateAgeOnGet: true,
      dispose: ({ owner }, id) => {
        const own = this.byOwner.get(owner);
        if (own?.delete(id) && own.size === 0) this.byOwner.delete(owner);
      },
    });
  }

  get size(): number {
    return this.all.size;
  }

  /**
   * Another caller's session is like one that never was. Undefined if the caller's rights have changed, since variables
   * and scratch files may hold what only the earlier rights could read.
   */
  find(id: string, visitor: Visitor): Session | undefined {
    const kept = this.all.get(id);
    if (kept?.owner !== visitor.id) {
      throw new GrepfsError("not_found", 'no such session here, or it has expired: start one with "session": true');
    }
    return rightsOf(kept.session.reader.caller) === rightsOf(visitor.caller) ? kept.session : undefined;
  }

  /** Call it after each script, which may have changed the session's size. */
  keep(id: string, { id: owner }: Visitor, session: Session): void {
    const bytes = session.heldBytes;
    this.all.delete(id);
    this.trim(owner, bytes);
    if (bytes > Math.min(this.limits.sessionBytesPerCaller, this.limits.sessionBytes)) return;
    this.all.set(id, { owner, session }, { size: bytes });
    this.byOwner.set(owner, (this.byOwner.get(owner) ?? new Map()).set(id, bytes));
  }

  drop(id: string): void {
    this.all.delete(id);
  }

  clear(): void {
    this.all.clear();
  }

  /** Makes room among one owner's sessions for another of this size. */
  private trim(owner: string, bytes: number): void {
    const own = this.byOwner.get(owner) ?? new Map<string, number>();
    let total = [...own.values()].reduce((sum, each) => sum + each, bytes);
    for (const [id, held] of own) {
      if (own.size < this.limits.sessionsPerCaller && total <= this.limits.sessionBytesPerCaller) return;
      total -= held;
      this.all.delete(id);
    }
  }
}

function rightsOf({ signedIn, groups, paths }: Caller): string {
  return JSON.stringify([signedIn, groups.toSorted(), paths?.toSorted()]);
}
